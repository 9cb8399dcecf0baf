"""Small inputs, and ways to call the command."""

import json
import os
import subprocess
import sys
import time
from fractions import Fraction
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

from segkit.cli import app

REPO = Path(__file__).parent.parent
COMMAND = [sys.executable, "-m", "segkit"]
COLOURS = np.array([[200, 40, 40], [40, 200, 40], [40, 40, 200]])
QUICK = ("--method", "raw", "--clusterers", "twfinch")


def segkit(*arguments, code=0):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result


def segkit_json(*arguments, code=0):
    return json.loads(segkit(*arguments, "--format", "json", code=code).stdout)


def process(*arguments, code=0, env=None):
    """The command in a process of its own."""
    done = subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True, env=env, timeout=600)
    assert done.returncode == code, done.stderr
    return done


def steps(lengths=(40, 60, 50), order=None, dims=8, noise=0.3, seed=0):
    """Noisy features about one point for each action, and the actions."""
    labels = np.repeat(range(len(lengths)) if order is None else order, lengths)
    centres = np.random.default_rng(99).standard_normal((labels.max() + 1, dims))
    return centres[labels] + noise * np.random.default_rng(seed).standard_normal((len(labels), dims)), labels


def write(path, content):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, str | bytes):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    elif path.suffix == ".npy":
        np.save(path, content)
    else:
        np.savetxt(path, content, "%s")
    return path


def folder(root="set", names=("a", "b", "c"), labelled=True, noise=1.0):
    """Writes a dataset for the `folder` adapter, and returns the options that choose it."""
    for seed, name in enumerate(names):
        features, labels = steps((30 + 5 * seed, 50, 40), noise=noise, seed=seed)
        write(f"{root}/features/{name}.npy", features)
        if labelled:
            write(f"{root}/groundTruth/{name}", labels)
    return "--dataset", "folder", "--root", Path(root).absolute()


def pictures(lengths=(20, 30, 25)):
    """A colour for each scene, a white mark at the top left, and grain."""
    scenes = np.repeat(range(3), lengths)
    frames = COLOURS[scenes, None, None] + np.random.default_rng(0).integers(-20, 20, (len(scenes), 48, 80, 3))
    frames[:, :16, :16] = 255
    return frames.astype(np.uint8)


def film(path, lengths=(20, 30, 25), rate=25, milliseconds=None, rotation=0, codec="h264", options=None):
    av = pytest.importorskip("av")
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(path), "w", options=options or {}) as container:
        # A fixed quantiser, as x264's own rate control gives other pixels from one run to the next.
        stream = container.add_stream(codec, rate, {"qp": "26"} if codec == "h264" else {}, width=80, height=48)
        if rotation:
            stream.set_display_rotation(rotation)
        if milliseconds is not None:
            stream.codec_context.time_base = Fraction(1, 1000)
        for i, picture in enumerate(pictures(lengths)):
            frame = av.VideoFrame.from_ndarray(picture, "rgb24")
            frame.pts = i if milliseconds is None else int(milliseconds[i])
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return Path(path)


def tiny_resnet():
    transformers = pytest.importorskip("transformers")
    config = transformers.ResNetConfig(embedding_size=8, hidden_sizes=[16] * 4, depths=[1, 1, 4, 1])
    transformers.ResNetModel(config).save_pretrained("resnet")
    return Path("resnet").absolute()


def real(name):
    path = Path(os.environ.get("SEGKIT_DATA", "nowhere"), name)
    if not path.is_dir():
        pytest.skip(f"SEGKIT_DATA has no {name}")
    return path


def wait_for(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)


def plugin(name, source, version="1"):
    """Makes a one-module plugin visible to processes that are given the returned environment."""
    site = Path("site").absolute()
    write(site / f"{name}.py", source)
    write(site / f"{name}-1.dist-info/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n")
    write(site / f"{name}-1.dist-info/entry_points.txt", f"[segkit]\n{name} = {name}\n")
    return {**os.environ, "PYTHONPATH": str(site)}


TROUBLE = '''
import os, pathlib, time
from dataclasses import dataclass
import numpy as np
import segkit

@dataclass
class Trouble:
    """Logs each call. On the recording of `frames` frames it raises, dies, or hangs while the file `hold` exists."""
    folder: str = "."
    does: str = "nothing"
    frames: int = 0

    def cluster(self, series, k, seed):
        with open(pathlib.Path(self.folder, "calls"), "a") as log:
            print(len(series), os.getpid(), file=log)
        print("chatter")
        if len(series) == self.frames:
            if self.does == "raise":
                raise KeyError("oops")
            if self.does == "die":
                os._exit(9)
            while pathlib.Path(self.folder, "hold").exists():
                time.sleep(0.05)
        return np.arange(len(series)) * k // len(series)

@segkit.hookimpl
def segkit_register(registry):
    registry.add("clusterer", "trouble", Trouble)
'''


def trouble(does, frames):
    """Options for a run with the clusterer in TROUBLE."""
    sets = (f"trouble.folder={Path.cwd()}", f"trouble.does={does}", f"trouble.frames={frames}")
    return "--method", "raw", "--clusterers", "trouble", *(part for one in sets for part in ("--set", one))


def calls():
    """The frames and the process id of each call to that clusterer."""
    path = Path("calls")
    return [tuple(map(int, line.split())) for line in path.read_text().splitlines()] if path.exists() else []


def path_score(chain, scores, path, shortest):
    """The log-probability of one state for each row, added up segment by segment."""
    edges = [0, *(np.flatnonzero(np.diff(path)) + 1), len(path)]
    states = [path[edge] for edge in edges[:-1]]
    table, tail = chain.durations(len(path), shortest)
    total = chain.first[states[0]] + chain.last[states[-1]] + sum(chain.moves[a, b] for a, b in pairwise(states))
    for state, length in zip(states, np.diff(edges), strict=True):
        total += table[min(length, len(table)) - 1, state] + max(0, length - len(table)) * tail[state]
    return total + scores[range(len(path)), path].sum()
