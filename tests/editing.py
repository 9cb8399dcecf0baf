"""Videos with their frame numbers burnt in, and ways to drive the editor."""

import io
import json
import subprocess
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from threading import Thread

import numpy as np
import pytest
from helpers import COMMAND, wait_for
from PIL import Image

from segkit.editor.server import Server
from segkit.editor.session import open_session
from segkit.finding import find_inputs
from segkit.reading import InputOptions, read_named
from segkit.request import Request

BITS = 9


def numbered_film(path, frames=150, codec="h264", first=0, sound=False, uneven=False):
    """Three colours, under a row of black and white blocks that spells the frame's number in binary."""
    av = pytest.importorskip("av")
    with av.open(path, "w") as container:
        stream = container.add_stream(codec, 25, {"qp": "18"} if codec == "h264" else {}, width=16 * BITS, height=96)
        stream.codec_context.time_base = Fraction(1, 25)
        if sound:
            track = container.add_stream("aac", 8000)
            silence = av.AudioFrame.from_ndarray(np.zeros((1, 320 * (first + frames)), "f4"), "fltp", "mono")
            silence.sample_rate, silence.pts = 8000, 0
            container.mux(track.encode(silence) + track.encode())
        for i in range(frames):
            picture = np.full((96, 16 * BITS, 3), 200 * np.eye(3)[3 * i // frames], np.uint8)
            picture[:16] = np.repeat(255 * (i >> np.arange(BITS) & 1), 16)[:, None]
            frame = av.VideoFrame.from_ndarray(picture, "rgb24")
            frame.pts = first + i + uneven * max(0, i - 40)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def frame_on_screen(page):
    """The number in the picture that the browser shows."""
    page.wait_for_function("segkit.editor.player.isLoaded && !video.seeking")
    screen = np.asarray(Image.open(io.BytesIO(page.screenshot())).convert("L"))
    box = page.locator("video").bounding_box()
    scale = min(box["width"] / (16 * BITS), box["height"] / 96)
    left, top = box["x"] + (box["width"] - 16 * BITS * scale) / 2, box["y"] + (box["height"] - 96 * scale) / 2
    blocks = screen[int(top + 8 * scale), (left + (8 + 16 * np.arange(BITS)) * scale).astype(int)]
    return int((blocks > 128) @ (1 << np.arange(BITS)))


def shows(page, frame):
    wait_for(lambda: frame_on_screen(page) == frame, 5)
    return True


def visit(page, address):
    page.goto(address if address.startswith("http") else Path(address).absolute().as_uri())
    page.wait_for_function("globalThis.segkit")


def enter(page, field, text):
    page.fill(f"#{field}", str(text)), page.keyboard.press("Enter")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def shown(page):
    return [tuple(one) for one in page.evaluate("segkit.editor.segments.map(s => [s.start, s.end, s.label])")]


def on_disk(page, path, recording=0):
    page.wait_for_function("segkit.editor.store.isSaved")
    return [(s["start"], s["end"], s["label"]) for s in json.loads(Path(path).read_text())[recording]["segments"]]


def point(page, frame):
    """Where that frame is in the band of segments."""
    box = page.locator("#timeline").bounding_box()
    return box["x"] + page.evaluate(f"segkit.timeline.x({frame})"), box["y"] + 55


def session_of(*inputs, path="edits.json", reading=None, **request):
    loader = InputOptions(encoder="light", **reading or {}).loader
    return open_session(read_named(loader, find_inputs(list(map(Path, inputs)))), Path(path), Request(**request))


@contextmanager
def served(*inputs, **options):
    """A server in a thread of this process."""
    server = Server(session_of(*inputs, **options))
    thread = Thread(target=server.run)
    thread.start()
    try:
        yield server
    finally:
        server.stop(), thread.join()


@contextmanager
def command(*arguments):
    """`segkit edit` in a process of its own, and its address."""
    with subprocess.Popen([*COMMAND, "edit", *arguments, "--no-browser"], stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process, process.stdout.readline().strip()
        finally:
            process.kill()
