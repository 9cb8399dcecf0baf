"""Made-up recordings, for trying segkit and for timing it. Scores on them say nothing about real data."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from segkit.core.arrays import check_size
from segkit.core.options import Count, NonNegative
from segkit.core.recording import Entry, Recording, Series
from segkit.core.segmentation import Segmentation


@dataclass(frozen=True)
class Synthetic:
    """Synthetic recordings: steps of uneven length, each a fixed point plus drifting noise. Needs no files."""

    recordings: Count = 6
    frames: Count = 600
    dims: Count = 32
    actions: Count = 5
    noise: NonNegative = 2.0

    def entries(self, root: Path) -> list[Entry]:
        return [Entry(f"synthetic-{i + 1}", "synthetic") for i in range(self.recordings)]

    def load(self, entry: Entry) -> Recording:
        check_size(self.frames, self.dims, entry.name)
        centres = np.random.default_rng(0).standard_normal((self.actions, self.dims), np.float32)
        rng = np.random.default_rng(int(entry.name.rsplit("-", 1)[1]))
        ends = np.cumsum(rng.dirichlet(np.full(self.actions, 3.0)))[:-1] * self.frames
        steps = np.searchsorted(ends, np.arange(self.frames))
        noise = rng.standard_normal((self.frames + 2, self.dims), np.float32)
        features = centres[steps] + (noise[2:] + noise[1:-1] + noise[:-2]) * np.float32(self.noise / np.sqrt(3))
        names = tuple(f"step {i + 1}" for i in range(self.actions))
        return Recording(entry.name, Series.of(features), Segmentation.from_labels(steps, names))
