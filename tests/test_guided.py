"""Segmenting with some labels or a list of steps, and the bench's guided task."""

from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import folder, path_score, real, segkit, segkit_json, steps, write

from segkit import Recording, Segmentation, Series, cycles, fit, load, segment, segment_together
from segkit.actions.chain import Chain
from segkit.actions.settings import Settings
from segkit.core.errors import InputError, UsageError
from segkit.experiments.guiding import guide
from segkit.experiments.segmenting import Trial, Unit
from segkit.methods.baselines import Raw
from segkit.registry.building import Component

NAMES = np.array(["reach", "fit", "screw", "check", "place"])


def work(order, seed=0, noise=0.5):
    """Features and a name for each frame."""
    lengths = np.random.default_rng(seed).integers(30, 70, len(order))
    features, labels = steps([*lengths, 0], [*order, 4], dims=10, noise=noise, seed=seed)
    return features, NAMES[labels]


def names_of(found):
    return np.take(found.names, found.labels)


def spans(names):
    rows = (f"{s.start},{s.end},{s.label}\n" for s in Segmentation.from_labels(names).segments)
    return "start,end,label\n" + "".join(rows)


@pytest.mark.parametrize("seed", range(4))
def test_posteriors_equal_brute_force(seed):
    rng = np.random.default_rng(seed)
    chain = Chain.fit([(np.array([0, 1, 2, 1]), rng.integers(1, 2 + seed, 4))], 3, Settings(change=0.5))
    scores, paths = rng.standard_normal((6, 3)), np.array(list(product(range(3), repeat=6)))
    weights = np.exp([path_score(chain, scores, path, 1) for path in paths])
    expected = np.einsum("p,ptk->tk", weights / weights.sum(), np.eye(3)[paths])
    np.testing.assert_allclose(chain.posteriors(scores), expected, atol=1e-5)


def test_a_labelled_start_teaches_the_rest():
    features, names = work(np.cumsum(np.random.default_rng(0).integers(1, 4, 40)) % 4)
    found = segment(features, labels=[*names[:700], *[None] * (len(names) - 700)])
    assert np.mean(names_of(found) == names) > 0.99
    assert found.segments[0].probability == 1 > found.segments[-1].probability > 0.5


def test_one_moment_of_each_segment():
    features, names = work([0, 1, 2, 1, 3, 0, 4])
    known = [None] * len(names)
    for one in Segmentation.from_labels(names).segments:
        known[one.start + 2] = one.label
    assert np.mean(names_of(segment(features, labels=known)) == names) > 0.98


@pytest.mark.parametrize("seed", range(6))
def test_given_labels_are_kept_exactly_even_where_they_look_wrong(seed):
    rng = np.random.default_rng(seed)
    features = work([0, 1, 2] * (1 + 5 * seed), seed)[0]
    known = np.where(rng.random(len(features)) < 0.03, rng.choice(NAMES[:3], len(features)), None)
    known[:3] = NAMES[:3]
    found = segment(features, labels=known, min_frames=1 + seed)
    given = known != None  # noqa: E711
    assert (names_of(found)[given] == known[given]).all() and (np.diff(found.ids) != 0).all()


def test_order_decides_between_steps_that_look_alike():
    made = [work([0, 1, 0, 1, 2], seed) for seed in range(4)]
    truths = [NAMES[np.cumsum(np.append(0, names[1:] != names[:-1]))] for _, names in made]
    found = segment_together([features for features, _ in made], labels=[truths[0], truths[1], None, None])
    assert np.mean(names_of(found[3]) == truths[3]) > 0.97


def test_labels_carry_across_scenes_and_orders():
    made = [work(order, seed) for seed, order in enumerate([[0, 1, 2, 3], [2, 0, 3, 1], [3, 2, 1, 0], [1, 3, 0, 2]])]
    moved = [features + 3 * np.random.default_rng(i).standard_normal(10) for i, (features, _) in enumerate(made)]
    found = segment_together(moved, labels=[made[0][1], made[1][1], None, None])
    assert min(np.mean(names_of(one) == names) for one, (_, names) in zip(found, made, strict=True)) > 0.97


def test_recordings_of_one_action_each_teach_a_mixed_one():
    made = [work([0] * 3, 0), work([1] * 3, 1), work([2] * 3, 2), work([2, 0, 1, 0], 3), work([1] * 3, 4)]
    found = segment_together([features for features, _ in made], labels=[*(names for _, names in made[:3]), None, None])
    assert min(np.mean(names_of(one) == names) for one, (_, names) in zip(found, made, strict=True)) > 0.95


def test_something_new_is_unknown_and_is_listed_to_label_next():
    (old, known), (new, names) = work([0, 1, 2] * 3), work([0, 1, 4, 2, 0, 1], 1)
    fit(old, labels=known).save("model")
    found = load("model").predict(new)
    assert np.mean(names_of(found) == np.where(names == "place", "unknown", names)) > 0.9
    assert found.least_certain(1)[0].label == "unknown"
    (listed,) = segkit_json("segment", write("new.npy", new), "--model", "model", "--uncertain", 1)
    assert (listed["name"], listed["label"]) == ("new", "unknown")


