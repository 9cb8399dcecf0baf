"""Frame encoders by accuracy and speed, extraction beside a plain transformers loop, and a long 720p video."""

import os
import time

import numpy as np
import torch
from common import SEGKIT, best_time, film, measure, recordings, scratch, table
from transformers import AutoModel

import segkit
from segkit.datasets.survey import locate
from segkit.metrics.matching import Case
from segkit.metrics.protocols import PROTOCOLS
from segkit.reading import InputOptions
from segkit.video.decoding import frames_of
from segkit.video.pretrained import DINOv2, normalised

ENCODERS = {
    "dinov2-small, 112 px": {},
    "the same without motion": {"dinov2-small.motion": False},
    "the same without grain": {"dinov2-small.grain": 0},
    "dinov2-small, 224 px": {"dinov2-small.size": 224},
    "resnet-50, 112 px": {"encoder": "resnet-50"},
    "light": {"encoder": "light"},
    "dinov2-small, 112 px, every third frame": {"folder.budget": 240},
}

with scratch() as folder:
    os.environ["SEGKIT_CACHE"] = str(folder / "cache")
    sample = film(folder / "short.mp4", 5, (320, 240))
    InputOptions().loader.read(sample)  # so that no row pays for the imports
    rows = []
    for title, params in ENCODERS.items():
        started = time.perf_counter()
        found = recordings({"dataset": "folder", "root": locate("weizmann-video", None), **params})
        rate = sum(one.frames for one in found) / (time.perf_counter() - started)
        cases = [
            [Case(r.in_source_frames(segkit.segment(r.series.features, k)), r.truth) for r in found] for k in (10, None)
        ]
        rows.append([title, *(PROTOCOLS["tsa"].score(each)["mof"].mean for each in cases), rate])
    table("weizmann-video", ["encoder", "MoF, K = 10", "MoF, no K", "frames a second"], rows)

    model = AutoModel.from_pretrained("facebook/dinov2-small").eval()

    @torch.no_grad()
    def plain(size):
        frames = np.stack([frame.pixels((size, size)) for frame in frames_of(sample)])
        return [model(normalised(batch, "cpu")).pooler_output for batch in np.array_split(frames, 5)]

    def ours():
        os.environ["SEGKIT_CACHE"] = str(folder / str(time.time()))
        InputOptions(encoder=DINOv2()).loader.read(sample)

    seconds = [best_time(work, 2) for work in (ours, lambda: plain(112), lambda: plain(224))]
    table("Frames a second", ["segkit", "plain loop, 112 px", "plain loop, 224 px"], [[150 / s for s in seconds]])

    command = [*SEGKIT, "segment", film(folder / "long.mp4", 600, (1280, 720))]
    rows = [[run, *measure(command)] for run in ("first", "second")]
    table("Ten minutes of 720p H.264 at 30 frames a second", ["run", "seconds", "peak MB"], rows)
