import pickle
from itertools import permutations, product
from pathlib import Path

import numpy as np
import pytest
import torch
from helpers import folder, real, segkit, segkit_json, steps, write
from scipy.spatial.distance import cdist
from scipy.special import softmax
from scipy.stats import kendalltau
from sklearn.linear_model import LinearRegression
from sklearn.metrics import r2_score

from segkit import align
from segkit.align.lav import LAV, TCC
from segkit.align.tempo import Tempo
from segkit.align.tempo.progress import STAGES, monotonic
from segkit.core.errors import InputError
from segkit.metrics.alignment import Clip, alignment_scores
from segkit.metrics.values import Values

STORED = Path(__file__).parent / "stored"
BRIEF = ("--set", "tempo.rounds=1", "--set", "tempo.updates=40")


def performance(seed):
    """One action at an uneven pace, with a body of its own; and its three phases."""
    rng = np.random.default_rng(seed)
    pace = np.repeat(rng.uniform(0.4, 2.5, 5), rng.integers(8, 14))
    along = np.cumsum(pace) / pace.sum()
    features = np.sin(along[:, None] * [2, 3, 5, 7, 9, 11] + np.arange(6)) + rng.normal(0, 2, 6)
    return features + rng.normal(0, 0.03, features.shape), np.searchsorted([0.3, 0.7], along)


def action_set(labelled=True, split=False):
    for i in range(9):
        features, phases = performance(i)
        write(f"set/features/{('val/' if i > 5 else 'train/') * split}clip{i}.npy", features)
        if labelled:
            write(f"set/groundTruth/clip{i}", np.array(["wind up", "strike", "recover"])[phases])
    return "--dataset", "folder", "--root", "set"


def scored(train, val, stride=1):
    return {name: Values.of(shares).mean for name, shares in alignment_scores(train, val, val, stride).items()}


def test_scores_equal_the_plain_definitions():
    clips = [Clip(*performance(seed)) for seed in range(8)]
    train, val = clips[:4], clips[4:]
    scores, thinned = scored(train, val, 2), [Clip(c.embedding[::2], c.phases[::2]) for c in val]
    matches = [cdist(a.embedding, b.embedding).argmin(1) for a, b in permutations(thinned, 2)]
    assert scores["tau"] == pytest.approx(np.nanmean([kendalltau(range(len(m)), m).statistic for m in matches]))

    precisions = []
    for clip in thinned:
        rows, phases = (
            np.concatenate([getattr(c, part) for c in thinned if c is not clip]) for part in ("embedding", "phases")
        )
        precisions.append(np.mean(phases[cdist(clip.embedding, rows).argsort(1)[:, :10]] == clip.phases[:, None]))
    assert scores["ap10"] == pytest.approx(100 * np.mean(precisions))

    def regression(clips):
        since = [
            (np.arange(len(c.phases))[:, None] - [np.flatnonzero(c.phases == k)[-1] for k in (0, 1)]) / len(c.phases)
            for c in clips
        ]
        return np.concatenate([c.embedding for c in clips]), np.concatenate(since)

    rows, targets = regression(val)
    assert scores["progress"] == pytest.approx(
        r2_score(targets, LinearRegression().fit(*regression(train)).predict(rows))
    )