def test_the_command_takes_a_folder_of_labels_and_keeps_them_safe():
    made = {name: work([0, 1, 2, 0], seed) for seed, name in enumerate("abc")}
    for name, (features, _) in made.items():
        write(f"in/{name}.npy", features)
    write("labels/a.csv", spans(made["a"][1])), write("labels/b.txt", made["b"][1][:60])
    found = segkit_json("segment", "in", "--labels", "labels", "-o", "all.png")
    assert [[s["label"] for s in one["segments"]] for one in found] == [["reach", "fit", "screw", "reach"]] * 3
    assert Path("all.png").read_bytes().startswith(b"\x89PNG")
    assert "input" in segkit("segment", "in", "--labels", "labels", "-o", "labels", "--force", code=1).stderr


@pytest.mark.parametrize(
    "text",
    [
        "frame,label\n10,a\n70,b\n130,c\n",
        "10 a\n70 b\n130 c\n",
        "time (s);behavior\n1,0;a\n7,0;b\n13,0;c\n",
        "start,end,label\n10,10,a\n70,70,b\n130,130,c\n",
        "start,end,label\n5,20,a\n60,80,b\n120,140,c\n",
        "Behavior,Behavior type,Start (s),Stop (s)\na,POINT,1.0,1.0\nb,STATE,6.0,8.0\nc,POINT,13.0,13.0\n",
    ],
)
def test_moments_and_stretches_in_files_leave_the_rest_unknown(text):
    found = segment(write("take.npy", steps()[0]), labels=write("known.csv", text), fps=10)
    assert [(s.end, s.label) for s in found.segments] == [(40, "a"), (100, "b"), (150, "c")]


def test_frames_left_blank_are_unknown_or_refused_and_never_shift_the_others():
    features, labels = steps()
    some = ["abc"[label] if frame % 50 in range(10, 30) else "" for frame, label in enumerate(labels)]
    sheet = write("sheet.csv", "frame,label\n" + "".join(f"{frame},{name}\n" for frame, name in enumerate(some)))
    nullable = pd.Series([name or None for name in some], dtype="string")
    for known in (sheet, nullable, np.array(some)[:, None]):
        assert segment(features, labels=known).bounds.tolist() == [0, 40, 100, 150]
    for text in ("\n".join(some), "label\n" + "\n".join(some)):
        with pytest.raises(InputError, match="blank line"):
            segment(features, labels=write("lines.txt", text))


@pytest.mark.parametrize("kind", ["json", "csv", "eaf"])
def test_labels_from_another_frame_rate_keep_their_times(kind):
    write("slow/take.npy", steps()[0]), write("fast/take.npy", steps((80, 120, 100))[0])
    segkit("segment", "slow", "--fps", 10, "-o", f"known.{kind}")
    (found,) = segkit_json("segment", "fast", "--fps", 20, "--labels", f"known.{kind}")
    assert [(s["end"], s["probability"]) for s in found["segments"]] == [(80, 1), (200, 1), (300, 1)]


def test_labels_may_lie_beside_the_recordings():
    features, names = work([0, 1, 2])
    write("in/a.npy", features), write("in/b.npy", features), write("in/a.csv", spans(names))
    assert len(segkit_json("segment", "in/a.npy", "in/b.npy", "--labels", "in")) == 2
    assert len(segkit_json("segment", "in", "--labels", "in/a.csv")) == 2
    assert "both" in segkit("segment", "in", "--labels", "in", code=2).stderr


def test_a_model_of_like_recordings_knows_a_clip_of_one_action():
    made = [steps([40] * 6, [0, 1, 2] * 2, seed=seed) for seed in range(2)]
    model = fit([features for features, _ in made], labels=[labels for _, labels in made])
    assert [s.label for s in model.predict(made[0][0][40:80]).segments] == ["1"]


def test_everything_else_has_a_name():
    features, names = work([0, 1, 2, 1, 0, 1, 3, 1, 0, 2, 1, 3, 0, 1])
    bouts = [s for s in Segmentation.from_labels(names).segments if s.label == "fit"][:4]
    (
        write("take.npy", features),
        write("known.csv", "start,end,label\n" + "".join(f"{s.start},{s.end},fit\n" for s in bouts)),
    )
    assert "--rest" in segkit("segment", "take.npy", "--labels", "known.csv", code=1).stderr
    found = segment("take.npy", labels="known.csv", rest="other")
    assert np.mean(names_of(found) == np.where(names == "fit", "fit", "other")) > 0.97


