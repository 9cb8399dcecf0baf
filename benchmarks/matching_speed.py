"""`pair` on long recordings, and `find` beside its peers. Needs dtaidistance and stumpy."""

import os
import warnings
from functools import partial

import numpy as np
import stumpy
from common import SEGKIT, made_up, measure, median_time, scratch, table
from dtaidistance.subsequence.dtw import subsequence_alignment
from scipy.ndimage import gaussian_filter1d

from segkit import align

warnings.simplefilter("ignore")
rng, HOUR = np.random.default_rng(0), 108_000


def movement(frames, dims):
    rows = gaussian_filter1d(rng.standard_normal((frames, dims)), 8, axis=0)
    return rows / rows.std()


def played(rows, frames):
    """The rows at an uneven pace, with noise."""
    times = np.cumsum(np.exp(np.interp(np.arange(frames), np.linspace(0, frames, 20), rng.normal(0, 0.3, 20))))
    shown = np.rint((times - times[0]) / np.ptp(times) * (len(rows) - 1)).astype(int)
    return rows[shown] + rng.normal(0, 0.2, (frames, rows.shape[1]))


def by_dtaidistance(query, recording, count):
    return [match.segment for match in subsequence_alignment(query, recording, use_c=True).kbest_matches(count)]


rows = []
for dims in (3, 16, 64):
    query, recording = movement(100, dims), played(movement(HOUR, dims), HOUR)
    starts = np.arange(20) * 5000 + rng.integers(4000, size=20)
    for start, frames in zip(starts, rng.integers(50, 200, 20), strict=True):
        recording[start : start + frames] = played(query, frames)
    columns = [np.ascontiguousarray(one.T) for one in (query, recording)]
    calls = [
        partial(align.find, query, recording),
        partial(by_dtaidistance, query, recording, 20),
        partial(stumpy.match, *columns, max_distance=np.inf, max_matches=20),
    ]
    ours, *theirs = (median_time(call, 3) for call in calls)
    found = [[one.start for one in calls[0]()], [one[0] for one in calls[1]()], calls[2]()[:, 1].astype(int)]
    right = [f"{sum(np.abs(starts - start).min() < 25 for start in own)} of {len(own)}" for own in found]
    rows.append([dims, ours, *theirs, min(theirs) / ours, *right])
columns = ["channels", "segkit, s", "dtaidistance, s", "stumpy, s", "times faster"]
table("20 occurrences of 100 frames in 108,000", [*columns, "right", "dtaidistance's", "stumpy's"], rows, 3)

rows, signal = [], movement(HOUR, 64)
for title, (a, b) in {
    "steps, 10,800": (made_up(HOUR // 10)[0], played(made_up(HOUR // 10)[0], HOUR // 10)),
    "steps, 108,000": (made_up(HOUR, actions=200)[0], played(made_up(HOUR, actions=200)[0], HOUR)),
    "movement, 108,000": (played(signal, HOUR), played(signal, HOUR)),
}.items():
    a, b = a.astype(np.float32), b.astype(np.float32)
    with scratch() as folder:
        os.chdir(folder), np.save("a.npy", a), np.save("b.npy", b)
        seconds, megabytes = measure([*SEGKIT, "align", "pair", "a.npy", "b.npy", "--format", "json"])
    found, in_python = align.pair(a, b), median_time(partial(align.pair, a, b), 1)
    rows.append([title, in_python, seconds, round(megabytes), 100 * (found.cost / align.dtw(*found.spaces).cost - 1)])
table("`pair`, 64 channels", ["frames", "Python, s", "command, s", "its MB", "% above the exact cost"], rows, 2)
