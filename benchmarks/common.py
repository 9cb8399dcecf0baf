"""What the benchmarks share: the real sets, made-up inputs, timing and printing."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from segkit import Recording
from segkit.datasets.survey import locate
from segkit.experiments.bench import Bench
from segkit.experiments.settings import resolve
from segkit.reports.grid import Figure, Grid

SETS: dict[str, dict[str, Any]] = {
    "breakfast": {"dataset": "breakfast"},
    "50salads mid": {"dataset": "50salads"},
    "50salads eval": {"dataset": "50salads", "granularity": "eval"},
    "50salads-accel": {"dataset": "folder", "root": locate("50salads-accel", None)},
    "gtea": {"dataset": "gtea"},
    "weizmann": {"dataset": "folder", "root": locate("weizmann", None)},
}
SEGKIT = [sys.executable, "-m", "segkit"]


def recordings(params: dict[str, Any]) -> list[Recording]:
    data = resolve([params])[0].data
    return [data.dataset.instance.load(entry) for entry in data.entries]


def videos(name: str, encoder: str) -> list[Recording]:
    """The labelled videos of a real set, in the order of their names."""
    found = recordings({"dataset": "folder", "root": locate(name, None), "encoder": encoder})
    return sorted(found, key=lambda clip: clip.name)


def made_up(frames: int, dims: int = 64, actions: int = 8, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """Features that drift about one point for each step, and the steps."""
    from scipy.signal import lfilter

    rng = np.random.default_rng(seed)
    labels = np.searchsorted(np.cumsum(rng.dirichlet(np.full(actions, 3.0)))[:-1] * frames, np.arange(frames))
    features = rng.standard_normal((frames, dims), np.float32)
    features = lfilter(np.float32([1]), np.float32([1, -0.8]), features, axis=0)
    features += rng.standard_normal((actions, dims), np.float32)[labels]
    return np.ascontiguousarray(features), labels


def write_set(root: Path, videos: int, frames: int, suffix: str = ".npy") -> Path:
    """A labelled folder of made-up recordings, whose lengths average `frames`."""
    for folder in ("features", "groundTruth"):
        (root / folder).mkdir(parents=True)
    for i in range(videos):
        features, labels = made_up(frames, seed=i)
        save = np.save if suffix == ".npy" else lambda path, array: np.savetxt(path, array, "%.6f")
        save(root / "features" / f"v{i}{suffix}", features)
        np.savetxt(root / "groundTruth" / f"v{i}", labels, "%d")
    return root


def film(path: Path, seconds: int, size: tuple[int, int], scenes: int = 6) -> Path:
    """An H.264 video of textures that pan. Each scene repeats one encoded second, so that it is quick to make."""
    import av

    rng, (width, height), shots = np.random.default_rng(0), size, []
    for scene in range(scenes := min(scenes, seconds)):
        texture = rng.integers(256, size=(height // 8, width // 8, 3), dtype=np.uint8).repeat(8, 0).repeat(8, 1)
        shots.append(path.with_name(f"{path.stem}-{scene}.mp4"))
        with av.open(shots[-1], "w") as shot:
            stream = shot.add_stream("h264", 30, {"preset": "veryfast", "bf": "0"}, width=width, height=height)
            for i in range(30):
                shot.mux(stream.encode(av.VideoFrame.from_ndarray(np.roll(texture, i * (scene + 1), 1), "rgb24")))
            shot.mux(stream.encode())
    with av.open(path, "w") as whole:
        for second in range(seconds):
            with av.open(shots[second * scenes // seconds]) as shot:
                stream = whole.streams[0] if second else whole.add_stream_from_template(shot.streams[0])
                for packet in filter(lambda packet: packet.size, shot.demux()):
                    packet.pts = packet.dts = packet.pts + round(second / packet.time_base)
                    packet.stream = stream
                    whole.mux(packet)
    return path


@contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


@contextmanager
def scratch_bench() -> Iterator[Bench]:
    with scratch() as folder:
        yield Bench(folder / "bench.db")


def best_time(work: Callable[[], object], repeats: int = 5) -> float:
    """The shortest of some runs, in seconds."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times)


def median_time(work: Callable[[], object], repeats: int = 5) -> float:
    """The median of some runs after a first, in seconds."""
    work()
    return float(np.median([best_time(work, 1) for _ in range(repeats)]))


def measure(command: Sequence[object]) -> tuple[float, float]:
    """A new process's seconds, and the peak megabytes of the largest process in its tree."""
    launcher = (  # a small parent, as a child's peak starts from its parent's size
        "import resource, subprocess, sys, time; t = time.perf_counter(); "
        "subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True); "
        "print(time.perf_counter() - t, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)"
    )
    done = subprocess.run([sys.executable, "-c", launcher, *map(str, command)], capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(done.stderr)
    seconds, megabytes = map(float, done.stdout.split())
    return seconds, megabytes


def table(title: str, columns: Sequence[str], rows: Sequence[Sequence[Any]], places: int = 1) -> None:
    cells = [[Figure(f"{cell:.{places}f}") if isinstance(cell, float) else cell for cell in row] for row in rows]
    print(Grid(list(columns), cells, f"{title} ({os.cpu_count()} cores)").markdown(), flush=True)
