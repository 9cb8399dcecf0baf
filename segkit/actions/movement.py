"""How a signal moves around each moment: its energy in octave bands, and the shapes that it traces."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from segkit.actions.rows import even_means
from segkit.actions.settings import Settings
from segkit.core.arrays import Floats, row_blocks

_MOST_DILATION = 4  # beyond it the signal is halved instead, so that all octaves together take linear time
_SAMPLE = 1024
_SHRINKAGE = 0.1  # of the mean variance; it only keeps kernels that fire alike from being divided by zero


@dataclass(frozen=True)
class Octave:
    """A signal without what changes faster than `dilation` samples, the distance at which its taps are taken."""

    signal: Floats
    dilation: int

    def energy(self, rows: int) -> Floats:
        """Each channel's mean absolute second difference in each of `rows` equal stretches."""
        before, here, after = self.windows(3, self.signal.shape[1]).transpose(1, 0, 2)
        curvature = before + after
        curvature -= here
        curvature -= here
        return self.pooled(np.abs(curvature, out=curvature), rows)

    def windows(self, taps: int, channels: int) -> Floats:
        """A (windows, taps, channels) view of the first channels, for each window that lies within the signal."""
        length, signal = (taps - 1) * self.dilation + 1, self.signal[:, :channels]
        if len(signal) < length:
            signal = np.pad(signal, ((0, length - len(signal)), (0, 0)), mode="reflect")
        return sliding_window_view(signal, length, axis=0)[..., :: self.dilation].transpose(0, 2, 1)

    def pooled(self, values: np.ndarray, rows: int) -> Floats:
        """A value for each window, averaged over `rows` equal stretches of the signal.

        The values are mirrored at the ends. Mirroring the signal instead would make up a movement there.
        """
        reach = max(0, len(self.signal) - len(values)) // 2
        return even_means(np.pad(values, ((reach, reach), (0, 0)), mode="symmetric"), rows)


def octaves(signal: Floats, count: int) -> Iterator[Octave]:
    """The signal itself, then smoothed over 2, 4, 8, ... frames."""
    dilation = 1
    yield Octave(signal, dilation)
    for _ in range(count - 1):
        stride = 1 if dilation < _MOST_DILATION else 2
        if len(signal) > dilation:
            signal = (signal[:-dilation:stride] + signal[dilation::stride]) / 2
        dilation *= 2 // stride
        yield Octave(signal, dilation)


@dataclass(frozen=True, eq=False)
class Kernels:
    """Random filters, each of which fires where its response is above a threshold, as in MiniRocket.

    How often each one fires in a stretch tells the shapes and rhythms in it, whatever their phase.

    Attributes:
        weights: Octaves x taps x channels x kernels. Each kernel sums to zero, and reads one to three channels.
        thresholds: Octaves x kernels, at random quantiles of the responses.
        whitening: Octaves x kernels x kernels. It decorrelates the firings, which else mostly tell a rhythm's phase.
    """

    weights: Floats
    thresholds: Floats
    whitening: Floats

    @classmethod
    def fit(cls, many: Sequence[Sequence[Octave]], settings: Settings) -> Kernels:
        """Draw the kernels, always alike, and fit their thresholds to the octaves of some recordings."""
        rng, count = np.random.default_rng(0), settings.kernels
        channels = min(many[0][0].signal.shape[1], settings.kernel_components)
        fitted = []
        for same_octave in zip(*many, strict=True):
            weights = rng.standard_normal((settings.taps, channels, count), np.float32)
            weights -= weights.mean(axis=0)
            weights *= rng.random((channels, count)).argsort(axis=0) < rng.integers(1, 4, count)
            windows = _sample([octave.windows(settings.taps, channels) for octave in same_octave])
            responses = weights.reshape(-1, count).T @ windows.T
            ranks = (rng.uniform(0.05, 0.95, count) * len(windows)).astype(np.int64)
            thresholds = np.sort(responses)[np.arange(count), ranks] + np.float32(1e-4)  # rounding must not fire one
            fired = (responses > thresholds[:, None]).astype(np.float32)
            fired -= fired.mean(axis=1, keepdims=True)
            variances, axes = np.linalg.eigh(fired @ fired.T / len(windows))
            floor = _SHRINKAGE * variances.mean() + 1e-6
            fitted.append((weights, thresholds, axes / np.sqrt(np.maximum(variances, 0) + floor) @ axes.T))
        return cls(*map(np.stack, zip(*fitted, strict=True)))

    def shapes(self, index: int, octave: Octave, rows: int) -> Floats:
        """How often each kernel of octave `index` fires in each of `rows` equal stretches, decorrelated."""
        taps, channels, count = self.weights.shape[1:]
        windows, weights = octave.windows(taps, channels), self.weights[index].reshape(-1, count)
        fired = np.empty((len(windows), count), bool)
        for block in row_blocks(len(windows), 16 * count):
            np.greater(windows[block].reshape(-1, len(weights)) @ weights, self.thresholds[index], out=fired[block])
        return octave.pooled(fired.view(np.uint8), rows) @ self.whitening[index]


def _sample(many: Sequence[Floats]) -> Floats:
    """Some of each recording's windows, flattened. They are drawn at random, as even spacing could match a rhythm."""
    rng, each = np.random.default_rng(0), _SAMPLE // len(many) + 1
    chosen = [windows if len(windows) <= each else windows[rng.integers(len(windows), size=each)] for windows in many]
    return np.concatenate([windows.reshape(len(windows), -1) for windows in chosen])
