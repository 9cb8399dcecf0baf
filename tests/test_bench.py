"""The bench from Python, other tools' runs, scores for each recording, and stores that cannot be written."""

import json
import os
import sqlite3
from pathlib import Path

import numpy as np
import pytest
from helpers import QUICK, folder, plugin, process, segkit_json, steps, write
from helpers import segkit as command

import segkit
from segkit.core.errors import SegkitError
from segkit.experiments.per_recording import timelines
from segkit.store.store import Store

pytestmark = pytest.mark.filterwarnings("ignore::segkit.core.notes.SegkitWarning")
DATA = {"dataset": "folder", "root": "set"}
RAW = {**DATA, "method": "raw", "clusterers": "kmeans,twfinch"}


def test_data_frames_have_the_columns_of_the_json():
    folder(noise=3)
    bench = segkit.Bench()
    bench.sweep(RAW, {"k": [2, 3]})
    table, printed = bench.compare(by="k", where={"clusterer": "kmeans"}), segkit_json("compare", "--by", "k")
    assert list(table.columns) == list(printed[0]) and table.mof[0] == printed[0]["mof"]
    assert bench.runs()[["run", "k", "status"]].values.tolist() == [[1, 2, "complete"], [2, 3, "complete"]]

    each = bench.per_recording(2)
    assert each.to_dict("records") == segkit_json("runs", "show", 2, "--per-recording")
    bench.export(2, "out", "txt")
    for row in each[each.clusterer == "kmeans"].itertuples():
        expected = segkit.score(f"out/{row.name}.txt", f"set/groundTruth/{row.name}")
        assert (row.mof, row.iou, row.f1) == pytest.approx([expected[m] for m in ("mof", "iou", "f1")], abs=1e-3)


def test_scores_stay_with_their_recordings_if_one_has_failed():
    folder(names="abc", noise=3), write("set/features/a.npy", np.ones((3, 8)))
    command("train", *folder(names="bc", noise=3), *QUICK, code=1)
    command("train", *folder(names="bc", noise=3), *QUICK, "--exclude", "a")
    partial, whole = (segkit_json("runs", "show", run, "--per-recording") for run in (1, 2))
    assert partial == whole and [row["name"] for row in whole] == ["b", "c"]
    assert "1 of 3 recordings failed" in command("runs", "show", 1, "--per-recording").stderr
    assert segkit_json("runs", "diff", 1, 2)["params"]["data"] == ["3 recordings", "2 recordings: run 1's without a"]


@pytest.mark.parametrize("protocol", ["tsa", "asot", "cte"])
def test_timelines_show_the_matching_that_was_scored(protocol):
    folder(names="abcdef", noise=2)
    bench = segkit.Bench()
    found = bench.train({**RAW, "protocol": protocol})
    bands = timelines(found.run, found.outcomes, dict.fromkeys("abcdef", "all"))
    for row in bench.per_recording(1).itertuples():
        drawn = [np.take(one.names, one.labels) for one in (bands[row.name]["truth"], bands[row.name][row.clusterer])]
        assert 100 * np.mean(drawn[0] == drawn[1]) == pytest.approx(row.mof, abs=1e-3)


def test_another_tools_predictions_compare_and_plot_as_a_run():
    data = folder()
    for name in "abc":
        write(f"theirs/{name}.txt", 7 + np.roll(np.loadtxt(f"set/groundTruth/{name}", int), 6))
    command("train", *data, *QUICK)
    recorded = segkit_json("runs", "record", "theirs", "--name", "Their Tool", *data)
    assert recorded["scores"]["Their Tool"]["mof"] == pytest.approx(segkit.score("theirs", "set/groundTruth")["mof"])
    rows = {row["clusterer"]: row for row in segkit_json("compare")}
    assert rows.keys() == {"twfinch", "Their Tool", "equal"} and sum(row["best"] for row in rows.values()) == 1
    assert [row["method"] for row in segkit_json("table", "--metrics", "mof")] == [
        "twfinch",
        "Their Tool",
        "equal split",
    ]
    command("plot", 2), command("report", "-o", "report.html")
    assert "another tool" in command("runs", "rerun", 2, code=1).stderr
    Path("theirs/c.txt").unlink()
    assert segkit.Bench().record("theirs", "fewer", DATA).run.status == "partial"


def test_scores_of_an_earlier_formula_are_computed_again():
    right = segkit_json("train", *folder(noise=3), *QUICK, "--protocol", "cte")["scores"]["twfinch"]
    with sqlite3.connect(os.environ["SEGKIT_DB"]) as database:
        database.execute("UPDATE summaries SET protocol = 'cte', scores = ?", [json.dumps({"twfinch": {"f1": 114.3}})])
        database.execute("UPDATE packed SET protocol = 'cte'")
    assert segkit_json("compare")[0]["f1"] == segkit_json("runs", "show", 1)["scores"]["twfinch"]["f1"] == right["f1"]


