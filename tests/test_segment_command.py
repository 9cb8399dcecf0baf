import json
import re
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pympi
import pytest
from helpers import COMMAND, QUICK, folder, segkit, segkit_json, steps, write

from segkit import Segmentation
from segkit.core.clock import Clock
from segkit.core.notes import collect_notes
from segkit.formats.labels.segment_files import Annotation
from segkit.formats.labels.spans import Target
from segkit.label_files import labels_of
from segkit.reports.exports import Destination

KINDS = ["csv", "tsv", "json", "txt", "npy", "eaf", "vtt", "labelstudio"]


def test_a_file_gives_segments_with_seconds_and_a_timeline():
    write("take.npy", steps()[0])
    (found,) = segkit_json("segment", "take.npy", "--fps", 10)
    assert (found["name"], found["frames"]) == ("take", 150)
    assert [(s["start"], s["end"], s["label"], s["end_seconds"]) for s in found["segments"]] == [
        (0, 40, 0, 4), (40, 100, 1, 10), (100, 150, 2, 15),
    ]  # fmt: skip
    assert "|1····" in segkit("segment", "take.npy").stdout
    assert not Path("experiments.db").exists()


def test_a_folder_goes_on_past_a_bad_file_and_keeps_equal_names_apart():
    write("in/a/take.npy", steps()[0]), write("in/b/take.npy", steps(order=[2, 0, 1])[0]), write("in/bad.csv", "x")
    result = segkit("segment", "in", "-o", "out", "--as", "txt", code=1)
    assert "bad.csv" in result.stderr
    assert sorted(map(str, Path("out").rglob("*.txt"))) == ["out/a/take.txt", "out/b/take.txt"]
    together = segkit_json("segment", "in/a", "in/b", "--together")
    assert [[segment["label"] for segment in found["segments"]] for found in together] == [[0, 1, 2], [2, 0, 1]]


def test_nothing_is_overwritten_without_force_and_inputs_never():
    write("take.csv", steps()[0]), write("out.csv", "precious")
    assert "--force" in segkit("segment", "take.csv", "-o", "out.csv", code=1).stderr
    assert "also an input" in segkit("segment", "take.csv", "-o", ".", "--force", code=1).stderr
    assert "--fps" in segkit("segment", "take.csv", "-o", "new.eaf", code=1).stderr
    assert Path("out.csv").read_text() == "precious" and len(list(Path().iterdir())) == 2
    segkit("segment", "take.csv", "-o", "out.csv", "--force")
    assert labels_of(Path("out.csv")).bounds.tolist() == [0, 40, 100, 150]


def test_no_command_writes_over_a_store_or_starts_work_that_it_cannot_save(monkeypatch):
    segkit("train", *folder(), *QUICK, "--db", "runs.json")
    stored, take = Path("runs.json").read_bytes(), "set/features/a.npy"
    monkeypatch.setattr("segkit.reading.Loader.read_all", lambda *_: pytest.fail("the work has started"))
    for command in (["segment", take], ["runs", "export", 1, "--db", "runs.json"], ["align", "pair", take, take]):
        assert "store" in segkit(*command, "-o", "runs.json", "--force", code=1).stderr
        assert "is a file" in segkit(*command, "-o", "runs.json/out.csv", code=1).stderr
    assert "is a file" in segkit("align", "train", *folder(), "-o", "runs.json/model", code=1).stderr
    assert Path("runs.json").read_bytes() == stored


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("seed", range(6))
def test_round_trips_keep_every_boundary_and_name(kind, seed):
    rng = np.random.default_rng(seed)
    names = ("=cut, then stir", 'café "noir"', "<b> & -->", "pour; slowly")
    bounds = np.append(0, np.cumsum(rng.integers(1, 40 if seed else 2, 12)))
    clock = [Clock(30000 / 1001), Clock(900), Clock.from_times(np.cumsum(rng.uniform(0.01, 0.2, bounds[-1])))][seed % 3]
    written = Segmentation(bounds, np.arange(12) % 4, names, rng.random(11), clock)
    path, *_ = Destination.of(Path("out"), kind, ["take"], False).write([Annotation("take", written)])
    for target in (None, Target("take", written.frames, clock)):
        with collect_notes():
            found = labels_of(path, target)
        assert [(s.start, s.end, s.label) for s in found.segments] == [
            (s.start, s.end, s.label) for s in written.segments
        ]


def test_exports_follow_the_other_tools_conventions():
    write("take.npy", steps()[0])
    for name in ("out.eaf", "out.vtt", "out.labelstudio.json"):
        segkit("segment", "take.npy", "--fps", 25, "-o", name)
    document = pympi.Eaf("out.eaf")
    assert [document.get_annotation_data_for_tier(tier)[1] for tier in document.get_tier_names()] == [(1600, 4000, "1")]
    assert "00:00:01.600 --> 00:00:04.000\n1\n" in Path("out.vtt").read_text()
    (task,) = json.loads(Path("out.labelstudio.json").read_text())
    assert task["predictions"][0]["result"][1]["value"] == {
        "ranges": [{"start": 41, "end": 100}],
        "timelinelabels": ["1"],
    }
    assert ElementTree.parse("out.labelstudio.xml").find("Video").get("frameRate") == "25"


