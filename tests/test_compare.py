import csv
import io
from pathlib import Path

import numpy as np
import pytest
from helpers import QUICK, folder, segkit, segkit_json
from PIL import Image
from scipy import stats

from segkit import Bench
from segkit.experiments.comparing import compare
from segkit.experiments.scoring import stored_as
from segkit.metrics.values import Values
from segkit.reports.grid import Grid
from segkit.store.store import Store

HOSTILE = "=1+1 [bold] <img src=x onerror=alert(1)> $\\nope{ 5% a|b"


def stored(values, data="data", equal=None, **params):
    """Records a run whose recordings have those scores."""
    params = {
        "task": "segment",
        "dataset": "d",
        "clusterers": "c",
        "protocol": "tsa",
        "loss": "kl",
        "seed": 0,
        **params,
    }
    scores = dict.fromkeys(("mof", "iou", "f1"), Values(np.array(values, float), np.ones(len(values))))
    baseline = {"equal": dict.fromkeys(scores, Values(np.array(equal, float), np.ones(len(values))))} if equal else {}
    with Store(create=True) as store:
        run = store.start(params, data, {f"v{i}": "ab"[i % 2] for i in range(len(values))}, {}, None, False)
        store.finish(run, "complete", stored_as(params["protocol"]), {"c": scores} | baseline)


def test_only_seeds_are_averaged_and_a_repeat_counts_once():
    stored([10, 10], window=5), stored([10, 10], window=5), stored([20, 20], window=5, seed=1)
    (
        stored([30, 30], window=5, loss="other"),
        stored([40, 40], window=5, protocol="cte"),
        stored([50, 50], "new", window=5),
    )
    rows = segkit_json("compare", "--by", "window")
    assert sorted((row["mof"], row["runs"]) for row in rows) == [(15, 2), (30, 1), (40, 1), (50, 1)]
    assert next(row["mof_std"] for row in rows if row["runs"] == 2) == pytest.approx(np.std([10, 20], ddof=1))
    assert {row["mof"] for row in rows if row["best"]} == {30, 40, 50}
    assert {"protocol", "data", "loss"} <= set(segkit("compare", "--by", "window").stdout.splitlines()[0].split())


def test_the_interval_is_a_paired_bootstrap():
    rng = np.random.default_rng(0)
    best = rng.uniform(30, 90, 200)
    other = best - rng.normal(1, 2, 200)
    stored(best, window=1), stored(other, window=2)
    with Store() as store:
        first, second = compare(store, ["window"], per_activity=True).rows
    peer = stats.bootstrap((other - best,), np.mean, method="percentile", random_state=0).confidence_interval
    assert first.best and second.gap == pytest.approx((np.mean(other - best), peer.low, peer.high), abs=0.04)
    assert first.activities == pytest.approx({"a": best[::2].mean(), "b": best[1::2].mean()})


def test_the_interval_covers_the_seeds_too():
    noise = np.random.default_rng(0).normal(0, 1, (3, 50))
    stored(60 + noise[0], window=1), stored(53.5 + noise[1], window=2), stored(62.5 + noise[2], window=2, seed=1)
    row = segkit_json("compare", "--by", "window")[1]
    assert row["gap_low"] < -6 and row["gap_high"] > 2 and (row["seeds"], row["recordings"]) == (2, 50)
    assert "50 recordings and 1 to 2 seeds" in segkit("compare").stdout


def test_a_best_row_below_a_baseline_says_so():
    stored([40, 40], equal=[50, 60])
    assert segkit_json("compare")[0]["beaten_by"] == "equal"
    assert "best, but below equal split" in segkit("compare").stdout


def test_the_papers_table():
    for dataset, method, value in [("a_1", "tsa", 70), ("a_1", "raw", 60), ("b", "tsa", 30), ("b", "raw", 40)]:
        stored([value] * 2, dataset, equal=[50, 50], dataset=dataset, method=method, lr=len(dataset))
    assert segkit("table", "--metrics", "mof", "--format", "markdown").stdout.splitlines()[:5] == [
        "| method | a_1 MoF | b MoF |",
        "| --- | ---: | ---: |",
        "| equal split | 50.0 | **50.0** |",
        "| tsa + c | **70.0** | 30.0 |",
        "| c | 60.0 | 40.0 |",
    ]
    latex = Bench().table()
    assert r"\multicolumn{3}{c}{a\_1} & \multicolumn{3}{c}{b}" in latex and r"\textbf{70.0}" in latex


def test_where_filters_and_unknown_keys_list_the_valid_ones():
    stored([1, 1], bandwidth=1.0), stored([2, 2], bandwidth=0.1)
    assert [row["mof"] for row in segkit_json("compare", "--where", "bandwidth=1e-1")] == [2]
    assert "bandwidth" in segkit("compare", "--by", "bandwith", code=2).stderr
    assert "0.1" in segkit("compare", "--where", "bandwidth=3", code=2).stderr


def test_the_equal_split_is_a_row_and_runs_can_be_scored_under_another_protocol():
    data = folder(noise=3)
    segkit("train", *data, *QUICK)
    assert [row["clusterer"] for row in segkit_json("compare")] == ["twfinch", "equal"]
    direct = segkit_json("train", *data, *QUICK, "--protocol", "cte", "--db", "other.db")["scores"]["twfinch"]
    rescored = segkit_json("compare", "--protocol", "cte")[0]
    assert {metric: rescored[metric] for metric in direct} == direct
    assert len(segkit_json("runs", "list")) == 1


def test_users_text_stays_text_in_every_form():
    stored([1, 2], note=HOSTILE)
    form = {
        name: segkit("compare", "--by", "note", "--format", name).stdout
        for name in ("table", "csv", "markdown", "latex")
    }
    assert HOSTILE in form["table"]
    assert next(csv.DictReader(io.StringIO(form["csv"])))["note"] == "'" + HOSTILE
    assert r"\<img" in form["markdown"] and r"a\|b" in form["markdown"]
    assert r"\$\textbackslash{}nope\{ 5\%" in form["latex"] and r"\textbf{1.5}" in form["latex"]
    assert Grid(["x"], [[-1.5], ["-1"]]).csv() == "x\n-1.5\n-1\n"


def test_pictures_are_drawn_and_not_overwritten():
    segkit("sweep", *folder(names=["a", "$\\b$"]), "--vary", "window=5,auto", "--clusterers", "kmeans,twfinch")
    segkit("plot", 1), segkit("compare", "--by", "window", "--plot", "window.png")
    for name in ("run-1.png", "window.png"):
        assert (0, 114, 178, 255) in {colour for _, colour in Image.open(name).getcolors(10**6)}
    assert "--force" in segkit("plot", 1, code=1).stderr
    Path("set").rename("gone")
    assert "no similarity matrices" in segkit("plot", 1, "-o", "run.pdf").stderr
