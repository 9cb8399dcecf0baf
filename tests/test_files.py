import contextlib
from pathlib import Path

import numpy as np
import openpyxl
import pytest
import scipy.io
from helpers import segkit, segkit_json, write

from segkit.core.clock import Clock
from segkit.core.errors import InputError, SegkitError
from segkit.core.notes import collect_notes
from segkit.experiments.config import read_config
from segkit.formats.labels.mappings import read_mapping
from segkit.formats.labels.spans import Target
from segkit.label_files import labels_of
from segkit.reading import InputOptions

pytestmark = pytest.mark.filterwarnings("ignore::segkit.core.notes.SegkitWarning")
VALUES = np.random.default_rng(0).normal(0, 5, (20, 3)).round(4)


def read_features(path, options=None):
    recording = InputOptions(**options or {}).loader.read(path)
    return recording.series.features, recording.clock, recording.channels


def text(separator=",", decimal=".", above=(), before=lambda i: [], after=(), end="\n"):
    rows = [[*before(i), *(str(value).replace(".", decimal) for value in row), *after] for i, row in enumerate(VALUES)]
    return end.join([*above, *(separator.join(row) for row in rows)]) + end


FEATURE_FILES = {
    "plain": text(),
    "runs of spaces": text("   ", before=lambda i: [""], after=[""]),
    "tabs and CRLF": text("\t", end="\r\n"),
    "decimal commas": text(";", ",", ["a;b;c"]),
    "decimal commas and spaces": text(" ", ","),
    "title and empty rows": text(above=["Session 3, left hand", ",,", "", "x,y,z"], end="\n\n"),
    "a row of units": text(above=["x,y,z", "g,g,g"]),
    "NumPy's header": text(" ", above=["# x y z"]),
    "BOM": text(above=["\ufeffx,y,z"]),
    "UTF-16": text("\t", above=["é\ty\tz"]).encode("utf-16"),
    "Windows-1252": text(";", ",", ["Höhe;Länge;µ"]).encode("cp1252"),
    "pandas": text(above=[",0,1,2"], before=lambda i: [str(i)]),
    "pandas without its index": text(above=["0,1,2"]),
    "R": text(" ", above=['"x" "y" "z"'], before=lambda i: [f'"{i + 1}"']),
    "an unnamed index": text(before=lambda i: [str(i + 1)]),
    "frames, labels and text": text(
        above=["Frame,x,y,z,label,file"], before=lambda i: [str(5 * i)], after=["2", "a.png"]
    ),
    "a trailing separator": text(";", after=[""]),
}


@pytest.mark.parametrize("case", FEATURE_FILES)
def test_tables_as_people_save_them(case):
    features, clock, _ = read_features(write("take.CSV", FEATURE_FILES[case]))
    assert np.array_equal(features, VALUES) and clock is None


@pytest.mark.parametrize(
    ("header", "cell"),
    [
        (["time,x,y,z"], lambda i: f"{i / 4}"),
        (["Time (ms),x,y,z"], lambda i: f"{250 * i}"),
        (["timestamp,x,y,z"], lambda i: f"{1.7e9 + i / 4}"),
        (["when,x,y,z"], lambda i: f"2026-01-01 10:00:{i / 4:05.2f}"),
        (["Zeit,x,y,z"], lambda i: f"{i / 4}"),
    ],
)
def test_a_time_column_gives_the_seconds(header, cell):
    features, clock, _ = read_features(write("take.csv", text(above=header, before=lambda i: [cell(i)])))
    assert np.array_equal(features, VALUES) and clock.seconds([4, 20]).tolist() == [1, 5]


def test_binary_files_and_spreadsheets():
    np.savez("one.npz", features=VALUES, other=np.eye(2))
    scipy.io.savemat("one.mat", {"A": VALUES, "rate": 25})
    book = openpyxl.Workbook()
    for row in [["My data"], [], [None, "frame", "x", "y", "z"], *([None, i, *row] for i, row in enumerate(VALUES))]:
        book.active.append(row)
    book.save("one.xlsx")
    for name in ("one.npz", "one.mat", "one.xlsx"):
        assert np.array_equal(read_features(Path(name).rename(name.upper()))[0], VALUES)


def test_what_is_ambiguous_names_the_option_that_settles_it():
    np.savez("two.npz", left=VALUES, right=-VALUES)
    write("commas.txt", "1,5\n2,25\n0,75\n"), write("groups.txt", "1,234;5\n2,500;6\n")
    write("rising.csv", text(before=lambda i: [str(i**2 / 7)]))
    for name, option, settled, shape in [
        ("two.npz", "--key", {"key": "left"}, (20, 3)),
        ("commas.txt", "--decimal", {"decimal": ","}, (3, 1)),
        ("groups.txt", "--decimal", {"decimal": "."}, (2, 2)),
        ("rising.csv", "--time-column", {"time_column": "none"}, (20, 4)),
    ]:
        assert option in segkit("segment", name, code=1).stderr
        assert read_features(Path(name), settled)[0].shape == shape
    assert "end_seconds" in segkit_json("segment", "rising.csv", "--time-column", 1)[0]["segments"][0]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("1,2", "2 cells"),
        ("1,2,3,4", "4 cells"),
        ("1,x,3", "line 22, column y: 'x' is no"),
    ],
)
def test_a_bad_row_is_named(row, message):
    with pytest.raises(InputError, match=message):
        read_features(write("take.csv", text(above=["x,y,z"]) + row + "\n" + text()))


