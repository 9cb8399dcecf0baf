"""Made-up movements, and takes of them at other paces."""

import numpy as np
from scipy.ndimage import gaussian_filter1d


def curve(frames, dims=6, seed=0, width=8):
    """A smooth random movement of deviation 1."""
    rows = gaussian_filter1d(np.random.default_rng(seed).standard_normal((frames + 200, dims)), width, axis=0)
    return rows[100:-100] / rows.std()


def played(rows, places, seed=1, noise=0.05):
    """The rows at those fractional frames, with noise."""
    found = np.column_stack([np.interp(places, np.arange(len(rows)), channel) for channel in rows.T])
    return found + np.random.default_rng(seed).normal(0, noise, found.shape)


def wavering(frames, length, seed=0):
    """Places from 0 to `frames` - 1 at an uneven pace."""
    times = np.cumsum(np.exp(0.4 * curve(length, 1, seed, length / 20)[:, 0]))
    return (times - times[0]) / np.ptp(times) * (frames - 1)


def timed(path, rows, rate):
    header = "time," + ",".join(f"c{i}" for i in range(rows.shape[1]))
    np.savetxt(path, np.column_stack([np.arange(len(rows)) / rate, rows]), delimiter=",", header=header, comments="")
