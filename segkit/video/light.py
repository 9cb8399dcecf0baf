"""Frame encoders that need no model."""

import zlib
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from annotated_types import Ge, Le

from segkit.core.arrays import Floats

Size = Annotated[int, Ge(56), Le(1024)]
Levels = Annotated[int, Ge(0), Le(100)]
_SIDE = 56
_WAVES = 16
_JOLT = 1.5  # times the motion of both neighbouring rows
MOTION_DIMS = 8 * 8 + 8 * 5 + _WAVES**2


@dataclass(frozen=True)
class Light:
    """Colour, edges and motion. Needs no download."""

    size: Size = 56
    dither: Levels = 4
    """See `dithered`."""

    def encode(self, frames: np.ndarray, previous: np.ndarray) -> Floats:
        small = _shrunk(frames)
        down, across = np.gradient(small.mean(axis=3), axis=(1, 2))
        edges = _around(np.arctan2(down, across) / np.pi, 6) * np.hypot(down, across)[..., None]
        return np.column_stack([_pooled(small, 7), np.sqrt(_pooled(edges, 2)), motion(frames, previous)])

    def finish(self, features: Floats) -> Floats:
        return dithered(without_jolts(features), self.dither)

    def quick(self, frames: np.ndarray, previous: np.ndarray) -> Floats:
        return self.encode(frames, previous)


@dataclass(frozen=True)
class Pixels:
    """The pixels themselves, for a method that trains from them."""

    size: Size = 224

    def encode(self, frames: np.ndarray, previous: np.ndarray) -> np.ndarray:
        return frames.reshape(len(frames), -1)


def motion(frames: np.ndarray, previous: np.ndarray) -> Floats:
    """Where the picture changes, on an 8 x 8 grid, and how much of it moves in 8 directions at 5 speeds.

    Then the shape of the change, wherever in the picture it is: the strength of its slowest spatial frequencies.
    """
    from scipy.ndimage import uniform_filter

    now, before = _shrunk(frames).mean(axis=3), _shrunk(previous).mean(axis=3)
    t, (y, x) = now - before, np.gradient((now + before) / 2, axis=(1, 2))
    xx, xy, yy, xt, yt = uniform_filter(np.stack([x * x + 1e-4, x * y, y * y + 1e-4, x * t, y * t]), (1, 1, 5, 5))
    across, down = np.stack([xy * yt - yy * xt, xy * xt - xx * yt]) / (xx * yy - xy * xy)  # Lucas and Kanade's flow
    directions = _around(np.arctan2(down, across) / (2 * np.pi), 8) * np.hypot(x, y)[..., None]
    octave = np.minimum(np.log2(np.hypot(across, down) + 1e-6) + 3, 4)
    speeds = np.maximum(1 - np.abs(octave[..., None] - np.arange(5, dtype=np.float32)), 0)
    flow = directions.reshape(len(t), -1, 8).transpose(0, 2, 1) @ speeds.reshape(len(t), -1, 5) / _SIDE**2
    waves = np.abs(np.fft.rfft2(np.abs(t), norm="forward"))[:, np.arange(_WAVES) - _WAVES // 2, :_WAVES]
    shape = waves.reshape(len(t), -1) / 4  # four times the grid's channels, with no more weight
    return 4 * np.sqrt(np.column_stack([_pooled(np.abs(t), 8), flow.reshape(len(t), -1), shape]))


def without_jolts(features: Floats) -> Floats:
    """A video's features, which end in `motion`, with that as the median of three rows: a cut is no movement."""
    from scipy.ndimage import median_filter

    moving = features[:, -MOTION_DIMS:].copy()
    amounts = moving.sum(axis=1)
    cuts = 1 + np.flatnonzero(amounts[1:-1] > _JOLT * np.maximum(amounts[:-2], amounts[2:]))
    moving[cuts] = moving[cuts + 1]  # a shot's first frame moves as its second does, not as the shot before it
    moving = median_filter(moving, (3, 1), mode="mirror")
    return np.column_stack([features[:, :-MOTION_DIMS], moving])


def dithered(features: Floats, levels: int, first: int = 0) -> Floats:
    """The features with fixed noise, of a deviation of that many grey levels, in the columns from `first` on.

    Channels are later brought to one scale, so without it one that only a codec changes would count as much as any.
    The features seed it: two videos with the same noise would align frame by frame, whatever they show.
    """
    seed = zlib.crc32(features[:, first:].tobytes())
    noise = np.random.default_rng(seed).standard_normal(features[:, first:].shape, np.float32)
    return np.column_stack([features[:, :first], features[:, first:] + levels / 255 * noise])


def _shrunk(frames: np.ndarray) -> Floats:
    """(n, 56, 56, 3), from 0 to 1."""
    factor = frames.shape[1] // _SIDE
    starts = np.arange(_SIDE) * frames.shape[1] // _SIDE
    rows: Floats = np.add.reduce([frames[:, starts + i] for i in range(factor)], axis=0, dtype=np.float32)
    return np.sum([rows[:, :, starts + i] for i in range(factor)], axis=0) / np.float32(255 * factor**2)


def _pooled(maps: Floats, cells: int) -> Floats:
    return (
        maps.reshape(len(maps), cells, _SIDE // cells, cells, _SIDE // cells, -1)
        .mean(axis=2)
        .mean(axis=3)
        .reshape(len(maps), -1)
    )


def _around(turns: Floats, bins: int) -> Floats:
    """Each angle, in turns, shared between the two nearest of `bins` directions."""
    apart = turns[..., None] * bins - np.arange(bins, dtype=np.float32)
    return np.maximum(1 - np.abs(apart - bins * np.rint(apart / bins)), 0)