def test_oversized_input_is_refused_from_its_header():
    with Path("huge.npy").open("wb") as file:
        np.lib.format.write_array_header_1_0(file, {"descr": "|u1", "fortran_order": False, "shape": (30_000_000, 1)})
        file.truncate(30_000_128)
    assert "limit" in segkit("segment", "huge.npy", code=1).stderr
    with pytest.raises(InputError, match="no possible span"):
        labels_of(write("labels.csv", "start,end,label\n0,99999999999,a\n"))


PER_FRAME = ["pour café"] * 2 + ["stir"] * 3
LABEL_FILES = {
    "a label a line": "\n".join(PER_FRAME),
    "letter case and spaces": "pour café\r\nPour  Café \r\n\r\nstir\r\nstir\r\nSTIR\r\n".encode("cp1252"),
    "a header": "\n".join(["Session 3", "label", *PER_FRAME]).encode("utf-16"),
    "a title": "\n".join(["Session 3", *PER_FRAME]),
    "numbered": "\n".join(f"{i} {name}" for i, name in enumerate(PER_FRAME)),
    "pandas": "\n".join([",label", *(f"{i},{name}" for i, name in enumerate(PER_FRAME))]),
    "segments": "My labels\n\nLabel;Start;End\npour café;0;2\nstir;2;5\n",
    "no header": "0 2 pour café\n2 5 stir\n",
    "inclusive from 1": "start,end,action\n1,2,pour café\n3,5,stir\n",
    "the label first": "pour café,0,2\nstir,2,5\n",
    "a typed dash": "1-2 pour café\n3\u20135 stir\n",
    "Breakfast": "1-2 pour café \n3-5 stir \n",
    "Audacity": "0.000000\t0.200000\tpour café\n0.200000\t0.500000\tstir\n",
    "seconds": "Start (s);End (s);Label\n0;0,2;pour café\n0,2;0,5;stir\n",
    "a row of units": "Label,Start,End\n,[ms],[ms]\npour café,0,200\nstir,200,500\n",
    "line breaks in cells": 'start,end,label,note\r\n0,2,"pour\ncafé",\r\n2,5,stir,"slow,\nthen ""fast"""\r\n',
    "BORIS": "Observation id\tBehavior\tBehavior type\tStart (s)\tStop (s)\tFPS (frame/s)\n"
    "take\tpour café\tSTATE\t0.000\t0.200\t10\ntake\tblink\tPOINT\t0.1\t0.1\t10\n"
    "take\tstir\tSTATE\t0.200\t0.500\t10\nother\tsit\tSTATE\t0\t9\t10\n",
}


@pytest.mark.parametrize("case", LABEL_FILES)
def test_labels_as_people_save_them(case):
    found = labels_of(write("take.txt", LABEL_FILES[case]), Target("take", 5, None if case == "BORIS" else Clock(10)))
    assert [(s.start, s.end, s.label) for s in found.segments] == [(0, 2, "pour café"), (2, 5, "stir")]


def test_the_right_recording_is_picked_from_a_file_of_several():
    rows = "name,start,end,label\nalice/take,0,5,a\nbob/take,0,2,b\nBob/Take,2,5,c\nbob/take.2,0,5,d\n"
    for name, classes in {"/home/bob/take.csv": {"b", "c"}, "alice/take": {"a"}, "bob/take.2": {"d"}}.items():
        assert labels_of(write("all.csv", rows), Target(name)).classes == classes
    for content, name, message in [(rows, "take", "no single one"), (rows + ",5,6,e\n", "bob/take", "line 6")]:
        with pytest.raises(InputError, match=message):
            labels_of(write("all.csv", content), Target(name))
    assert labels_of(write("one.csv", "name,start,end,label\nx,0,2,a\n,2,5,b\n"), Target("x")).classes == {"a", "b"}