def test_embeddings_that_share_nothing_score_at_chance():
    rng = np.random.default_rng(0)
    walks = [rng.standard_normal((50, 32)).cumsum(0) + 30 * rng.standard_normal(32) for _ in range(50)]
    clips = [Clip(walk, np.arange(50) // 10) for walk in walks]
    with pytest.warns(UserWarning, match="tau leaves out"):
        scores = scored(clips[:25], clips[25:])
    assert abs(scores["phase_accuracy"] - 20) < 6 and abs(scores["ap5"] - 20) < 6
    assert abs(scores["tau"]) < 0.15 and scores["progress"] < 0.1


def test_a_collapsed_embedding_scores_no_tau():
    clips = [Clip(np.ones((9, 2)), np.arange(9) // 3)] * 4
    with pytest.warns(UserWarning, match="tau leaves out"):
        assert scored(clips[:2], clips[2:])["tau"] == 0


@pytest.mark.parametrize("regulariser", ["contrastive-idm-released", "contrastive-idm-paper", "idm"])
def test_lav_loss_equals_the_formula(regulariser):
    rng = np.random.default_rng(0)
    embedded = torch.nn.functional.normalize(torch.tensor(rng.standard_normal((2, 1, 6, 4))), dim=-1)
    frames, total = np.sort(rng.choice(30, (2, 1, 6)), axis=-1), 0
    for side, i, j in product(range(2), range(6), range(6)):
        s, gap = (embedded[side, 0, i] - embedded[side, 0, j]).square().sum(), frames[side, 0, i] - frames[side, 0, j]
        w = 1 + (i - j) ** 2
        total += {
            "idm": -w * s,
            "contrastive-idm-paper": w * max(0, 2 - s) if abs(i - j) > 2 else s / w,
            "contrastive-idm-released": (1 + (gap / 30) ** 2) * max(0, 2 - s) if abs(gap) > 2 else s,
        }[regulariser]
    found = LAV(regulariser=regulariser, sigma=2).loss(embedded, torch.tensor(frames), torch.full((2, 1, 1), 30))
    assert found.item() == pytest.approx((align.soft_dtw(*embedded[:, 0]) + 0.5 * total).item() / 6)


def test_tcc_loss_equals_the_formula():
    embedded, times, terms = 5 * np.random.default_rng(0).standard_normal((2, 5, 128)) / 8, np.arange(5) / 5, []
    for (x, y), i in product(permutations(embedded), range(5)):
        beta = softmax(-np.square(softmax(-np.square(x[i] - y).sum(1) / 12.8) @ y - x).sum(1) / 12.8)
        variance = beta @ (times - beta @ times) ** 2
        terms.append((times[i] - beta @ times) ** 2 / variance + 0.001 * np.log(variance))
    found = TCC().loss(torch.tensor(embedded[:, None]), torch.arange(5).expand(2, 1, 5), torch.full((2, 1, 1), 5))
    assert found.item() == pytest.approx(np.mean(terms), rel=1e-4)


def test_monotonic_progress_equals_enumeration():
    guesses = np.log(np.random.default_rng(0).dirichlet(np.ones(48), 3))
    paths = np.array([path for path in product(range(48), repeat=3) if path[0] <= path[1] <= path[2]])
    logs = 0.5 * guesses[range(3), paths].sum(1) + (paths[:, 2] - paths[:, 0]) * np.log(16 / 17)
    weights = softmax(logs - (STAGES[paths[:, 0]] + 1 - STAGES[paths[:, 2]]) / 0.1)
    np.testing.assert_allclose(monotonic(guesses, 0.1), weights @ STAGES[paths], atol=1e-8)


@pytest.mark.parametrize("method", [Tempo(2, 60), LAV(updates=60), TCC(updates=60)], ids=["tempo", "lav", "tcc"])
def test_models_learn_repeatably_and_survive_saving(method):
    many, unseen = [performance(seed)[0] for seed in range(8)], performance(9)[0]
    model = align.fit(many, 1, method)
    model.save("model")
    assert model.embed(unseen).shape == (len(unseen), 128)
    assert np.mean(model.losses[-2:]) < model.losses[0]
    assert np.array_equal(align.load("model").embed(unseen), align.fit(many, 1, method).embed(unseen))
    with pytest.raises(InputError, match="6 dimensions"):
        model.embed(unseen[:, :2])


@pytest.mark.parametrize(
    "many", [[np.ones((1, 3))], [np.zeros((20, 3))] * 2, [np.arange(9.0), np.arange(2.0)]], ids=len
)
def test_degenerate_training_sets_give_finite_embeddings(many):
    assert np.isfinite(align.fit(many, method=Tempo(1, 2)).embed(many[0])).all()


def test_collapse_is_reported():
    with pytest.warns(UserWarning, match="collapsed"):
        align.fit([performance(seed)[0] for seed in range(4)], method=LAV(alpha=0, updates=60))


@pytest.mark.parametrize("name", ["lav-1", "tempo-1"])
def test_a_model_file_of_version_1_still_opens(name):
    model = align.load(STORED / f"{name}.model")
    features = performance(0)[0][:, : model.dims]
    np.testing.assert_allclose(model.embed(features)[::10], np.load(STORED / f"{name}.embedding.npy"), atol=1e-4)
    assert align.pair(features, features, model=model).mapping.tolist() == list(range(len(features)))


def test_a_pickle_is_never_run():
    class Trap:
        def __reduce__(self):
            return Path.touch, (Path("sprung").absolute(),)

    write("plain.model", pickle.dumps(Trap()))
    np.savez("wrapped.npz", header=np.array(Trap(), dtype=object))
    write("set/npyrecords/pouring_train.npy", np.array({"clip": Trap()}, dtype=object))
    for name in ("plain.model", "wrapped.npz"):
        with pytest.raises(InputError, match=name):
            align.load(name)
    assert "never runs code" in segkit("align", "train", "--dataset", "pouring", "--root", "set", code=1).stderr
    assert not Path("sprung").exists()


def test_train_then_transfer_beats_the_raw_features():
    found = segkit_json("align", "train", *action_set(split=True), *BRIEF, "-o", "model")
    assert found["scores"]["model"]["phase_accuracy"] > max(
        found["scores"][name]["phase_accuracy"] for name in ("clock", "raw")
    )
    assert found["scores"]["clock"]["tau"] > 0.98
    clips = ("set/features/train/clip0.npy", "set/features/val", "--labels", "set/groundTruth/clip0")
    segkit("align", "transfer", *clips, "--model", "model", "-o", "carried")
    assert segkit_json("score", "carried", "set/groundTruth", "--only-predicted")["mof"] > 90


def test_training_needs_no_labels():
    found = segkit_json("align", "train", *action_set(labelled=False), *BRIEF, "-o", "model")
    assert (found["status"], found["scores"], align.load("model").dims) == ("complete", {}, 6)


def test_sweep_and_compare_by_gamma():
    segkit(
        "sweep", "--task", "align", *action_set(), "--method", "lav", "--set", "lav.updates=20", "--vary", "gamma=0.1,1"
    )
    rows = segkit_json("compare", "--by", "gamma", "--per-activity")
    assert {(row["gamma"], row["clusterer"]) for row in rows} == set(product([0.1, 1], ["model", "clock", "raw"]))
    assert "cannot be aligned" in segkit("align", "train", *action_set(), "--method", "tsa", code=2).stderr


def test_pair_and_average():
    features = performance(0)[0]
    write("a.npy", features), write("b.npy", np.repeat(features, 3, axis=0)), write("part.npy", features[10:30])
    found = segkit_json("align", "pair", "a.npy", "b.npy", "-o", "pair.csv", "--plot", "pair.png")
    assert (found["cost"], found["mapping"]) == (0, list(range(1, 3 * len(features), 3)))
    assert Path("pair.csv").read_text().startswith("a_frame,b_frame\n0,1\n") and Path("pair.png").stat().st_size
    assert segkit_json("align", "pair", "part.npy", "a.npy", "--subsequence")["mapping"] == list(range(10, 30))
    assert segkit_json("align", "pair", "a.npy", "part.npy", "--subsequence")["mapping"][9:13] == [0, 0, 1, 2]
    segkit("align", "average", "a.npy", "b.npy", "-o", "mean.csv", "--gamma", 0.01)
    assert align.dtw(np.loadtxt("mean.csv", delimiter=","), features).cost < 0.5


def test_default_model_on_a_real_action():
    found = segkit_json("align", "train", "--dataset", "penn", "--root", real("penn"), "--activity", "golf_swing")
    model, clock = found["scores"]["model"], found["scores"]["clock"]
    assert model["phase_accuracy"] > 94 and model["tau"] > 0.96
    assert model["retimed_accuracy"] > clock["retimed_accuracy"] + 10


def table(path, features, names, order=slice(None)):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    np.savetxt(path, features[:, order], delimiter=",", header=",".join(np.array(list(names))[order]), comments="")


def test_columns_are_matched_by_name():
    shuffled = [3, 0, 5, 1, 2, 4]
    for seed in range(4):
        features, phases = performance(seed)
        for root, order in (("tidy", slice(None)), ("mixed", shuffled if seed else slice(None))):
            table(f"{root}/features/{seed}.csv", features, "ABCDEF" if seed else "abcdef", order)
            write(f"{root}/groundTruth/{seed}", phases)

    def results(root):
        first, second = f"{root}/features/0.csv", f"{root}/features/1.csv"
        trained = segkit_json("align", "train", "--dataset", "folder", "--root", root, *BRIEF, "-o", f"{root}.model")
        segkit("align", "average", first, second, "-o", f"{root}.csv")
        return [
            trained["scores"],
            Path(f"{root}.csv").read_text(),
            segkit_json("segment", root, "--together"),
            segkit_json("align", "pair", first, second),
            segkit_json("align", "pair", second, f"{root}/features/2.csv", "--model", f"{root}.model"),
        ]

    assert results("mixed") == results("tidy")
    assert Path("mixed.csv").read_text().startswith("a,b,c,d,e,f\n")
    table("other.csv", features, "bcdefg"), table("renamed.csv", features, "uvwxyz")
    assert "'a', 'g'" in segkit("align", "pair", "tidy/features/0.csv", "other.csv", code=1).stderr
    assert "by position" in segkit("align", "pair", "tidy/features/0.csv", "renamed.csv", code=1).stderr
    segkit("align", "pair", "tidy/features/0.csv", "renamed.csv", "--columns", "1,2,3,4,5,6")


@pytest.mark.parametrize("trained", [False, True])
def test_neither_units_nor_a_loud_channel_decide_the_alignment(trained):
    rng = np.random.default_rng(0)
    for seed in range(6):
        features, phases = performance(seed)
        loud = np.column_stack([features * [1e-3, 1, 1, 1e-2, 50, 1], rng.normal(1e5, 1e3, len(phases))])
        write(f"clean/features/{seed}.npy", features), write(f"loud/features/{seed}.npy", loud)
        write(f"truth/{seed}", phases)

    def carried(root):
        if trained:
            segkit("align", "train", "--dataset", "folder", "--root", root, *BRIEF, "-o", f"{root}.model")
        model = ("--model", f"{root}.model") * trained
        segkit("align", "transfer", f"{root}/features/0.npy", root, "--labels", "truth/0", *model, "-o", f"{root}.csv")
        return segkit_json("score", f"{root}.csv", "truth", "--protocol", "mstcn")["mof"]

    assert carried("loud") > carried("clean") - 3 > 80


@pytest.mark.parametrize(("lengths", "offset"), [((30, 50, 40), 5), ((200, 8, 8), 0), ((200, 8, 8), 5)])
def test_an_offset_is_removed_and_another_use_of_time_is_not_taken_for_one(lengths, offset):
    (first, labels), (second, _) = steps((30, 40, 60), noise=0.1), steps(lengths, noise=0.1, seed=1)
    write("a.npy", first), write("a.txt", labels), write("b.npy", second + offset * first[0])
    assert [end for _, end in ends()] == np.cumsum(lengths).tolist()


def ends(*options):
    (found,) = segkit_json("align", "transfer", "a.npy", "b.npy", "--labels", "a.txt", *options)
    return [(segment["label"], segment["end"]) for segment in found["segments"]]


def test_other_units_and_many_loud_channels_are_survived():
    rng = np.random.default_rng(0)
    (first, labels), (second, _) = steps((30, 40, 60), noise=0.1), steps((60, 20, 50), noise=0.1, seed=1)
    write("a.txt", labels)
    for name, features in (("a.npy", first), ("b.npy", 1000 * second)):
        write(name, np.column_stack([features, features.std() * rng.normal(0, 50, (130, 10))]))
    assert ends() == [("0", 60), ("1", 80), ("2", 130)]


def test_a_reference_is_found_within_a_warmer_room_and_the_rest_is_background():
    (first, labels), (second, _) = (
        steps((30, 40, 20), noise=0.1),
        steps((50, 60, 20, 50, 40), [3, 0, 1, 2, 4], noise=0.1),
    )
    write("a.txt", labels)
    write("a.npy", np.column_stack([first, np.linspace(21.5, 21.51, 90)]))
    write("b.npy", np.column_stack([second, np.linspace(21, 21.3, 220)]))
    assert ends("--subsequence") == [("background", 50), ("0", 110), ("1", 130), ("2", 180), ("background", 220)]


@pytest.mark.parametrize("target", ["set/features/a.npy", "set/groundTruth/b", "experiments.db"])
def test_a_model_is_never_written_over_a_recording_or_the_store(target):
    data = folder()
    segkit("train", *data, "--method", "raw", "--clusterers", "equal")
    before = Path(target).read_bytes()
    assert "input" in segkit("align", "train", *data, "-o", target, "--force", code=1).stderr
    assert Path(target).read_bytes() == before
