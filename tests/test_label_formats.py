"""The label files of annotation tools, and tables of spans and onsets."""

import csv
import io
import json
from pathlib import Path

import numpy as np
import pytest
from helpers import real, segkit, segkit_json, write
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pympi import Eaf

from segkit import Clock, Segmentation
from segkit.core.errors import InputError
from segkit.formats import input_file
from segkit.formats.input_file import LabelOptions
from segkit.formats.labels.segment_files import Annotation
from segkit.formats.labels.spans import Target
from segkit.label_files import labels_of
from segkit.reports.exports import Destination

pytestmark = pytest.mark.filterwarnings("ignore::segkit.core.notes.SegkitWarning")
TAKE = Target("take", 100, Clock(25))
POUR_STIR = [(0, 10, "background"), (10, 50, "pour"), (50, 100, "stir")]


def spans(path, target=TAKE, **options):
    found = labels_of(Path(path), target, LabelOptions(**options))
    return [(segment.start, segment.end, segment.label) for segment in found.segments]


AGGREGATED = (
    "Observation id,Time offset (s),Media duration (s),FPS (frame/s),Subject,Behavior,Behavioral category,"
    "Behavior type,Start (s),Stop (s),Duration (s),Media file name,Image index start,Comment start,Comment stop\n"
    "day 1,10.0,4.000,25.000,ann,pour,hands,STATE,10.400,12.000,1.600,take.mp4,10,,\n"
    "day 1,10.0,4.000,25.000,ann,blink,eyes,POINT,11.000,11.000,NA,take.mp4,25,,\n"
    "day 1,10.0,4.000,25.000,ann,stir,hands,STATE,12.001,14.000,1.999,take.mp4,50,,\n"
)
EVENTS = [
    (0.4, "pour", "START"),
    (1, "blink", "POINT"),
    (2, "pour", "STOP"),
    (2.001, "stir", "START"),
    (4, "stir", "STOP"),
]
TABULAR = "Time\tMedia file path\tTotal length\tFPS\tSubject\tBehavior\tStatus\n" + "".join(
    f"{time:.3f}\ttake.mp4\t4.0\t25.0\tann\t{name}\t{status}\n" for time, name, status in EVENTS
)


@pytest.mark.parametrize("content", [AGGREGATED, TABULAR, "Observation id\tx\n\nTime offset (s)\t0.0\n\n" + TABULAR])
def test_boris(content):
    assert spans(write("a.csv", content)) == spans("a.csv", Target()) == POUR_STIR


def test_a_subject_and_a_category_are_chosen_and_listed():
    more = "day 1,10.0,4,25,bob,sit,body,STATE,10,14,4,take.mp4,0,,\n"
    more += "day 1,10.0,4,25,ann,look,eyes,STATE,10,14,4,take.mp4,0,,\n"
    write("a.csv", AGGREGATED + more + "day 2,0,4,25,ann,nap,body,STATE,0,4,4,other.mp4,0,,\n")
    with pytest.raises(InputError, match=r"'ann', 'bob'.*--subject"):
        spans("a.csv")
    with pytest.raises(InputError, match=r"'hands', 'eyes'.*--category"):
        spans("a.csv", subject="ann")
    assert spans("a.csv", subject="Ann", category="hands") == POUR_STIR
    write("take.txt", "sit\n" * 100)
    assert segkit_json("score", "take.txt", "a.csv", "--subject", "bob", "--protocol", "mstcn")["mof"] == 100


def test_a_file_that_boris_wrote():
    found = spans(real("files") / "boris-two-mice.csv", Target())
    assert len(found) == 21 and found[1] == (896, 1042, "interact") and found[-1][1] == 5700