def test_labels_that_could_be_misread():
    assert labels_of(write("a.txt", "stand\n" * 3 + "step\n" * 4 + "turn\n" * 9)).bounds.tolist() == [0, 3, 7, 16]
    assert labels_of(write("a.txt", "step_1 \u2192 x\n" * 2)).classes == {"step_1 \u2192 x"}
    whole_seconds = write("a.txt", "0.000000\t2.000000\ta\n2.000000\t5.000000\tb\n")
    assert labels_of(whole_seconds, Target("a", 50, Clock(10))).bounds.tolist() == [0, 20, 50]
    for frames, bounds in {50: [0, 20, 50], 5: [0, 2, 5]}.items():
        with collect_notes():
            assert labels_of(write("a.txt", "0 2 a\n2 5 b\n"), Target("a", frames, Clock(10))).bounds.tolist() == bounds
    for content, message in [
        ("start,end,label\n", "no labels"),
        ("frame,label\n30,a\n31,b\n", "lasts until the recording ends"),
        ('start,end,label\n0,2,a\n"2,4,b\n4,6,c\n', "line 3"),
        ("1-3 a\n4 to 6 b\n7-9 c\n", "line 2"),
    ]:
        with pytest.raises(InputError, match=message):
            labels_of(write("a.txt", content))


def test_gaps_are_background_and_overlaps_are_refused():
    found = labels_of(write("a.csv", "start,end,label\n2,4,a\n7,9,b\n"), Target(frames=12))
    assert [(s.end, s.label) for s in found.segments] == [
        (2, "background"),
        (4, "a"),
        (7, "background"),
        (9, "b"),
        (12, "background"),
    ]
    with pytest.raises(InputError, match="overlap"):
        labels_of(write("a.csv", "start,end,label\n0,6,a\n4,9,b\n"))


@pytest.mark.parametrize(
    "content",
    ["0 cut up\n0 peel\n1 mix\n", "Classes\nname;id\nCut Up;0\npeel;0\n\nmix;1", "0\tcut up\r\n0\tpeel\r\n1\tmix"],
)
def test_mappings(content):
    assert read_mapping(write("mapping.txt", content)) == {"cut up": 0, "peel": 0, "mix": 1}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_configs(encoding):
    content = '# réglages\r\nLoss = "kl"\r\n[TSA]\r\nlr = 0.1\r\n'.encode(encoding)
    assert read_config(write("run.toml", content)) == {"loss": "kl", "tsa.lr": 0.1}


def damaged(content, rng):
    content = content.encode() if isinstance(content, str) else content
    pieces = [
        b"",
        b"\n",
        b",",
        b";",
        b'"',
        b"\t",
        b" ",
        b"-",
        b"9" * 25,
        b"1e999",
        b"nan",
        b"\0",
        b"# ",
        b":",
        b"label",
        b"\xc2\xb2",
    ]
    for _ in range(rng.integers(1, 5)):
        start = rng.integers(len(content) + 1)
        content = content[:start] + pieces[rng.integers(len(pieces))] + content[start + rng.choice([0, 1, 6, 500]) :]
    return content


@pytest.mark.parametrize("seed", range(4))
def test_damaged_files_give_a_result_or_a_clear_error(seed):
    rng = np.random.default_rng(seed)
    write("take.npy", np.repeat(np.eye(3), 9, axis=0))
    for name in ("own.json", "own.eaf", "own.vtt", "own.csv", "own.labelstudio.json"):
        segkit("segment", "take.npy", "--fps", 10, "-o", name)
    labels = [
        *(("a.txt", content) for content in LABEL_FILES.values()),
        *((p.name, p.read_bytes()) for p in sorted(Path().glob("own.*"))),
    ]
    for _ in range(25):
        for content in FEATURE_FILES.values():
            with contextlib.suppress(SegkitError):
                assert np.isfinite(read_features(write("a.csv", damaged(content, rng)))[0]).all()
        for name, content in labels:
            with contextlib.suppress(SegkitError):
                found = labels_of(write(name, damaged(content, rng)), Target("take", None, Clock(10)))
                assert found.bounds[0] == 0 and np.diff(found.bounds).min() > 0
        with contextlib.suppress(SegkitError):
            read_mapping(write("a.txt", damaged("0 cut\n1 mix\n", rng)))


@pytest.mark.parametrize(
    ("header", "row", "fps"),
    [
        ("x,y,z,millis", lambda i, v: [*v, 40 * i], 25),
        ("x,y,z,packet", lambda i, v: [*v, 7 + i], None),
        ("time,seconds_elapsed,x,y,z", lambda i, v: [17 * 10**17 + 4 * 10**7 * i, i / 25, *v], 25),
        (
            "Date,Time,x,y,z",
            lambda i, v: [f"2024-05-0{1 + i // 9}", f"{'23:59' if i < 9 else '00:00'}:{(51 + i) % 60:02}", *v],
            1,
        ),
        ("2,0,1", lambda i, v: v, None),
        ("450,550,650", lambda i, v: v, None),
    ],
)
def test_loggers_clocks_and_numeric_headers(header, row, fps):
    values = np.random.default_rng(0).standard_normal((20, 3)).round(4)
    lines = [header, *(",".join(map(str, row(i, one))) for i, one in enumerate(values))]
    with collect_notes():
        features, clock, _ = read_features(write("log.csv", "\n".join(lines)))
    assert np.array_equal(features, values) and (clock and round(clock.fps, 6)) == fps
