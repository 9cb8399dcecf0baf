from pathlib import Path

import pytest
from helpers import segkit, segkit_json, write

from segkit import Segmentation
from segkit.reports.overview import overview_figure
from segkit.reports.style import palette

WORK = [
    ("fit", 20),
    ("screw", 10),
    ("check", 10),
    ("fit", 40),
    ("check", 10),
    ("fit", 30),
    ("screw", 20),
    ("check", 10),
]


@pytest.fixture
def labels():
    write("in/a.txt", [name for name, frames in WORK for _ in range(frames)])
    write("in/b.csv", "start (s),end (s),label\n0,1.5,fit\n2,3,screw\n3,4,check\n")
    return "in"


def test_time_count_and_share_of_each_action(labels):
    rows = segkit_json("summary", labels, "--fps", 10)
    assert [(r["name"], r["label"], r["segments"], r["seconds"], r["share"]) for r in rows] == [
        ("a", "check", 3, 3, 0.2), ("a", "fit", 3, 9, 0.6), ("a", "screw", 2, 3, 0.2),
        ("b", "background", 1, 0.5, 0.125), ("b", "check", 1, 1, 0.25), ("b", "fit", 1, 1.5, 0.375),
        ("b", "screw", 1, 1, 0.25),
    ]  # fmt: skip
    untimed = segkit_json("summary", "in/a.txt")[0]
    assert (untimed["frames"], untimed["seconds"]) == (30, None)


def test_durations_transitions_and_cycles(labels):
    def table(name):
        return segkit_json("summary", "in/a.txt", "--fps", 10, "--table", name)

    fit = table("durations")[1]
    assert [fit[key] for key in ("mean", "deviation", "median", "shortest", "longest")] == [3, 1, 3, 2, 4]
    counts = {(row["from"], row["to"]): row["count"] for row in table("transitions")}
    assert counts == {("check", "fit"): 2, ("fit", "check"): 1, ("fit", "screw"): 2, ("screw", "check"): 2}
    assert [(row["duration"], row["steps"]["screw"], row["skipped"]) for row in table("cycles")] == [
        (4, 1, []), (5, None, ["screw"]), (6, 2, []),
    ]  # fmt: skip


def test_an_export_of_many_recordings_brings_its_names_and_its_own_times():
    write("all.csv", "name,start,end,label,start_seconds,end_seconds,fps\nx,0,50,a,0,2,25\ny,0,10,b,0,1,10\n")
    assert [(row["name"], row["seconds"]) for row in segkit_json("summary", "all.csv")] == [("x", 2), ("y", 1)]


@pytest.mark.parametrize(
    ("form", "text"), [("table", "50%_&"), ("csv", "50%_&"), ("latex", r"50\%\_\&"), ("markdown", "50%")]
)
def test_every_format_keeps_labels_as_text(form, text):
    write("a.txt", ["50%_&"] * 2 + ["=1+1"] * 2)
    shown = segkit("summary", "a.txt", "--format", form).stdout
    assert text in shown and ",=1+1" not in shown


def test_a_label_keeps_its_colour_wherever_it_comes_first(labels):
    first, second = Segmentation.from_labels(list("aabbc")), Segmentation.from_labels(list("ccbaa"))
    assert palette([first]) == palette([second]) == {"a": 0, "b": 1, "c": 2}
    bars = overview_figure({"x": first, "y": second}, timelines_only=True).axes[0].collections
    starts = {(bar.get_paths()[0].vertices[0, 0], round(bar.get_paths()[0].vertices[0, 1] + 0.4)): bar for bar in bars}
    assert (starts[0, 0].get_facecolor() == starts[3, 1].get_facecolor()).all()
    segkit("summary", labels, "--fps", 10, "-o", "summary.svg")
    assert "<svg" in Path("summary.svg").read_text()
