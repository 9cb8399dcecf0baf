import numpy as np
import pytest
from helpers import folder, real, segkit_json, steps
from scipy.signal import lfilter
from sklearn.metrics import adjusted_rand_score

import segkit
from segkit.core.errors import InputError, UsageError
from segkit.core.notes import collect_notes


def noise(*shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape)


def assert_segments(found, bounds, ids, within=0):
    assert found.ids.tolist() == ids
    assert np.abs(found.bounds - bounds).max() <= within


def procedure(seed=0):
    """Six steps that wander as real ones do, so that none is a clean plateau."""
    features, labels = steps((90, 150, 60, 120, 200, 100), dims=24, noise=0.2, seed=seed)
    return features + 0.3 * lfilter([1], [1, -0.9], noise(*features.shape, seed=seed), axis=0), labels


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("given", [True, False])
def test_returning_actions_are_found_with_and_without_k(seed, given):
    rng = np.random.default_rng(seed)
    order = [[0, 1, 0], [0, 1, 2, 3], [0, 1, 2, 1, 3, 0, 4], [0, 1] * 6][seed % 4]
    features, labels = steps(rng.integers(25, 300, len(order)), order, dims=rng.integers(6, 40), noise=0.5, seed=seed)
    found = segkit.segment(features, len(set(order)) if given else None)
    assert found.ids.tolist() == order
    assert adjusted_rand_score(found.labels, labels) > 0.98


