from itertools import groupby, pairwise, permutations

import numpy as np
import pytest
from helpers import real, segkit, segkit_json, write
from sklearn.metrics import f1_score, jaccard_score

from segkit import Segmentation
from segkit import score as score_labels
from segkit.core.errors import InputError
from segkit.datasets.breakfast import Breakfast
from segkit.metrics.matching import Case, match
from segkit.metrics.protocols import PROTOCOLS


def case(prediction, truth, **rest):
    return Case(Segmentation.from_labels(prediction), Segmentation.from_labels(truth), **rest)


def score(name, *cases):
    return {metric: values.mean for metric, values in PROTOCOLS[name].score(cases).items()}


def random_labels(rng, classes):
    return np.repeat(rng.integers(classes, size=30), rng.integers(2, 12, 30))[:60]


@pytest.mark.parametrize("seed", range(20))
def test_frame_scores_equal_brute_force_and_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    truth, prediction = random_labels(rng, 4), random_labels(rng, 5)
    scores, (matched,) = score("tsa", case(prediction, truth)), match([case(prediction, truth)], "class")
    assert scores["mof"] == pytest.approx(
        100 * max(np.mean(np.take(p, prediction) == truth) for p in permutations(range(5)))
    )
    assert scores["f1"] == pytest.approx(100 * f1_score(matched.truth, matched.prediction, average="macro"))
    assert scores["iou"] == pytest.approx(100 * jaccard_score(matched.truth, matched.prediction, average="weighted"))
    assert scores == score("tsa", case(rng.permutation(5)[prediction], truth))


def spans(labels):
    runs = [(label, {i for i, _ in run}) for label, run in groupby(enumerate(labels), key=lambda item: item[1])]
    return [run for run in runs if run[0] != "background"]


@pytest.mark.parametrize("seed", range(20))
def test_segment_f1_equals_the_plain_loop(seed):
    rng = np.random.default_rng(seed)
    truth, prediction = (np.array(["background", "a", "b"])[random_labels(rng, 3)] for _ in range(2))
    scores = score("mstcn", case(prediction, truth))
    for level in (10, 25, 50):
        claimed = set()
        for label, frames in spans(prediction):
            overlaps = [len(frames & true) / len(frames | true) * (label == name) for name, true in spans(truth)]
            if max(overlaps) >= level / 100:
                claimed.add(np.argmax(overlaps))
        assert scores[f"f1@{level}"] == pytest.approx(200 * len(claimed) / (len(spans(truth)) + len(spans(prediction))))


def test_a_boundary_is_claimed_once_and_within_five_percent():
    truth = np.repeat([0, 1, 2, 3], [50, 4, 26, 20])
    assert score("tsa", case(np.repeat([0, 1, 2], [52, 35, 13]), truth))["boundary_f1"] == pytest.approx(40)


def test_sampled_f1_can_exceed_100():
    labels = np.repeat([0, 1, 2, 3, 0], 10)
    assert score("asot", case(labels, labels))["f1"] == pytest.approx(111.11, abs=0.01)


def test_background_rules():
    truth = np.repeat(["idle", "a", "b"], 10)
    merged = case(np.repeat([0, 0, 1], 10), truth, background="idle")
    assert score("tsa", merged)["mof"] == pytest.approx(200 / 3)
    assert (score("asot", merged)["mof"], score("asot", merged)["iou"]) == (100, 100)
    assert (score("cte", merged)["mof"], score("cte", merged)["iou"]) == (100, 75)
    assert score("cte", case(np.repeat([-1, -1, 1], 10), truth, background="idle"))["mof"] == 50


def test_matching_per_activity_needs_consistent_labels():
    cases = [case([0, 1], [0, 1]), case([1, 0], [0, 1])]
    assert (score("tsa", *cases)["mof"], score("cte", *cases)["mof"]) == (100, 50)


