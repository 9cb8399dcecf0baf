"""The path between two recordings, fitted together with its metric, from a low resolution up to the full one."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from segkit.align.agreement import changes, first_guesses, fit_metric, sample
from segkit.align.chance import chance_correlation, independent_channels
from segkit.align.warping.band import columns
from segkit.align.warping.corridor import Corridor, shared_stretch
from segkit.align.warping.hard import Alignment, along, path_within
from segkit.core.arrays import Floats, Ints
from segkit.core.pooling import pooled_to

Ends = Literal["whole", "within", "partial"]
"""Whether x and y match from end to end, x lies within y, or they share only a part."""

_REFITS = 2
_SMALL_CELLS = 600**2
_MOST_POOLED = 32  # frames in a row of the lowest resolution, unless that would leave more than `_MOST_CELLS`
_MOST_CELLS = 8000**2
_LEAST_ROWS = 100
_STEP = 4  # from one resolution to the next
_RADIUS, _WIDEST_RADIUS = 96, 600
_LAST_CELLS = 1.5e8


@dataclass(frozen=True)
class Search:
    """How to align two arrays of features.

    Attributes:
        ends: Which frames must be matched.
        band: The rows by which the path may leave the diagonal. With one, the last pass tries every cell in it.
        rate: Rows a second.
        is_embedded: Whether the features are a model's, whose distances are taken as they are.
    """

    ends: Ends = "whole"
    band: int | None = None
    rate: float | None = None
    is_embedded: bool = False

    def path(self, x: Floats, y: Floats) -> Ints:
        """(length, 2) matched rows."""
        return self.run(x, y)[0].path

    def run(self, x: Floats, y: Floats) -> tuple[Alignment, Floats, Floats]:
        """The alignment, and the two recordings in the space in which its cost is measured."""
        path, earlier = None, (0, 0)
        for shape in _resolutions(len(x), len(y)):
            pooling, is_last = len(x) / shape[0], shape == (len(x), len(y))
            a, b = (self._seen(side, rows, pooling) for side, rows in zip((x, y), shape, strict=True))
            if path is None:
                path, corridor = self._first_path(a, b, pooling), None
            else:
                path = ((path + 0.5) * np.divide(shape, earlier)).astype(np.int64)
                corridor = Corridor.around(path, self._radius(max(shape), is_last), *shape)
            for _ in range(_REFITS if corridor is None and not self.is_embedded else 1):
                both = (a, b) if self.is_embedded else fit_metric(a, b, path, self._levels(a))[0].apply(a, b)
                path = self._warp(*both, pooling, path, None if is_last and self.band is not None else corridor)
            earlier = shape
        assert path is not None
        return along(*both, path), *both

    def _seen(self, features: Floats, rows: int, pooling: float) -> Floats:
        """The features on that many rows, and their changes, unless those would differ at a free end."""
        seen = pooled_to(features, rows)
        if self.is_embedded or self.ends != "whole":
            return seen
        return np.hstack([seen, changes(seen, (self.rate or 0) / pooling)])

    def _radius(self, rows: int, is_last: bool) -> int:
        """Of the corridor. Where nothing changes for long, the cheapest path strays far, so the last one is wide."""
        if not is_last or self.ends == "partial":
            return _RADIUS
        return int(np.clip(_LAST_CELLS / (4 * rows), _RADIUS, _WIDEST_RADIUS))

    def _levels(self, seen: Floats) -> int:
        """The channels that give the gain. A part of a recording says too little about it."""
        return seen.shape[1] // 2 if self.ends == "whole" else 0

    def _first_path(self, x: Floats, y: Floats, pooling: float) -> Ints:
        """Of the paths that the first guesses give, the one along which the recordings share most."""
        if self.is_embedded:
            return self._warp(x, y, pooling)

        def shared(path: Ints) -> float:
            frames = np.ptp(path, axis=0).min() if self.ends == "partial" else 1
            return float(frames * fit_metric(x, y, path, self._levels(x))[1])

        guesses = first_guesses(x, y, self._levels(x))
        return max((self._warp(*guess.apply(x, y), pooling) for guess in guesses), key=shared)

    def _warp(
        self, x: Floats, y: Floats, pooling: float, earlier: Ints | None = None, corridor: Corridor | None = None
    ) -> Ints:
        if self.ends == "partial":
            return shared_stretch(x, y, corridor or Corridor(*columns(len(x), len(y), None)), *_prices(x, y, earlier))
        if corridor is None:
            band = None if self.band is None else int(np.ceil(self.band / pooling))
            corridor = Corridor(*columns(len(x), len(y), band))
        return path_within(x, y, corridor.lows, corridor.highs, open_ends=self.ends == "within")


def _resolutions(n: int, m: int) -> list[tuple[int, int]]:
    """The rows of both recordings at each resolution, from the lowest."""
    cells = min(max(_SMALL_CELLS, n * m / _MOST_POOLED**2), _MOST_CELLS)
    lowest = max(1.0, min(np.sqrt(n * m / cells), min(n, m) / _LEAST_ROWS))
    steps = int(np.ceil(np.log(lowest) / np.log(_STEP)))
    shapes = ((round(n / pooling), round(m / pooling)) for pooling in np.geomspace(lowest, 1, steps + 1))
    return list(dict.fromkeys(shapes))


def _prices(x: Floats, y: Floats, earlier: Ints | None) -> tuple[float, float]:
    """The squared distance up to which two frames count as shared, and the price of leaving the diagonal.

    The first is below what warping reaches by chance, and lower still if an earlier path fits much better than that.
    The second is about the noise, which would otherwise make the path zigzag.
    """
    a, b = sample(x), sample(y)
    unrelated = float(a.var(axis=0).sum() + b.var(axis=0).sum() + np.square(a.mean(axis=0) - b.mean(axis=0)).sum())
    worth = unrelated * max(0.05, 1 - 1.5 * chance_correlation(independent_channels([a, b])))
    if earlier is None:
        return worth, 0.0
    cells = sample(earlier)
    related = float(np.square(x[cells[:, 0]] - y[cells[:, 1]]).sum(axis=1).mean())
    worth = float(np.clip(np.sqrt(related * unrelated), 0.05 * unrelated, worth))
    return worth, max(0.0, min(2 * related, (worth - related) / 2))
