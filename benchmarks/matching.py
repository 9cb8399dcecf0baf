"""Whether `match`, skipped steps and `find` are right on real recordings. Needs SEGKIT_DATA."""

import warnings
from itertools import combinations, product

import numpy as np
from common import recordings, table, videos
from sources import takes

from segkit import Segmentation, align

warnings.simplefilter("ignore")
rng = np.random.default_rng(1)


def belonging(pairs, model=None, most=60):
    """The median match of some of those pairs, and the share of them that belong."""
    pairs = list(pairs)
    found = [align.pair(*pairs[i], model=model) for i in rng.permutation(len(pairs))[:most]]
    return [f"{np.median([one.match for one in found]):.2f}", round(100 * np.mean([one.belongs for one in found]))]


def features(name):
    return [take.features for take in takes(name)]


rows = []
for encoder in ("dinov2-small", "light"):
    swings, falls = ([clip.series.features for clip in videos(name, encoder)] for name in ("golf", "falls"))
    for title, model in (("", None), (", with a model", align.fit(swings))):
        same, other = belonging(combinations(swings, 2), model), belonging(product(swings, falls), model)
        rows.append([f"golf, {encoder}{title}", "falls", *same, *other])
swings, others = (
    [one.series.features for one in recordings({"dataset": "penn", "activity": names})]
    for names in ("golf_swing", "pushups,tennis_forehand")
)
rows.append(
    ["penn's golf", "its other actions", *belonging(combinations(swings, 2)), *belonging(product(swings, others))]
)
for name in ("utkinect", "weizmann", "breakfast", "50salads-accel", "gtea"):
    backwards = [(a, b[::-1]) for a, b in combinations(features(name), 2)]
    rows.append(
        [name, "played backwards", *belonging(combinations(features(name), 2), most=20), *belonging(backwards, most=20)]
    )
table("Match", ["same action", "other", "median, same", "% belong", "median, other", "% belong"], rows)


def is_absent(reference, target, skipped):
    """Whether the step that is cut from the target is absent, and whether any other is."""
    (found,) = align.transfer(reference[0], reference[1], target[0][target[1] != skipped], min_match=0)
    missing = set(map(str, reference[1])) - found.classes
    return str(skipped) in missing, bool(missing - {str(skipped)})


rows, penn = [], recordings({"dataset": "penn", "activity": "golf_swing"})
for name, each in {
    "penn's golf": [(one.series.features, one.truth.labels) for one in penn],
    **{
        name: [(t.features[t.truth >= 0], t.truth[t.truth >= 0]) for t in takes(name)]
        for name in ("utkinect", "weizmann")
    },
}.items():
    pairs = [[each[i] for i in rng.choice(len(each), 2, replace=False)] for _ in range(40)]
    cut = [is_absent(reference, target, rng.choice(np.unique(target[1])))[0] for reference, target in pairs]
    whole = [is_absent(reference, target, -9)[1] for reference, target in pairs]
    rows.append([name, round(100 * np.mean(cut)), round(100 * np.mean(whole))])
table("Skipped steps, % of 40 pairs", ["", "a cut step is absent", "a step is lost though none is cut"], rows)


def searched(name, count=30):
    """Precision and recall when a true segment of one recording is sought in all the others, joined."""
    each, right, found, wanted = takes(name), 0, 0, 0
    for _ in range(count):
        own = each[rng.integers(len(each))]
        example = rng.choice([one for one in Segmentation.from_labels(own.truth).segments if one.label >= 0])
        others = [take for take in each if take is not own] or each
        truth = np.concatenate([take.truth for take in others])
        hits = align.find(own.features[example.start : example.end], np.concatenate([take.features for take in others]))
        true = [one for one in Segmentation.from_labels(truth).segments if one.label == example.label]
        right += sum(np.mean(truth[hit.start : hit.end] == example.label) > 0.5 for hit in hits)
        found, wanted = found + len(hits), wanted + len(true)
        yield (
            sum(any(one.start <= (hit.start + hit.end) // 2 < one.end for hit in hits) for one in true),
            right,
            found,
            wanted,
        )


rows = []
for name in ("utkinect", "weizmann", "gestures", "mocap6"):
    counts = np.array(list(searched(name)))
    rows.append(
        [name, round(100 * counts[-1, 1] / max(1, counts[-1, 2])), round(100 * counts[:, 0].sum() / counts[-1, 3])]
    )
for encoder in ("dinov2-small", "light"):
    swings, falls = videos("golf", encoder), videos("falls", encoder)
    right = found = 0
    for own in swings:
        clips = [clip for clip in swings if clip is not own] + falls
        labels = np.concatenate([np.take(clip.truth.names, clip.truth.labels) for clip in clips])
        hits = align.find(
            own.series.features[slice(*own.truth.bounds[[1, -2]])], np.concatenate([c.series.features for c in clips])
        )
        right, found = right + sum("impact" in labels[hit.start : hit.end] for hit in hits), found + len(hits)
    rows.append([f"golf among falls, {encoder}", round(100 * right / max(1, found)), round(100 * right / (14 * 13))])
table("`find`, %", ["", "of those found, right", "of the true ones, found"], rows)