def test_elans_tiers_and_time_origin():
    document = Eaf()
    document.add_linked_file("file:///take.mp4", mimetype="video/mp4", time_origin=400)
    (
        document.add_linguistic_type("inside", "Time_Subdivision"),
        document.add_linguistic_type("about", "Symbolic_Association", False),
    )
    (
        document.add_tier("phases"),
        document.add_tier("parts", "inside", "phases"),
        document.add_tier("notes", "about", "parts"),
    )
    for tier, *annotation in [("phases", 0, 1600, "pour"), ("phases", 1600, 3600, "stir"), ("parts", 0, 1, "reach")]:
        document.add_annotation(tier, *annotation)
    document.add_ref_annotation("notes", "parts", 0, "left hand")
    (unaligned,) = (slot for slot, time in document.timeslots.items() if time == 1)
    document.tiers["parts"][0]["a99"] = (unaligned, document.generate_ts_id(1600), "tip", None)
    document.timeslots[unaligned] = None
    document.to_file("a.eaf")
    with pytest.raises(InputError, match=r"'phases', 'parts', 'notes'.*--tier"):
        spans("a.eaf")
    assert spans("a.eaf", tier="Phases") == POUR_STIR
    assert spans("a.eaf", tier="parts")[1:3] == [(10, 30, "reach"), (30, 50, "tip")]
    assert spans("a.eaf", tier="notes")[1] == (10, 30, "left hand")


def studio(*ends):
    ranges = zip((0, *ends), ends, ("pour", "stir"), strict=False)
    return [{"ranges": [{"start": start + 1, "end": end}], "timelinelabels": [name]} for start, end, name in ranges]


def test_label_studio_counts_time_at_the_projects_rate():
    def task(video, *ends):
        result = [{"type": "timelinelabels", "value": value} for value in studio(*ends)]
        return {"data": {"video": video}, "annotations": [{"result": result}] * bool(ends), "predictions": [7]}

    halves = [(0, 50, "pour"), (50, 100, "stir")]
    tasks = [task("/data/upload/3/5467b566-take.mp4", 48, 96), task("b.mp4", 5, 9), task("c.mp4")]
    assert spans(write("a.json", json.dumps(tasks))) == halves
    assert spans(write("a.json", json.dumps([task("take.mp4", 120, 240)])), label_fps=60) == halves
    rows = [
        {"video": "take.mp4", "annotation_id": i, "updated_at": f"2027-01-0{i}", "steps": studio(end, 96)}
        for i, end in ((2, 48), (1, 9))
    ]
    assert spans(write("min.json", json.dumps(rows))) == halves


def test_uneven_frames_reach_label_studio_by_their_times():
    clock = Clock.from_times(np.append(np.arange(30) / 15, 2 + np.arange(60) / 30))
    found = Segmentation(np.array([0, 30, 90]), np.arange(2), clock=clock)
    (path,) = Destination.of(Path("a.labelstudio.json"), None, ["a"], False).write([Annotation("a", found)])
    (task,) = json.loads(path.read_text())
    assert task["predictions"][0]["result"][0]["value"]["ranges"][0]["end"] / task["data"]["fps"] == pytest.approx(2)
    for target in (Target(), Target("a", 90, clock)):
        assert labels_of(path, target).bounds.tolist() == [0, 30, 90]


@pytest.mark.parametrize(
    "content",
    [
        "onset\tduration\ttrial_type\n0.4\t1.6\tpour\n2.0\t2.0\tstir\n",
        "onset,duration,description\n0.4,1.6,pour\n2.0,2.0,stir\n",
        ",starttime,finish,class_id,state,notes\n0,0.4,2,1,pour,\n1,2,4,2,stir,ok\n",
        "filename,start,end,label\ntake.mp4,0.4,2,pour\ntake.mp4,2,4,stir\nother.mp4,5,9,sit\n",
        "0:00.4 - 0:02 pour\n0:02 - 0:04 stir\n",
        "frame,label\n" + "".join(f"{i},{name}\n" for a, b, name in POUR_STIR[::-1] for i in range(a, b)),
        "0:00.4 pour\n0:02 stir\n",
        "Time (ms);Label\n400;pour\n2000;stir\n",
        "frame,action\n10,pour\n50,stir\n",
        "start,end,step,name\n10,50,1,pour\n50,100,2,stir\n",
        "Start (s),Duration (ms),Phase\n0.4,1600,pour\n2,2000,stir\n",
    ],
)
def test_onsets_durations_and_names(content):
    assert spans(write("a.csv", content)) == POUR_STIR