def test_labels_that_do_not_fit_are_refused():
    write("a.npy", steps()[0]), write("b.npy", steps()[0])
    named = "name,start,end,label\n{},0,40,x\n{},40,{},y\n"
    for inputs, file, text, message in [
        (["a.npy"], "k.csv", named.format("z", "z", 90), "'z', which is not one of the inputs"),
        (["a.npy", "b.npy"], "k.csv", named.format("a", "z", 90), "'z', which is not one of the inputs"),
        (["a.npy", "b.npy"], "z.txt", "x\ny\n", "'z', which is not one of the inputs"),
        (["a.npy"], "k.csv", named.format("a", "a", 151), "past its end"),
    ]:
        assert message in " ".join(segkit("segment", *inputs, "--labels", write(file, text), code=1).stderr.split())
    with pytest.raises(InputError, match="3 labels for 150"):
        segment(steps()[0], labels=["x", None, "y"])
    with pytest.raises(UsageError, match="k cannot"):
        segment(steps()[0], 2, labels=["x"] * 150)


@pytest.mark.parametrize("seed", range(4))
def test_steps_over_and_over_with_exactly_their_skips(seed):
    skipped = {(3, 1), (9, 4), (15, 2)}
    features, names = work([step for cycle in range(20) for step in range(5) if (cycle, step) not in skipped], seed)
    found = segment(features, steps=NAMES)
    assert np.mean(names_of(found) == names) > 0.99
    assert {(row["cycle"] - 1, step) for row in cycles(found) for step in row["skipped"]} == {
        (cycle, NAMES[step]) for cycle, step in skipped
    }


def test_steps_done_once_and_one_that_is_skipped():
    for name, order in {"a": [0, 1, 2, 3], "b": [0, 2, 3], "c": [0, 1, 2, 3]}.items():
        write(f"in/{name}.npy", work(order, len(order))[0])
    (alone,) = segkit_json("segment", "in/a.npy", "--steps", "reach, fit,screw,check")
    assert [s["label"] for s in alone["segments"]] == list(NAMES[:4])
    assert "b, cycle 1: absent: fit" in segkit("segment", "in", "--steps", "reach,fit,screw,check").stderr
    assert "which of the 4" in segkit("segment", "in/b.npy", "--steps", "reach,fit,screw,check", code=1).stderr


def test_steps_keep_labelled_moments_in_their_order():
    features, names = work([0, 1, 2] * 6)
    known = [name if frame < 150 else None for frame, name in enumerate(names)]
    assert np.mean(names_of(segment(features, labels=known, steps=NAMES[:3])) == names) > 0.99
    with pytest.raises(InputError, match="'check'"):
        segment(features, labels=known, steps=NAMES[:4])


class Spy:
    """A learner that returns what it is given."""

    def learn(self, many, labels, seed):
        self.counts = [np.count_nonzero(one >= 0) for one in labels]
        return labels


@pytest.mark.parametrize(
    ("supervision", "amount", "splits", "shown", "scored"),
    [
        ("recordings", None, [None] * 3, [150, 0, 0], [0, 150, 150]),
        ("recordings", 0.5, [None] * 3, [150, 0, 150], [0, 150, 0]),
        ("start", 0.8, [None] * 3, [120] * 3, [30] * 3),
        ("moments", None, [None] * 3, [3] * 3, [150] * 3),
        ("recordings", None, ["val", "train", "train"], [0, 150, 150], [150, 0, 0]),
        ("start", 0.4, ["val", "train", "train"], [0, 60, 60], [150, 0, 0]),
    ],
)
def test_a_learner_gets_only_its_share_of_the_labels(supervision, amount, splits, shown, scored):
    features, labels = steps()
    unit, spy = Unit([Recording(name, Series.of(features), Segmentation.from_labels(labels)) for name in "abc"]), Spy()
    params = {"supervision": supervision, "amount": amount}
    outcomes = guide(unit, splits, Trial(params, Component("raw", Raw(), {}), [Component("spy", spy, {})], 1, 0))
    assert spy.counts == shown
    assert [np.count_nonzero(outcome.truth.labels >= 0) for outcome in outcomes] == scored


def test_a_datasets_own_splits_are_used():
    data = folder(names=("train/a", "train/b", "val/c"), noise=0.5)
    assert segkit_json("train", *data, "--task", "guided")["scores"]["guided"]["mof"] > 95
    assert "none is left" in segkit("train", *folder("flat"), "--task", "guided", "--amount", 1, code=1).stderr


def test_supervision_is_swept_compared_and_drawn():
    segkit("sweep", *folder(), "--task", "guided", "--vary", "supervision=recordings,moments", "--jobs", 1)
    rows = segkit_json("compare", "--by", "supervision")
    assert [(row["supervision"], row["clusterer"]) for row in rows] == [("moments", "guided"), ("recordings", "guided")]
    segkit("plot", 1), segkit("report", "-o", "report.html"), segkit("runs", "show", 1)
    assert Path("run-1.png").exists() and "learner" in Path("report.html").read_text()


def test_real_people():
    options = ("--dataset", "folder", "--root", real("hapt"), "--set", "folder.background=background")
    assert segkit_json("train", *options, "--task", "guided")["scores"]["guided"]["mof"] > 88