def test_worked_figures_for_an_equal_split_of_the_coffee_videos():
    recordings = [Breakfast().load(entry) for entry in Breakfast().entries(real("breakfast"))]
    cases = [case(np.arange(r.frames) * 4 // r.frames, np.take(r.truth.names, r.truth.labels), k=4) for r in recordings]
    expected = {
        "tsa": {"mof": 61.3, "iou": 51.3, "f1": 51.1, "edit": 63.1},
        "twfinch": {"iou": 44.6},
        "cte": {"mof": 56.8, "iou": 36.0, "f1": 49.3},
        "asot": {"f1": 55.4},
        "asot-video": {"iou": 47.0, "f1": 64.0},
        "mstcn": {"mof": 63.9, "f1@50": 51.2, "edit": 65.3},
    }
    for name, figures in expected.items():
        assert {metric: round(score(name, *cases)[metric], 1) for metric in figures} == figures


def test_score_command_on_files_and_folders():
    write("truth/a.txt", "pour\npour\nstir\nstir\n")
    write("truth/b", "pour\nstir\nstir\nstir\n")
    write("out/a", "### Frame level recognition: ###\nstir stir pour pour")
    assert segkit_json("score", "out/a", "truth/a.txt", "--protocol", "tsa")["mof"] == 100
    found = segkit_json("score", "out/a", "truth/a.txt")
    assert (found["mof"], found["protocol"]) == (0, "mstcn") and "by name" in segkit("score", "out/a", "truth").stdout
    assert "1 of the 2 recordings" in segkit("score", "out", "truth", code=1).stderr
    assert segkit_json("score", "out", "truth", "--only-predicted")["videos"] == 1
    write("out/b.npy", np.array([7, 7, 3, 3]))
    assert segkit_json("score", "out", "truth", "--protocol", "tsa")["mof"] == 87.5
    write("out/c.txt", "x\n")
    assert "'c' has no truth" in segkit("score", "out", "truth", code=1).stderr


def drawn_f1(truth, prediction, majority, rng, draws=4000):
    """The published procedure, frame by frame, on labels that are matched already. Label 0 is the background."""
    truth, prediction = truth[truth != 0], prediction[truth != 0]
    edges = [0, *np.flatnonzero(np.diff(truth)) + 1]
    ranges = (
        list(zip(edges, [*edges[1:], len(truth) - 1], strict=True))
        if majority
        else [(a, b - 1) for a, b in pairwise(edges)]
    )
    hits = [(prediction[rng.integers(low, high + 1, (draws, 15))] == truth[low]).mean(axis=1) for low, high in ranges]
    earned = sum(np.mean(share > 0.5 if majority else share) for share in hits)
    return 200 * earned / (len(set(truth)) + len(ranges))


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("name", ["cte", "asot"])
def test_sampled_f1_is_the_mean_of_the_published_draws(name, seed):
    rng = np.random.default_rng(seed)
    truth = np.repeat(rng.integers(4, size=40), rng.integers(1, 5, 40))
    prediction = np.where(rng.random(len(truth)) < 0.25, rng.integers(1, 4, len(truth)), truth)
    found = score(name, case(np.where(prediction, prediction, -1), truth, background="0"))["f1"]
    assert found == pytest.approx(drawn_f1(truth, prediction, name == "asot", rng), abs=0.6)


def test_cte_deletes_the_background_before_it_counts_segments():
    labels = np.repeat(["A", "idle", "A", "idle", "A", "B", "C"], 50)
    assert score("cte", case(labels, labels, background="idle"))["f1"] == pytest.approx(80)


def test_what_was_not_predicted_is_wrong_or_refused():
    truth = write("truth.txt", np.repeat(["a", "b"], [12, 48]))
    with pytest.raises(InputError, match="12 frames but 60 labels"):
        score_labels(["a"] * 12, truth)
    assert score_labels(["a"] * 12 + ["b"] * 47, truth)["mof"] == 100
    for protocol in ("tsa", "asot", "mstcn"):
        assert score_labels(write("a.csv", "start_s,end_s,label\n0,1.2,a\n"), truth, protocol, fps=10)["mof"] == 20
        assert score_labels(["a"] * 12 + [None] * 48, truth, protocol)["mof"] == 20
    write("a.npy", np.eye(60)), write("a.txt", ["a"] * 6 + ["b"] * 6)
    assert "60 frames but 12" in segkit("align", "transfer", "a.npy", "a.npy", "--labels", "a.txt", code=1).stderr


def test_a_partial_truth_leaves_the_rest_unscored():
    prediction, truth = np.repeat(["a", "b", "c"], 100), write("a.csv", "start,end,label\n0,50,a\n90,140,b\n")
    assert score_labels(prediction, truth)["mof"] == 30
    assert score_labels(prediction, truth, partial=True)["mof"] == 90
    assert score_labels({"x": prediction}, {"x": ["a"] * 50 + [None] * 90 + ["c"] * 50}, partial=True)["mof"] == 50