@pytest.mark.parametrize("k", [None, 2])
@pytest.mark.parametrize("dims", [1, 6, 40])
def test_shaking_is_another_action_than_standing(dims, k):
    features = noise(1000, dims)
    features[300:800, : 1 + dims // 4] *= 4
    assert_segments(segkit.segment(features, k), [0, 300, 800, 1000], [0, 1, 0], within=6)


@pytest.mark.parametrize("k", [None, 2])
def test_a_change_of_rhythm_alone_is_seen(k):
    labels = np.repeat([0, 1, 0, 1, 0], [500, 200, 600, 200, 500])
    wave = np.sin(np.cumsum(np.where(labels, 0.45, 0.15))) + 0.1 * noise(2000)
    assert_segments(segkit.segment(wave, k), [0, 500, 700, 1300, 1500, 2000], [0, 1, 0, 1, 0], within=20)


def test_a_change_of_shape_alone_is_seen():
    """A sawtooth and its reverse have the same level, and the same energy at every frequency."""
    teeth = np.tile(np.linspace(-1, 1, 20), 40)
    wave = np.concatenate([teeth, teeth[::-1], teeth]) + 0.05 * noise(2400)
    assert_segments(segkit.segment(wave), [0, 800, 1600, 2400], [0, 1, 0], within=20)


@pytest.mark.parametrize("k", [None, 2])
def test_a_wild_sample_is_no_action(k):
    values = np.repeat([0.0, 3.0], [130, 270]) + noise(400)
    values[[30, 200, 333]] = 500, -800, 900
    assert_segments(segkit.segment(values, k), [0, 130, 400], [0, 1], within=1)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("dims", [1, 30])
def test_a_steady_drift_is_no_action(dims, seed):
    ramp = np.arange(600)[:, None] / 50 * np.sign(noise(dims, seed=seed))
    assert segkit.segment(ramp).k == segkit.segment(ramp + noise(600, dims, seed=seed)).k == 1
    dropped = ramp + noise(600, dims, seed=seed) - 6 * (np.arange(600) >= 380)[:, None]
    assert_segments(segkit.segment(dropped), [0, 380, 600], [0, 1])


def test_many_steps_upwards_are_no_drift():
    labels = np.repeat(range(60), np.random.default_rng(0).integers(40, 80, 60))
    assert np.array_equal(segkit.segment(labels + 0.05 * noise(len(labels))).labels, labels)


@pytest.mark.parametrize("k", [None, 2])
def test_a_square_wave_of_sixty_plateaus(k):
    labels = np.arange(6000) // 100 % 2
    assert np.array_equal(segkit.segment(5 * labels + 0.1 * noise(6000), k).labels, labels)


@pytest.mark.parametrize("count", [2, 7, 26, 45, 300, 2000])
@pytest.mark.parametrize(("dims", "k"), [(1, 2), (3, 3), (16, 5)])
def test_any_number_of_clean_segments(count, dims, k):
    rng = np.random.default_rng(count)
    labels = np.repeat(np.cumsum(rng.integers(1, k, count)) % k, rng.integers(20, 100, count))
    centres = noise(k, dims) if dims > 3 else np.arange(k)[:, None]
    found = segkit.segment(centres[labels] + 0.1 * noise(len(labels), dims))
    assert adjusted_rand_score(found.labels, labels) == 1


@pytest.mark.parametrize("lengths", [(6000, 15, 5000, 7000), (3333, 10, 5000, 7, 1500, 3000, 15, 5135)])
def test_very_short_steps_in_a_long_recording(lengths):
    features, labels = steps(lengths, dims=30, noise=0.2)
    assert np.array_equal(segkit.segment(features).labels, labels)


@pytest.mark.parametrize("k", [None, 6])
def test_a_procedure_that_is_repeated_at_varied_pace_keeps_its_steps(k):
    features, labels = procedure()
    lengths = np.random.default_rng(0).integers(540, 960, 12)
    shown = np.concatenate([np.linspace(0, len(labels) - 1, length).round().astype(int) for length in lengths])
    once, often = segkit.segment(features, k), segkit.segment(features[shown], k)
    assert adjusted_rand_score(often.labels, labels[shown]) > adjusted_rand_score(once.labels, labels) - 0.1 > 0.7


def test_a_typical_length_sets_the_time_scale():
    """Two halves, in each of which two actions take turns: which of those counts is for the user to say."""
    turns = np.arange(8000) // 50 % 2
    features = np.column_stack([turns, 10 * (np.arange(8000) >= 4000)]) + 0.25 * noise(8000, 2)
    assert len(segkit.segment(features).ids) == 2
    for typical in ({"typical_frames": 50}, {"typical_seconds": 2, "fps": 25}):
        assert len(segkit.segment(features, **typical).ids) == pytest.approx(160, abs=2)


@pytest.mark.parametrize("dims", [3, 24, 200])
def test_the_order_of_the_channels_does_not_matter(dims):
    features = lfilter([1], [1, -0.98], noise(900, dims), axis=0) * np.repeat([1, 2, 1], 300)[:, None]
    shuffled = features[:, np.random.default_rng(1).permutation(dims)]
    for k in (None, 5):
        assert np.array_equal(segkit.segment(shuffled, k).labels, segkit.segment(features, k).labels)


@pytest.mark.parametrize("seed", range(3))
def test_twice_the_frame_rate_gives_nearly_the_same(seed):
    features = procedure(seed)[0]
    doubled = segkit.segment(features.repeat(2, axis=0)).labels[::2]
    assert adjusted_rand_score(doubled, segkit.segment(features).labels) > 0.9


def test_more_detail_gives_more_actions_and_segments():
    found = [segkit.segment(procedure()[0], detail=detail) for detail in (0.5, 1, 2, 4)]
    assert (np.diff([(one.k, len(one.ids)) for one in found], axis=0) > 0).all()


def test_white_noise_is_nearly_always_left_whole():
    shapes = [(frames, dims) for frames in (25, 90, 250, 1500) for dims in (1, 4, 30)]
    assert sum(segkit.segment(noise(*shape, seed=seed)).k > 1 for shape in shapes for seed in range(5)) <= 2


@pytest.mark.parametrize("period", [8, 50, 300])
def test_a_steady_rhythm_is_one_action(period):
    waves = np.sin(2 * np.pi * np.arange(6000)[:, None] / period + [0, 1, 2]) + 0.1 * noise(6000, 3)
    assert segkit.segment(waves).k == 1


@pytest.mark.parametrize("frames", [*range(1, 12), 17, 33, 321, 322, 479, 641])
def test_any_length_and_any_request_give_a_valid_segmentation(frames):
    for options in ({}, {"k": 3}, {"k": 40}, {"detail": 3}, {"k": 2, "min_frames": 4}, {"typical_frames": 2}):
        with np.errstate(all="raise", under="ignore"), collect_notes():
            found = segkit.segment(noise(frames, 2).cumsum(axis=0), **options)
        assert found.frames == frames and np.diff(found.bounds).min() >= min(frames, options.get("min_frames", 1))
        assert (np.diff(found.ids) != 0).all() and found.k <= options.get("k", frames)


def test_boundaries_are_exact_in_a_long_recording_with_many_segments():
    features, labels = steps(np.random.default_rng(0).integers(200, 900, 110), dims=16, noise=0.3)
    assert np.array_equal(segkit.segment(features).labels, labels)


@pytest.mark.parametrize("drift", [0, 1])
def test_hard_cuts_in_a_few_of_many_channels_are_exact(drift):
    for seed in range(30):
        rng = np.random.default_rng(seed)
        labels = np.repeat(range(3), rng.integers(15, 40, 3))
        features = rng.standard_normal((len(labels), 300))
        features[:, :9] += 30 * np.tile(np.eye(3), 3)[labels]
        features[:, -1] += drift * np.arange(len(labels))
        assert np.array_equal(segkit.segment(features, 3).labels, labels), seed


@pytest.mark.parametrize(
    "features",
    [np.ones((1, 5)), np.ones((2, 1)), np.full((300, 4), 0.1), np.zeros((300, 4), np.float32)]
    + [np.random.default_rng(0).standard_normal(shape) for shape in [(500,), (30, 3), (800, 64), (200, 3000)]],
    ids=np.shape,
)
def test_no_change_gives_one_segment(features):
    with np.errstate(all="raise", under="ignore"):
        assert segkit.segment(features).bounds.tolist() == [0, len(features)]


@pytest.mark.parametrize("dims", [1, 3000])
def test_one_channel_and_thousands(dims):
    labels = np.repeat([0, 1, 2], [70, 120, 60])
    features = labels[:, None] + np.random.default_rng(0).normal(0, 0.1 if dims == 1 else 1, (250, dims))
    assert np.array_equal(segkit.segment(features).labels, labels)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_units_of_channels_do_not_matter(dtype):
    features = steps(noise=1.0)[0]
    rescaled = ((features + 3) * np.logspace(-25, 25, 8)).astype(dtype)
    assert np.array_equal(segkit.segment(rescaled).labels, segkit.segment(features).labels)


def test_detail_minimum_duration_and_confidence():
    features = steps((100, 8, 100, 100))[0]
    assert [segkit.segment(features, detail=detail).k for detail in (0.5, 1, 2)] == [2, 4, 8]
    assert np.diff(segkit.segment(features, min_seconds=2, fps=10).bounds).min() >= 20
    assert segkit.segment(features, min_frames=500).bounds.tolist() == [0, 308]
    found = segkit.segment(features, 6)
    true = np.isin(found.bounds[1:-1], [100, 108, 208])
    assert found.confidence[true].min() > 0.7 > 0.5 > found.confidence[~true].max()


def test_more_actions_than_frames_is_noted():
    with pytest.warns(UserWarning, match="only 3 of the 5"):
        assert segkit.segment(np.eye(3), 5).labels.tolist() == [0, 1, 2]


@pytest.mark.parametrize("k", [4, None])
@pytest.mark.parametrize(
    "orders",
    [[[0, 1, 2, 3]] * 3, [[0, 1, 2, 3], [0, 2, 3], [2, 1, 0, 3], [0, 1, 2, 1, 3]], [[0, 1], [1, 2], [2, 3], [3, 0]]],
    ids=["same", "missing, reordered, repeated", "pairs"],
)
def test_a_label_means_the_same_in_all_recordings(orders, k):
    rng = np.random.default_rng(0)
    made = [steps([*rng.integers(40, 120, len(o)), 0], [*o, 3], dims=12, seed=i) for i, o in enumerate(orders)]
    found = segkit.segment_together([features for features, _ in made], k)
    assert adjusted_rand_score(np.concatenate([f.labels for f in found]), np.concatenate([y for _, y in made])) > 0.98


def test_each_recordings_scene_is_set_aside():
    orders = [[0, 1, 2, 3], [2, 0, 3, 1], [3, 2, 1, 0], [1, 3, 0, 2]]
    made = [steps((60, 80, 70, 90), order, dims=20, seed=i) for i, order in enumerate(orders)]
    found = segkit.segment_together([features + 3 * noise(20, seed=i) for i, (features, _) in enumerate(made)], 4)
    assert adjusted_rand_score(np.concatenate([f.labels for f in found]), np.concatenate([y for _, y in made])) > 0.98


def test_steps_that_look_different_each_time_are_matched_by_their_order():
    labels = np.repeat(range(5), 70)
    looks = [noise(5, 60, seed=99) + 2.5 * noise(5, 60, seed=i) for i in range(8)]
    found = segkit.segment_together([one[labels] + noise(350, 60, seed=i) for i, one in enumerate(looks)], 5)
    assert all(np.array_equal(one.labels, labels) for one in found)


@pytest.mark.parametrize("k", [3, None])
def test_together_copes_with_degenerate_recordings(k):
    for many in ([np.ones((1, 2)), np.ones((1, 2))], [np.zeros((50, 8)), steps()[0], np.ones((1, 8))]):
        assert [found.frames for found in segkit.segment_together(many, k)] == list(map(len, many))


def test_bad_input_is_named():
    for call, error, message in [
        (lambda: segkit.segment([[np.nan], [np.nan]]), InputError, "missing"),
        (lambda: segkit.segment(np.empty((0, 3))), InputError, "non-empty"),
        (lambda: segkit.segment(np.eye(3), 0), UsageError, "k must"),
        (lambda: segkit.segment(np.eye(3), min_seconds=1), InputError, "--fps"),
        (lambda: segkit.segment_together([np.eye(3), np.eye(4)]), InputError, "same features"),
        (lambda: segkit.segment(np.eye(3), typical_frames=0), UsageError, "typical"),
        (lambda: segkit.segment_together([]), InputError, "no recordings"),
    ]:
        with pytest.raises(error, match=message):
            call()


def test_train_estimates_k_without_labels_and_stores_segments():
    found = segkit_json("train", *folder(labelled=False, noise=0.3), "--method", "raw", "--clusterers", "steps,kmeans")
    assert (found["status"], found["params"]["k"], found["scores"]) == ("complete", "auto", {})
    first = segkit_json("runs", "show", 1)["recordings"][0]["clusterers"]
    assert [(first[name]["k_asked"], first[name]["k_found"]) for name in ("steps", "kmeans")] == [(None, 3), (3, 3)]


@pytest.mark.parametrize(("clusterer", "protocol", "least"), [("steps", "tsa", 84), ("shared-steps", "asot", 84)])
def test_real_data(clusterer, protocol, least):
    options = ("--root", real("weizmann"), "--method", "raw", "--clusterers", clusterer, "--protocol", protocol)
    assert segkit_json("train", "--dataset", "folder", *options)["scores"][clusterer]["mof"] > least


@pytest.mark.parametrize(("name", "least"), [("usc-had", 85), ("mocap6", 85)])
def test_real_sensors(name, least):
    options = ("--root", real(name), "--method", "raw", "--clusterers", "steps")
    assert segkit_json("train", "--dataset", "folder", *options)["scores"]["steps"]["mof"] > least
