"""Segmenting with some labels, or with a list of steps, on real recordings. Needs SEGKIT_DATA.

Writes docs/labels.png, the accuracy against the share of labelled recordings, if given its path.
"""

import sys
import warnings
from pathlib import Path

import numpy as np
from common import best_time, made_up, table
from sources import HELD_OUT, activities, mof, takes

import segkit
from segkit.reports.style import canvas, colour, save

warnings.simplefilter("ignore")
PEOPLE = ["50salads mid", "50salads-accel", "weizmann", "hapt", "usc-had", "swimming", "utkinect"]
calibration = []


def named(truth):
    return [None if label < 0 else str(label) for label in truth.tolist()]


def right(group, known, scored=None):
    """Each recording's share of scored frames with the right name; by default, of those that were not given."""
    found = segkit.segment_together([take.features for take in group], labels=[named(labels) for labels in known])
    shares = []
    for i, (take, labels, one) in enumerate(zip(group, known, found, strict=True)):
        mask = (take.truth >= 0) & (labels < 0 if scored is None else scored[i])
        hits = np.take(one.names, one.labels) == take.truth.astype(str)
        probabilities = np.repeat(one.probability, np.diff(one.bounds))
        if mask.any():
            shares.append(100 * hits[mask].mean())
            calibration.append(np.column_stack([probabilities, hits, np.full(len(hits), 1 / mask.sum())])[mask])
    return shares


def every_fifth(name):
    known = [[take.truth if i % 5 == 0 else 0 * take.truth - 1 for i, take in enumerate(g)] for g in activities(name)]
    return float(np.mean(np.concatenate(list(map(right, activities(name), known, strict=True)))))


def first_third(name):
    (take,) = takes(name)
    return right([take], [np.where(np.arange(len(take.truth)) < len(take.truth) // 3, take.truth, -1)])[0]


def moments(name):
    rng, shares = np.random.default_rng(0), []
    for take in takes(name):
        bounds, known = segkit.Segmentation.from_labels(take.truth).bounds, np.full(len(take.truth), -1)
        chosen = rng.integers(bounds[:-1], bounds[1:])
        known[chosen] = take.truth[chosen]
        shares += right([take], [known], [True])
    return float(np.mean(shares))


def show(title, measure, sets):
    values = [measure(name) for name in sets]
    titles = [name + " (held out)" * (name in HELD_OUT) for name in sets]
    table(title, [*titles, "mean"], [[*values, float(np.mean(values))]])


def curve(name, counts):
    """Every third recording is scored, and the first few of the others are labelled. With none, labels are matched."""
    group = activities(name)[0]
    tested, pool = range(2, len(group), 3), [i for i in range(len(group)) if i % 3 != 2]
    truth = np.concatenate([group[i].truth for i in tested])
    found = segkit.segment_together([take.features for take in group], len(set(truth.tolist()) - {-1}))
    values = [mof(np.concatenate([found[i].labels for i in tested]), truth)]
    for share in counts[1:]:
        given = pool[: max(1, round(share * len(pool)))]
        known = [take.truth if i in given else 0 * take.truth - 1 for i, take in enumerate(group)]
        values.append(float(np.mean(right(group, known, [i in tested for i in range(len(group))]))))
    return values


def cycles(name, seed, people):
    """Twenty rounds of five of a set's actions, each round by one of `people` at its own pace, with three skips."""
    rng, group = np.random.default_rng(seed), takes(name)[:people]
    common = sorted(
        set.intersection(*({c for c in set(t.truth.tolist()) if (t.truth == c).sum() > 25} for t in group)) - {-1}
    )
    actions, parts = rng.choice(common, 5, replace=False), []
    skipped = {(int(cycle), int(rng.integers(1, 5))) for cycle in rng.choice(20, 3, replace=False)}
    for cycle in range(20):
        take = group[rng.integers(people)]
        for step in (step for step in range(5) if (cycle, step) not in skipped):
            frames = np.flatnonzero(take.truth == actions[step])
            frames = frames[rng.integers(len(frames) // 4 + 1) :][: int(len(frames) * rng.uniform(0.6, 0.9))][:600]
            parts.append((take.features[frames], np.full(len(frames), step)))
    features, truth = (np.concatenate(part) for part in zip(*parts, strict=True))
    try:
        found = segkit.segment(features, steps=list("ABCDE"))
    except segkit.SegkitError:
        return 0.0, False
    absent = {(row["cycle"] - 1, "ABCDE".index(step)) for row in segkit.cycles(found) for step in row["skipped"]}
    return 100 * np.mean(found.labels == truth), absent == skipped


show("Every fifth recording labelled", every_fifth, PEOPLE)
show("The first third labelled", first_third, ["gestures", "mouse-freezing"])
show("One frame of each segment labelled", moments, ["breakfast", "50salads mid", "50salads-accel", "gtea", "weizmann"])

probability, hit, weight = np.concatenate(calibration).T
bins = np.minimum((5 * probability).astype(int), 4)
rows = [
    [f"{b / 5} to {(b + 1) / 5}", 100 * weight[chosen].sum() / weight.sum()]
    + [100 * np.average(values[chosen], weights=weight[chosen]) for values in (probability, hit)]
    for b in range(5)
    if (chosen := bins == b).any()
]
table("Calibration over all of the above", ["probability", "% of frames", "stated", "right"], rows)

rows = []
for name, people in [("weizmann", 1), ("usc-had", 1), ("hapt", 1), ("mocap6", 1), ("weizmann", 4), ("usc-had", 4)]:
    shares, exact = zip(*(cycles(name, seed, people) for seed in range(6)), strict=True)
    rows.append([name, people, float(np.median(shares)), f"{sum(s >= 90 for s in shares)} of 6", f"{sum(exact)} of 6"])
table(
    "Twenty cycles of five actions, given only the steps",
    ["set", "people", "median right", "90 % right", "exact skips"],
    rows,
)

features, labels = made_up(18_000, actions=60)
known = named(np.where(np.arange(18_000) < 6000, labels % 8, -1))
print(f"refitting 18,000 x 64: {best_time(lambda: segkit.segment(features, labels=known), 3):.2f} s\n")

SHARES = [0, 0.125, 0.25, 0.5, 1]
curves = {name: curve(name, SHARES) for name in PEOPLE}
curves["mean"] = np.mean(list(curves.values()), axis=0).tolist()
table("By the share of labelled recordings", ["", *map(str, SHARES)], [[n, *v] for n, v in curves.items()])
if sys.argv[1:]:
    with canvas(6.5, 3) as figure:
        axes = figure.subplots()
        for i, (name, values) in enumerate(curves.items()):
            axes.plot(values, color=colour(i), marker="o", markersize=3, linewidth=1 + 2 * (name == "mean"), label=name)
        axes.set(xticks=range(5), xticklabels=["none", "1/8", "1/4", "1/2", "all"], ylabel="frames right, %")
        axes.set_xlabel("labelled share of the training recordings")
        figure.legend(loc="outside right center")
    save(figure, Path(sys.argv[1]))