def test_a_read_only_store_opens_for_reading(monkeypatch):
    data = folder(noise=3)
    command("train", *data, *QUICK, "--db", "disk/a b#1.db")
    before, access = Path("disk/a b#1.db").read_bytes(), os.access
    monkeypatch.setattr(os, "access", lambda path, mode: "disk" not in str(path) and access(path, mode))
    bench = segkit.Bench("disk/a b#1.db")
    with Store(bench.db):
        assert os.listdir("disk") == ["a b#1.db"]  # noqa: PTH208
    assert len(bench.compare(protocol="asot")) == 2 and len(bench.per_recording(1, "cte")) == 3
    with pytest.raises(SegkitError, match="read-only"):
        bench.delete([1])
    assert Path(bench.db).read_bytes() == before


def test_a_damaged_store_gives_an_error():
    command("train", *folder(), *QUICK)
    store, rng, refused = Path(os.environ["SEGKIT_DB"]), np.random.default_rng(0), 0
    whole = np.fromfile(store, np.uint8)
    for place in rng.choice(np.flatnonzero(whole), 150):
        damaged = whole.copy()
        damaged[place : place + 40] = rng.integers(256, size=40)[: len(whole) - place]
        damaged.tofile(store)
        try:
            segkit.Bench().comparison(), segkit.Bench().result(1)
        except SegkitError:
            refused += 1
    assert refused > 50


def test_a_plugin_gets_a_device_that_torch_takes():
    source = """
import dataclasses, segkit

@dataclasses.dataclass
class Placed:
    device: str = "cpu"

    def cluster(self, series, k, seed):
        import torch
        return torch.zeros(len(series), dtype=int, device=self.device).cpu().numpy()

@segkit.hookimpl
def segkit_register(registry):
    registry.add("clusterer", "placed", Placed)
"""
    found = process("segment", write("a.npy", steps()[0]), "--clusterer", "placed", env=plugin("placed", source))
    assert "1 segment" in found.stdout


def test_segments_are_saved_and_read_from_python():
    found = segkit.segment(write("take.npy", steps()[0]), fps=25)
    for name in ("a.csv", "a.eaf", "a.labelstudio.json", "a.txt"):
        found.save(name)
        assert segkit.read_labels(name, fps=25).to_frame().end_seconds.tolist() == [1.6, 4, 6]
    segkit.save({"x": found, "y": found}, "both.json")
    assert list(segkit.read_all_labels("both.json")) == ["x", "y"]
    with pytest.raises(SegkitError, match="also an input"):
        found.save("take.npy", recording="take.npy")


TRUE = ["a"] * 50 + ["b"] * 50


@pytest.mark.parametrize("nothing", [None, "", "unknown", "missing"])
def test_an_abstention_earns_nothing(nothing):
    assert segkit.score([0] * 50 + [nothing] * 50, TRUE)["mof"] == 50


def test_lists_of_recordings_are_scored_in_pairs():
    found = segkit.score([[0] * 100, segkit.Segmentation.from_labels([0] * 60)], [TRUE, TRUE[:60]])
    assert (found["videos"], round(found["mof"], 1)) == (2, 66.7)


def test_what_could_flatter_a_score_is_said():
    with pytest.warns(UserWarning, match="taken for clusters"):
        segkit.score([1] * 50 + [0] * 49 + [2], [0] * 50 + [1] * 50)
    with pytest.warns(UserWarning, match="--partial"):
        segkit.score(TRUE, ["?"] * 10 + TRUE[10:])
    with pytest.raises(SegkitError, match="background"):
        segkit.score([0] * 100, TRUE, "asot", background=-1)
    write("truth/x.txt", np.array(TRUE)), write("truth/y.txt", np.array(TRUE))
    with pytest.warns(UserWarning, match="1 of the 2 recordings"):
        segkit.score("truth/x.txt", "truth")


def test_labels_are_padded_to_the_length_that_is_asked_for():
    found = segkit.read_labels(write("a.txt", np.array(TRUE)), frames=130)
    assert [(one.label, one.end) for one in found.segments] == [("a", 50), ("b", 100), ("background", 130)]


def test_a_table_keeps_a_tool_apart_from_its_namesake_and_says_when_names_are_matched_anew():
    data = folder()
    command("train", *data, "--method", "raw", "--clusterers", "kmeans")
    command("runs", "record", "set/groundTruth", "--name", "kmeans", "--protocol", "mstcn", *data)
    shown = command("table", "--protocol", "tsa", "--format", "csv")
    assert {"kmeans", "kmeans (recorded)"} <= {line.split(",")[0] for line in shown.stdout.splitlines()}
    assert "matches the names of kmeans anew" in shown.stderr