@pytest.mark.parametrize("name", ["all.csv", "all.json", "all.labelstudio.json", "each"])
def test_a_runs_segments_can_be_exported_and_scored(name):
    trained = segkit_json("train", *folder(noise=3), *QUICK)["scores"]["twfinch"]
    segkit("runs", "export", 1, "-o", name)
    scored = segkit_json("score", name, "set/groundTruth")
    assert scored == {"protocol": "tsa", "matching": "clusters matched with classes per video", "videos": 3, **trained}


def timed_take(times):
    """150 frames at those times, whose actions change at frames 40 and 100."""
    rows = np.column_stack([times, steps()[0]])
    np.savetxt("take.csv", rows, "%.6f", ",", header="time," + ",".join("abcdefgh"), comments="")


@pytest.mark.parametrize("kind", ["csv", "json", "eaf", "vtt"])
@pytest.mark.parametrize("options", [(), ("--fps", 50)])
def test_scoring_seconds_uses_the_times_in_an_export(kind, options):
    timed_take(0.8 + np.arange(150) / 50)
    segkit("segment", "take.csv", "-o", f"out.{kind}")
    write("truth.csv", "start,end,label\n0.8,1.6,a\n1.6,2.8,b\n2.8,3.8,c\n")
    assert segkit_json("score", f"out.{kind}", "truth.csv", *options)["mof"] == 100
    assert segkit_json("score", "truth.csv", f"out.{kind}", *options)["mof"] == 100


@pytest.mark.parametrize("kind", ["csv", "json"])
@pytest.mark.parametrize("pause", [0, 3])
def test_a_boundary_moved_only_in_seconds_is_refused(kind, pause):
    timed_take(np.arange(150) / 25 + pause * (np.arange(150) >= 120))
    segkit("segment", "take.csv", "-o", f"out.{kind}")
    write(f"edited.{kind}", re.sub(r"\b1\.6\b", "2.0", Path(f"out.{kind}").read_text()))
    carry = ("align", "transfer", "take.csv", "take.csv", "--labels", f"edited.{kind}")
    assert "frame 40 and as 2 s, which is frame 50" in " ".join(segkit(*carry, code=1).stderr.split())
    assert ("uneven" if pause else "agree") in segkit(
        "score", f"edited.{kind}", f"out.{kind}", code=int(not pause)
    ).stderr
    write(f"edited.{kind}", re.sub(r"\b40\b", "50", Path(f"edited.{kind}").read_text()))
    assert segkit_json(*carry)[0]["segments"][0]["end"] == 50


def test_a_rate_in_a_text_file_serves_the_other_file():
    write("found.txt", "Behavior\tStart (s)\tStop (s)\tFPS\na\t0.0\t1.5\t10\nb\t1.5\t3.0\t10\n")
    write("truth.csv", "start,end,label\n0,1.5,a\n1.5,3,b\n")
    assert segkit_json("score", "found.txt", "truth.csv")["mof"] == 100


def test_edited_cues_keep_their_frames_across_a_pause():
    timed_take(np.arange(150) / 25 + 3 * (np.arange(150) >= 70))
    segkit("segment", "take.csv", "-o", "out.vtt")
    edited = write("edited.vtt", Path("out.vtt").read_text().replace("00:00:01.600", "00:00:02.400"))
    assert labels_of(edited).bounds.tolist() == [0, 60, 69, 70, 100, 150]  # the pause is missing


def test_a_page_is_not_taken_for_labels():
    write("take.npy", steps()[0])
    segkit("segment", "take.npy", "-o", "take.html")
    assert "JSON" in segkit("score", "take.html", "take.html", code=1).stderr


def test_recordings_of_one_name_in_two_folders_are_kept_apart():
    for folder_name, lengths in {"alice": (40, 60, 50), "bob": (80, 30, 40)}.items():
        features, labels = steps(lengths)
        write(f"{folder_name}/take.npy", features), write(f"truth/{folder_name}/take.txt", labels)
    segkit("segment", "alice", "bob", "-o", "both.csv")
    for pair in [("both.csv", "truth"), ("both.csv", "truth/bob/take.txt"), ("truth/bob/take.txt", "both.csv")]:
        found = segkit_json("score", *pair)
        assert (found["mof"], found["videos"]) == (100, 2 if "truth" in pair else 1)
    (carried,) = segkit_json("align", "transfer", "bob/take.npy", "bob/take.npy", "--labels", "both.csv")
    assert carried["segments"][0]["end"] == 80


def test_files_are_written_although_one_fails_or_the_output_is_closed():
    timed_take(np.arange(150) / 25)
    write("a.npy", steps()[0])
    assert "1 of 2" in segkit("segment", "a.npy", "take.csv", "-o", "out", "--as", "vtt", code=1).stderr
    assert Path("out/take.vtt").exists()
    with subprocess.Popen([*COMMAND, "segment", "a.npy", "-o", "a.json"], stdout=subprocess.PIPE) as command:
        command.stdout.close()
    assert Path("a.json").exists()