@pytest.mark.parametrize(
    "content",
    [
        "Start,Ende,Label\n0.5,2.0,pour\n3.0,4.0,stir\n",
        "0s,2s,pour\n2s,4s,stir\n",
        "von,bis,label\n0.5,2.0,pour\n3.0,4.0,stir\n",
        "1\n00:00:00,000 --> 00:00:02,000\npour\n\n2\n00:00:02,000 --> 00:00:04,000\nstir\n",
        "start (frame),duration (s),label\n0,2,pour\n50,2,stir\n",
        "0.000000\t2.000000\t\n2.000000\t4.000000\t\n",
        "start,end\n0,50\n50,100\n",
    ],
)
def test_spans_that_are_not_understood_are_refused(content):
    with pytest.raises(InputError):
        spans(write("a.txt", content))


def test_whole_numbers_that_fit_both_ways_are_a_question():
    write("a.csv", "start,end,label\n1,3,a\n5,8,b\n")
    long = Target("a", 1000, Clock(25))
    with pytest.raises(InputError, match="--unit frames or --unit seconds"):
        spans("a.csv", long)
    assert spans("a.csv", long, unit="seconds")[1] == (25, 75, "a")
    assert spans("a.csv", long, unit="frames")[1] == (1, 3, "a")


@pytest.mark.parametrize("kind", ["txt", "csv", "json", "eaf", "vtt", "labelstudio"])
def test_odd_labels_read_back(kind):
    found = Segmentation(np.array([0, 2, 4, 6]), np.arange(3), ("# 3", "=a", "b\uffff"), clock=Clock(10))
    (path,) = Destination.of(Path("out"), kind, ["a"], False).write([Annotation("a", found)])
    assert spans(path, Target()) == [(0, 2, "# 3"), (2, 4, "=a"), (4, 6, "b")]


def test_a_null_label_is_none():
    segments = [{"start": 0, "end": 2, "label": "a"}, {"start": 2, "end": 5, "label": None}]
    assert labels_of(write("a.json", json.dumps(segments))).uncovered == ((2, 5),)


def test_a_file_of_many_recordings_is_parsed_once(monkeypatch):
    rows = "name,start,end,label\n" + "".join(f"r{i},0,9,a\nr{i},9,{20 + i},b\n" for i in range(30))
    write("found.csv", rows), write("true.csv", rows)
    read, original = [], input_file.read_text
    monkeypatch.setattr(input_file, "read_text", lambda path: read.append(path) or original(path))
    assert segkit_json("score", "found.csv", "true.csv")["videos"] == 30 and len(read) == 2
    assert "r29" in segkit("summary", "found.csv").stdout


LABELS = st.sampled_from(["pour", "stir fast", "café", "cut, slowly", "step 2", 'the "lid"'])
HEADERS = [None, ("start", "end", "label"), ("Start (s)", "Stop (s)", "Behaviour"), ("onset", "duration", "trial_type")]


@settings(max_examples=300, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck), database=None)
@given(
    segments=st.lists(st.tuples(st.integers(2, 60), LABELS), min_size=3, max_size=12),
    header=st.sampled_from([*HEADERS, ("time (s)", None, "action"), "a line for each frame"]),
    dialect=st.sampled_from([",.", ";.", ";,", "\t.", "\t,", "|."]),
    newline=st.sampled_from(["\n", "\r\n", "\n\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    title=st.sampled_from([[], [["My labels"], []]]),
    reverse=st.booleans(),
)
def test_labels_read_back_in_any_dialect(segments, header, dialect, newline, encoding, title, reverse):
    lengths, names = zip(*segments, strict=True)
    bounds = np.cumsum([0, *lengths])
    if isinstance(header, str):
        rows = [[name] for name in np.repeat(names, lengths)]
    else:
        ends = lengths if header and header[1] == "duration" else bounds[1:]
        times = [[f"{frame / 20:.2f}".replace(".", dialect[1]) for frame in edge] for edge in (bounds[:-1], ends)]
        rows = [*[header] * bool(header), *zip(*times, names, strict=True)]
        rows = [row[::2] if header and not header[1] else row for row in rows]
        rows = [row[::-1] if header and reverse else row for row in rows]
    output = io.StringIO(newline="")
    csv.writer(output, delimiter=dialect[0], lineterminator=newline).writerows([*title, *rows])

    found = labels_of(write("a.csv", output.getvalue().encode(encoding)), Target("a", bounds[-1], Clock(20)))
    assert [found.name(label) for label in found.labels] == np.repeat(names, lengths).tolist()
