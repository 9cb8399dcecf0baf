"""segkit's own segmenter beside ruptures and hmmlearn, on real recordings. Needs SEGKIT_DATA; `clap.py` has CLaP."""

import logging

import numpy as np
import ruptures
from common import table
from hmmlearn.hmm import GaussianHMM
from sources import HELD_OUT, SENSORS, VIDEO, Take, activities, mof, score, takes

import segkit
from segkit.core.pooling import even_bounds, run_means

logging.getLogger("hmmlearn").setLevel(logging.ERROR)


def on_windows(method, take):
    """A peer on each channel's standardised mean and deviation over 1/200 of the recording, at up to 2,000 rows."""
    from scipy.ndimage import uniform_filter1d

    values, width = take.features.astype(float), max(2, len(take.features) // 200)
    means = uniform_filter1d(values, width, axis=0)
    deviations = np.sqrt(np.maximum(uniform_filter1d(values**2, width, axis=0) - means**2, 0))
    edges = even_bounds(len(values), min(len(values), 2000))
    rows = run_means(np.hstack([means, deviations]), edges)
    return np.repeat(method((rows - rows.mean(axis=0)) / (rows.std(axis=0) + 1e-9), take.k), np.diff(edges))


def kernel_cpd(rows, k, kernel="rbf"):
    ends = ruptures.KernelCPD(kernel).fit(rows).predict(k - 1) if k > 1 else [len(rows)]
    return np.repeat(np.arange(len(ends)), np.diff([0, *ends]))


def hmm(rows, k):
    return GaussianHMM(k, n_iter=20, random_state=0, transmat_prior=1.01).fit(rows).predict(rows)


def repeated(take, rng):
    """The recording twelve times over, each time at from 0.75 to 1.33 of its length."""
    lengths = (len(take.truth) * rng.uniform(0.75, 1.33, 12)).astype(int)
    shown = np.concatenate([np.linspace(0, len(take.truth) - 1, n).round().astype(int) for n in lengths])
    return Take(take.features[shown], take.truth[shown])


def titles(sets):
    return ["", *(f"{name} (held out)" if name in HELD_OUT and "," not in name else name for name in sets), "mean"]


def with_mean(title, values):
    return [title, *values, float(np.mean(values))]


def compare(title, sets, methods):
    rows = [with_mean(name, [score(s, [run(t) for t in takes(s)]) for s in sets]) for name, run in methods.items()]
    table(title, titles(sets), rows)


def shared(name, given):
    """MoF with one matching for each activity, as a mean over activities."""
    scores = []
    for group in activities(name):
        truth = np.concatenate([take.truth for take in group])
        found = segkit.segment_together([take.features for take in group], Take(truth, truth).k if given else None)
        scores.append(mof(np.concatenate([one.labels for one in found]), truth))
    return float(np.mean(scores))


OURS = {
    "segkit": lambda take: segkit.segment(take.features, take.k).labels,
    "segkit, no K": lambda take: segkit.segment(take.features).labels,
}
PEERS = {
    "equal split": lambda take: np.arange(len(take.truth)) * take.k // len(take.truth),
    "hmmlearn on windows": lambda take: on_windows(hmm, take),
    "ruptures, RBF on windows": lambda take: on_windows(kernel_cpd, take),
}
cosine = {"ruptures, cosine": lambda take: kernel_cpd(take.features.astype(float) + 1e-9, take.k, "cosine")}
compare("Video features: MoF", VIDEO, {"equal split": PEERS["equal split"], **cosine, **OURS})
compare("Bodies and sensors: MoF", SENSORS, PEERS | OURS)
compare("Signals: covering", ["tssb", "tssb, development", "tssb, held out"], OURS)
compare("Videos, default encoder: MoF", ["weizmann-video", "falls"], OURS)

for sets in (
    ["breakfast", "50salads mid", "50salads eval", "50salads-accel", "weizmann"],
    ["mocap6", "hapt", "usc-had", "swimming", "utkinect"],
):
    rows = [with_mean(title, [shared(name, title == "segkit") for name in sets]) for title in OURS]
    table("Labels shared across an activity: MoF", titles(sets), rows)

sets, rng = ["breakfast", "50salads mid", "gtea", "weizmann", *SENSORS[:-1]], np.random.default_rng(0)
changes = {
    "twelve repeats": lambda take: repeated(take, rng),
    "each frame doubled": lambda take: Take(take.features.repeat(2, axis=0), take.truth.repeat(2)),
}
rows = []
for change, changed in changes.items():
    for title, run in OURS.items():
        pairs = [[(take, changed(take)) for take in takes(name)[:4]] for name in sets]
        gains = [np.mean([mof(run(b), b.truth) - mof(run(a), a.truth) for a, b in each]) for each in pairs]
        rows.append(with_mean(f"{change}{title.removeprefix('segkit')}", list(map(float, gains))))
table("The change in MoF on the first four recordings", titles(sets), rows)
