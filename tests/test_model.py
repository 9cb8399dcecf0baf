"""A fitted model as a value, and any clusterer through `segment`."""

import json
from pathlib import Path

import numpy as np
import pytest
from helpers import REPO, TROUBLE, folder, plugin, process, segkit, segkit_json, steps, write

from segkit import fit, load, segment, segment_together
from segkit.clusterers.kmeans import KMeans
from segkit.core.errors import InputError, UsageError


def week(order, seed):
    lengths = np.random.default_rng(seed).integers(40, 120, len(order))
    return steps([*lengths, 0], [*order, 3], seed=seed)


def table(path, features, names):
    np.savetxt(path, features, "%.4f", ",", header=",".join(names), comments="")
    return path


@pytest.mark.parametrize("seen", [[[0, 1, 2, 3]], [[0, 1, 2, 3]] * 3, [[0, 1, 2], [1, 2, 3], [0, 3, 1]]])
@pytest.mark.parametrize("order", [[0, 1, 2, 3], [3, 1, 3, 0, 2, 1], [2], [1, 3]])
def test_next_weeks_recording_gets_the_same_labels(seen, order):
    fit([week(one, seed)[0] for seed, one in enumerate(seen)]).save("model")
    features, labels = week(order, 9)
    assert np.array_equal(load("model").predict(features).labels, labels)


@pytest.mark.parametrize("k", [None, 5])
def test_predicting_the_fitted_recordings_gives_what_the_fit_found(k):
    many = [np.random.default_rng(seed).standard_normal((700, 12)).cumsum(axis=0) for seed in range(3)]
    for recordings in (many, many[:1]):
        fit(recordings, k, min_frames=9).save("model")
        for features, found in zip(recordings, segment_together(recordings, k, min_frames=9), strict=True):
            assert load("model").predict(features).segments == found.segments


def test_a_drift_is_taken_out_of_new_recordings_too():
    def drifting(order, seed, slope):
        features, labels = week(order, seed)
        return features + slope * np.arange(len(labels))[:, None], labels

    features, labels = drifting([2, 0, 3, 1], 1, -0.02)
    assert np.array_equal(fit(drifting([0, 1, 2, 3], 0, 0.03)[0]).predict(features).labels, labels)


def test_a_recording_at_another_rate_is_resampled():
    def hum(rate, order):
        labels = np.repeat(order, 10 * rate)
        wave = np.sin(2 * np.pi * np.cumsum(np.where(labels, 4, 2)) / rate)
        return wave + np.random.default_rng(0).normal(0, 0.05, len(wave))

    model = fit(hum(50, [0, 1, 0]), fps=50)
    for rate in (30, 100):
        found = model.predict(hum(rate, [1, 0, 1]), fps=rate)
        assert found.ids.tolist() == [1, 0, 1] and found.bounds / rate == pytest.approx([0, 10, 20, 30], abs=0.4)


def test_a_model_remembers_its_columns_and_refuses_others():
    features, labels = steps(dims=3, noise=0.1)
    model = fit(table("a.csv", features, "xyz"))
    assert np.array_equal(model.predict(table("b.csv", features[:, ::-1], "zyx")).labels, labels)
    with pytest.raises(InputError, match="'w', 'z'"):
        model.predict(table("c.csv", features, "xyw"))
    with pytest.raises(InputError, match="fitted on 3"):
        model.predict(features[:, :2])
    with pytest.raises(UsageError, match="k cannot"):
        model.predict(features, k=2)


def test_the_command_saves_and_uses_a_model():
    write("old/a.npy", week([0, 1, 2], 0)[0]), write("old/b.npy", week([1, 2, 3], 1)[0])
    write("new.npy", week([3, 0], 2)[0])
    fitted = segkit_json("segment", "old", "--save-model", "m.segkit")
    assert [one["segments"] for one in segkit_json("segment", "old", "--model", "m.segkit")] == [
        one["segments"] for one in fitted
    ]
    assert [s["label"] for s in segkit_json("segment", "new.npy", "--model", "m.segkit")[0]["segments"]] == [3, 0]
    assert "--force" in segkit("segment", "old", "--save-model", "m.segkit", code=1).stderr
    assert "input" in segkit("segment", "new.npy", "--save-model", "new.npy", "--force", code=1).stderr
    assert "output" in segkit("segment", "new.npy", "--save-model", "x.json", "-o", "x.json", code=1).stderr


@pytest.mark.parametrize("kind", ["found", "taught"])
def test_stored_models_still_give_their_segments(kind):
    features, labels = steps((50, 40, 60, 45), [2, 0, 1, 0], dims=2, noise=0.1, seed=5)
    assert np.array_equal(load(REPO / f"tests/stored/segment-1-{kind}.model").predict(features).labels, labels)


class Payload:
    def __reduce__(self):
        return Path("ran").touch, ()


def test_a_file_that_is_no_model_is_refused_and_runs_no_code():
    fit(steps()[0]).save("model")
    with np.load("model") as archive:
        arrays = dict(archive)
    np.savez("pickled.npz", **arrays | {"model/labels": np.array([Payload()])})
    np.savez("newer.npz", **arrays | {"header": json.dumps(json.loads(arrays["header"].item()) | {"version": 99})})
    write("cut", Path("model").read_bytes()[:999])
    faults = {"pickled.npz": "cannot be read", "newer.npz": "Upgrade", "cut": "cannot be read"}
    for path, message in (faults | {REPO / "tests/stored/lav-1.model": "segkit-align"}).items():
        with pytest.raises(InputError, match=message):
            load(path)
    assert not Path("ran").exists()


@pytest.mark.parametrize(("name", "k"), [("kmeans", 3), ("twfinch", "auto"), ("steps", "auto"), ("shared-steps", 4)])
def test_segment_and_the_bench_give_the_same_segments(name, k):
    segkit("train", *folder(noise=2), "--method", "raw", "--clusterers", name, "--k", k)
    segkit("runs", "export", 1, "-o", "run.json")
    ours = segkit_json("segment", "set", "--clusterer", name, "--k", k, *["--together"] * (name == "shared-steps"))
    assert [one["segments"] for one in ours] == [one["segments"] for one in json.loads(Path("run.json").read_text())]


def test_a_clusterer_by_name_or_instance_and_its_options():
    features = steps()[0]
    assert segment(features, clusterer="equal").bounds.tolist() == [0, 50, 100, 150]
    assert segment(features, 3, clusterer=KMeans(1)).bounds.tolist() == [0, 40, 100, 150]
    with pytest.raises(UsageError, match="each recording alone"):
        segment_together([features, features], clusterer="kmeans")
    write("a.npy", features)
    assert "restarts" in segkit("segment", "a.npy", "--clusterer", "kmeans", "--set", "kmeans.tries=2", code=2).stderr
    env = plugin("trouble", TROUBLE)
    process("segment", "a.npy", "--clusterer", "trouble", "--set", "trouble.folder=site", "-o", "a.json", env=env)
    assert Path("site/calls").exists() and json.loads(Path("a.json").read_text())[0]["segments"][0]["end"] == 50
