"""How quickly the editor opens, draws and refits, in Chromium. Writes the README's picture if given its path."""

import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import av
import numpy as np
from common import SEGKIT, film, scratch, table
from PIL import Image, ImageDraw
from playwright.sync_api import sync_playwright

DRAWING = """step => {
  const {editor, timeline} = segkit, started = performance.now();
  for (let i = 0; i < 60; i++) {
    if (step === "zoom") editor.view.zoom(i < 30 ? 1.2 : 1 / 1.2, editor.view.frames / 2);
    timeline.draw();
    timeline.canvas.getContext("2d").getImageData(0, 0, 1, 1);
  }
  return (performance.now() - started) / 60;
}"""
STEPS = {"reach": (60, 0.0), "pour": (110, 0.9), "stir": (140, 5.0), "wipe": (80, 2.2)}


@contextmanager
def editing(page, *arguments: object) -> Iterator[float]:
    """Opens the page, and gives the seconds from the command to the first picture."""
    started = time.perf_counter()
    command = [*SEGKIT, "edit", *map(str, arguments), "--encoder", "light", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        page.goto(process.stdout.readline())
        page.wait_for_function("globalThis.segkit?.editor.player.isLoaded")
        yield time.perf_counter() - started
        process.kill()


def timings(page, folder: Path, minutes: int, segments: int) -> list[float]:
    video = film(folder / f"{minutes}.mp4", 60 * minutes, (640, 360))
    bounds = np.linspace(0, 1800 * minutes, segments + 1).astype(int).tolist()
    records = [
        {"start": bounds[i], "end": bounds[i + 1], "label": i % 12, "confirmed": i < 50} for i in range(segments)
    ]
    video.with_suffix(".segkit.json").write_text(json.dumps([{"name": video.stem, "segments": records}]))
    with editing(page, video):  # caches the features
        pass
    with editing(page, video) as opening:
        zooming, dragging = (page.evaluate(DRAWING, step) for step in ("zoom", "drag"))
        started = time.perf_counter()
        page.keyboard.press("t"), page.get_by_text("Refitted").wait_for()
        return [opening, zooming, dragging, time.perf_counter() - started]


def arm_film(path: Path) -> Path:
    """A drawn arm that goes through four steps, over and over."""
    rng = np.random.default_rng(0)
    with av.open(path, "w") as container:
        stream = container.add_stream("h264", 25, width=640, height=360)
        for place, (length, pace) in list(enumerate(STEPS.values())) * 6:
            for i in range(int(length * rng.uniform(0.7, 1.3))):
                picture = Image.new("RGB", (640, 360), "#e9edf2")
                pen, hand = (
                    ImageDraw.Draw(picture),
                    (170 + 110 * place + 22 * np.cos(pace * i / 12), 225 + 9 * np.sin(pace * i / 12)),
                )
                pen.rectangle((0, 280, 640, 360), "#b08d62")
                for x, colour in zip((170, 280, 390, 500), ("#56b4e9", "#e69f00", "#009e73", "#cc79a7"), strict=True):
                    pen.rounded_rectangle((x - 30, 245, x + 30, 285), 8, colour)
                pen.line([(60, 280), (60, 150), (hand[0] / 2 + 40, 70), hand], "#44474f", 16, "curve")
                pen.circle(hand, 17, "#d55e00")
                container.mux(stream.encode(av.VideoFrame.from_image(picture)))
        container.mux(stream.encode())
    return path


with scratch() as folder, sync_playwright() as playwright:
    os.environ["SEGKIT_CACHE"] = str(folder / "cache")
    page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(
        viewport={"width": 1280, "height": 800}
    )
    if sys.argv[1:]:
        with editing(page, arm_film(folder / "kitchen.mp4"), "--steps", ",".join(STEPS)):
            for key in ("c", "ArrowDown") * 6 + ("Shift+ArrowRight",) * 4 + ("+",):
                page.keyboard.press(key)
            page.wait_for_timeout(500), page.screenshot(path=sys.argv[1])
    else:
        rows = [
            [f"{minutes} minutes, {count:,} segments", *timings(page, folder, minutes, count)]
            for minutes, count in ((10, 333), (60, 2000))
        ]
        table("The editor", ["video", "opens, s", "a zoom step, ms", "a drag step, ms", "refit, s"], rows, 2)
