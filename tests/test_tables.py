"""Columns' roles, times, frame numbers and gaps, from files and from DataFrames."""

import csv
import io
import json
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest
from helpers import plugin, process, segkit_json, write
from helpers import segkit as command
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import segkit
from segkit.core.errors import InputError
from segkit.core.notes import collect_notes
from segkit.finding import find_inputs
from segkit.reading import InputOptions

pytestmark = pytest.mark.filterwarnings("ignore::segkit.core.notes.SegkitWarning")
ROWS = np.arange(300)
MIDDLE = (ROWS >= 100) & (ROWS < 200)
NOISE, OTHER = np.random.default_rng(0).standard_normal((2, 300)).round(3)
STEP = (MIDDLE + NOISE / 10).round(3)


def read(source, **options):
    return InputOptions(**options).loader.read(source)


def saved(name="take.csv", **columns):
    pd.DataFrame(columns).to_csv(name, index=False)
    return name


def spans(found):
    return [(segment.start, segment.end, segment.label) for segment in found.segments]


@pytest.mark.parametrize(
    ("columns", "channels"),
    [
        ({"time": ROWS / 25, "thumb": OTHER, "index": STEP}, ("thumb", "index")),
        ({"thumb": OTHER, "index": (100 * STEP).astype(int)}, ("thumb", "index")),
        ({"index": ROWS, "a": STEP}, ("a",)),
        ({"activity": STEP, "light": OTHER}, ("activity", "light")),
        ({"activity": (100 * STEP).astype(int), "light": OTHER}, ("activity", "light")),
        ({"activity": 1 + MIDDLE, "light": OTHER}, ("light",)),
        ({"a": STEP, "label": MIDDLE.astype(int), "who": "ann"}, ("a",)),
        ({"T": 20 + (ROWS - 100).clip(0, 50) / 2, "flow": OTHER}, ("t", "flow")),
        ({"a": OTHER, "speed_ms": (ROWS - 100).clip(0, 50) / 10}, ("a", "speed_ms")),
        ({"a": OTHER, "reaction time": np.abs(STEP)}, ("a", "reaction time")),
        ({"time": ROWS / 25, "distance": ROWS**1.5, "a": STEP}, ("distance", "a")),
        ({"a": OTHER, "valve": MIDDLE, "load": [f"{value}%" for value in STEP]}, ("a", "valve", "load")),
    ],
)
def test_a_column_is_set_aside_only_if_name_and_values_agree(columns, channels):
    path = saved(**columns)
    pd.read_csv(path).to_parquet("take.parquet")
    nullable = pd.read_csv(path, dtype_backend="numpy_nullable")
    first, *others = map(read, [path, pd.read_csv(path), nullable, pl.read_csv(path), "take.parquet"])
    assert first.channels == channels
    for other in others:
        assert other.channels == channels and np.allclose(other.series.features, first.series.features)


def test_truth_values_and_percentages_are_numbers():
    path = write("take.csv", "valve;load\nTRUE;12,5%\nfalse;-3 %\n;7%\nTrue;0,5%\n")
    assert read(path).series.features[[0, 1, 3]].tolist() == [[1, 12.5], [0, -3], [1, 0.5]]


def test_a_rising_column_is_a_question_and_one_line_tells_the_roles():
    path = saved(position_mm=0.37 * ROWS, force=STEP, label="a")
    with pytest.raises(InputError, match=r"--time-column 1.*--columns"):
        read(path)
    assert read(path, time_column="none").channels == ("position_mm", "force")
    assert read(path, columns="Force,1").series.features[3].tolist() == pytest.approx([STEP[3], 1.11])
    with collect_notes() as notes:
        assert read(path, time_column="position_mm", time_unit="ms").clock.fps == pytest.approx(1000 / 0.37)
    assert notes == ["take.csv: time: position_mm, in ms; channels: force; left out: label (text)"]


@pytest.mark.parametrize(
    ("name", "times", "seconds"),
    [
        ("time (h)", ROWS / 4, 75 * 3600),
        ("Time [min]", ROWS, 300 * 60),
        ("timestamp", 1.7e12 + ROWS * 100 / 3, 10),
        ("timestamp", 17 * 10**14 + ROWS * 40_000, 12),
        ("when", pd.date_range("2026-05-01", periods=300, freq="min"), 18_000),
        ("when", pd.date_range("2026-05-01", periods=300, freq="h").strftime("%d/%m/%Y %H:%M"), 300 * 3600),
        ("when", pd.date_range("2026-05-01", periods=300, freq="h").strftime("%m/%d/%Y %H:%M"), 300 * 3600),
    ],
)
def test_units_of_time(name, times, seconds):
    assert read(saved(**{name: times, "a": STEP})).clock.seconds(300) == pytest.approx(seconds, rel=1e-4)


def test_a_datetime_index_gives_seconds_and_a_data_frame_comes_back():
    frame = pd.DataFrame(
        {"a": STEP, "label": MIDDLE * 1}, pd.date_range("2026-01-01", periods=300, freq="40ms", tz="UTC")
    )
    found = segkit.segment(frame)
    assert found.to_frame()[["start", "label", "end_seconds"]].values.tolist() == [[0, 0, 4], [100, 1, 8], [200, 0, 12]]
    assert found.to_frame(per_frame=True).label.tolist() == frame.label.tolist()


def test_the_first_row_is_never_lost():
    rows = "".join(f"2026-05-01T10:{minute:02}:00,{80 * (minute > 9)}\n" for minute in range(20))
    found = read(write("take.csv", "timestamp,steps\n" + rows))
    assert (found.frames, found.channels) == (20, ("steps",))
    assert read(write("take.csv", "a,b\nERR,ERR\n" + "1,2.5\n3,4.5\n" * 5)).frames == 11
    for first in ("off,off", "0.5,off", "0.5"):
        with pytest.raises(InputError, match="line 2"):
            read(write("take.csv", f"a,b\n{first}\n" + "1,2.5\n3,4.5\n" * 5))


BODY = "".join(f"{a},{b}\n" for a, b in zip(STEP[:40], OTHER, strict=False))
TIMED = "".join(f"{40 * i},{STEP[i]},{i**1.1:.2f}\n" for i in range(40))


@pytest.mark.parametrize(
    ("content", "frames", "channels"),
    [
        ("a,b\n" + ",\n" * 3 + BODY, 43, ("a", "b")),
        ("a,b\n" + "NA,NA\n" * 320 + BODY + "NaN,NaN\n,\n", 361, ("a", "b")),
        ("# made by a script on Monday\n" + BODY.replace(",", " "), 40, None),
        ("N/A,N/A\n" + BODY, 41, None),
        ("2024-03-01 10:00:00\n" + "remark\n" * 200 + "a,b\n" + BODY + "End of log\n", 40, ("a", "b")),
        ("time,a,d\nmsecs,Volts,Volts\n" + TIMED + ",3.5,7.5\n", 40, ("a volts", "d volts")),
        ("Time (ms) a d\n" + TIMED.replace(",", " "), 40, ("a", "d")),
        ("time_ms,a,Moving time (s)\n" + TIMED, 40, ("a", "moving time (s)")),
        ("Sample Index,a\n" + "".join(f"{i % 16},{STEP[i]}\n" for i in range(40)), 40, ("a",)),
    ],
    ids=range(9),
)
def test_what_stands_above_and_below_the_values(content, frames, channels):
    found = read(write("take.csv", content))
    assert (found.frames, found.channels) == (frames, channels)
    assert found.clock is None or found.clock.fps == pytest.approx(25)


def test_dates_and_times_of_day():
    when = pd.Timestamp("2024-03-01 12:50") + pd.to_timedelta(ROWS + 2880 * (ROWS >= 150), "min")
    for columns in (
        {"Date": when.strftime("%Y-%m-%d"), "Time": when.strftime("%H:%M")},
        {"when": when.strftime("%Y/%m/%d %H:%M:%S UTC")},
        {"when": when.strftime("%d-%b-%Y %I:%M:%S %p")},
        {"when": when - when[0]},
        {"date": "2024-03-01", "time": (when - when[0]).total_seconds() + 0.5},
    ):
        assert np.ptp(read(saved(**columns, a=STEP)).clock.seconds([0, 300])) == 60 * 3180
    path = saved(time=when[:100].strftime("%H:%M"), a=STEP[:100])
    assert read(path).clock is None and read(path, time_unit="min").clock.seconds(100) == 6000


def test_the_files_own_frames_are_kept_and_a_long_gap_is_missing():
    found = segkit.segment(saved(frame=ROWS + 500 * (ROWS >= 150), a=STEP), fps=10)
    assert spans(found) == [(0, 100, 0), (100, 150, 1), (150, 650, "missing"), (650, 700, 1), (700, 800, 0)]
    assert found.k == 2 and found.segments[3].start_seconds == 65
    assert spans(segkit.segment(saved(frame=ROWS + 20 * (ROWS >= 50), a=STEP)))[1] == (120, 220, 1)
    assert spans(segkit.segment(saved(frame=5 * ROWS, a=STEP)))[1] == (500, 1000, 1)
    assert spans(segkit.segment(saved(frame=1 + ROWS, a=STEP)))[1] == (100, 200, 1)


def test_a_hole_in_time_belongs_to_no_action():
    found = segkit.segment(saved(time=ROWS / 25 + 120 * (ROWS >= 150), a=STEP))
    assert [(s.start_seconds, s.end_seconds) for s in found.segments if s.label == "missing"] == [(5.96, 126)]


@pytest.mark.parametrize("width", [1, 3])
def test_short_gaps_shift_nothing_and_are_reported(width):
    lines = [",".join(map(str, [STEP[i], OTHER[i], OTHER[-i]][:width])) for i in ROWS]
    lines[50:70] = ["," * (width - 1)] * 20
    with collect_notes() as notes:
        found = segkit.segment(write("take.csv", "\n".join([",".join("abc"[:width]), *lines])))
    assert found.bounds.tolist() == [0, 100, 200, 300] and "20 of 300 frames" in notes[0]
    assert spans(segkit.segment("take.csv", max_gap=10))[1] == (50, 70, "missing")


@pytest.mark.parametrize("seed", range(5))
def test_a_bridge_in_one_channel_is_no_action(seed):
    values = np.column_stack([STEP, np.random.default_rng(seed).standard_normal((300, 2))])
    values[30:55, 1] = values[240, 0] = values[np.arange(300) % 10 > 0, 2] = np.nan
    assert segkit.segment(values[:, :2]).bounds.tolist() == [0, 100, 200, 300]
    assert not read(values).missing  # a channel that is sampled more slowly has no long gap
    values[120:180, 1] = np.nan
    assert read(values).missing == ((120, 180),)


def test_missing_frames_survive_every_export_and_given_labels():
    path = saved(frame=ROWS + 500 * (ROWS >= 150), a=STEP)
    for kind in ("csv", "json", "txt", "npy", "eaf", "vtt", "labelstudio.json"):
        command("segment", path, "--fps", 10, "-o", f"out.{kind}")
        shares = {row["label"]: row["frames"] for row in segkit_json("summary", f"out.{kind}")}
        assert shares == {"0": 200, "1": 100, "missing": 500}
    assert spans(segkit.segment(path, labels="out.txt"))[2] == (150, 650, "missing")


def test_columns_with_other_names_are_not_matched_by_position():
    saved("a.csv", x=STEP, z=OTHER), saved("b.csv", Z_acc=OTHER, X_acc=STEP)
    assert "--columns 1,2" in command("segment", "a.csv", "b.csv", "--together", code=1).stderr
    assert len(segkit_json("segment", "a.csv", "b.csv", "--together", "--columns", "1,2")) == 2
    command("extract", "a.csv", "-o", "out", "--as", "csv")
    assert read("out/a.csv").channels == ("x", "z")


def test_workbooks_with_notes_an_empty_row_and_a_stray_cell():
    book = openpyxl.Workbook()
    for row in [["a", "b"], *([] if i == 7 else [STEP[i], OTHER[i]] for i in ROWS)]:
        book.active.append(row)
    for row in (["Recorded on the roof"], ["rate", 25]):
        (book["Notes"] if "Notes" in book else book.create_sheet("Notes", 0)).append(row)
    book.save("take.xlsx")
    assert segkit.segment("take.xlsx").bounds.tolist() == [0, 100, 200, 300]
    book["Sheet"]["XFD100000"] = 1
    book.save("take.xlsx")
    with pytest.raises(InputError, match="row 100000"):
        read("take.xlsx")


def test_limits_are_checked_before_parsing(monkeypatch):
    monkeypatch.setattr(pd, "read_csv", lambda *_, **__: pytest.fail("it is parsed"))
    for content in (b"1\n" * 21_000_000, b"1," * 3_000_000, b"1," * 200_000):
        with pytest.raises(InputError, match="limit"):
            read(write("big.csv", content))


def test_a_large_array_is_mapped():
    np.save("big.npy", np.random.default_rng(0).standard_normal((300_000, 16), np.float32))
    features = read("big.npy").series.features
    assert isinstance(features.base, np.memmap)


def test_a_folder_gives_all_its_recordings_and_never_its_results():
    for name in ("in/a.npy", "in/videos/b.npy", "in/more/c.npy", "in/groundTruth/a.txt"):
        write(name, STEP)
    command("segment", "in", "-o", "in/out", "--as", "txt"), command("segment", "in", "-o", "in/all.csv")
    assert sorted(find_inputs([Path("in")])) == ["a", "b", "c"]


LAB_PLUGIN = """
import pandas, segkit

class Lab:
    suffixes = (".lab1", ".json")

    def recognises(self, file):
        return "lab" in file.json

    def read(self, file):
        return {side: pandas.DataFrame({"time_ms": range(0, 3000, 10), "a": a}) for side, a in file.json["lab"].items()}

    def read_labels(self, file):
        return [(0, 1, "rest"), (1, 2, "lift"), (2, 3, "rest")]

@segkit.hookimpl
def segkit_register(registry):
    registry.add("reader", "lab", Lab)
"""


def test_a_plugin_reads_recordings_and_labels():
    env = plugin("lab", LAB_PLUGIN)
    for name in ("in/take.lab1", "truth.json"):
        write(name, json.dumps({"lab": {"left": STEP.tolist(), "right": STEP.tolist()}}))
    found = json.loads(process("segment", "in", "--format", "json", env=env).stdout)
    assert [(one["name"], one["segments"][1]["start_seconds"]) for one in found] == [
        ("take/left", 1),
        ("take/right", 1),
    ]
    process("segment", "in", "--key", "left", "-o", "left.json", env=env)
    assert json.loads(process("score", "left.json", "truth.json", "--format", "json", env=env).stdout)["mof"] == 100


NAMES = st.sampled_from(["x", "Höhe", "acc y", "Gyro_Z", "a,b", "µV 2", 'say "hi"', "index", "activity"])


@settings(max_examples=300, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck), database=None)
@given(
    seed=st.integers(0, 1000),
    rows=st.integers(14, 400),
    names=st.lists(NAMES, min_size=2, max_size=5, unique=True),
    has_header=st.booleans(),
    dialect=st.sampled_from([",.", ";.", ";,", "\t.", "\t,", "|.", " .", " ,"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    newline=st.sampled_from(["\n", "\r\n", "\r", "\n\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    title=st.sampled_from([[], [["Session"]], [["Exported 2026-01-01"], []]]),
    time=st.sampled_from([None, ("time", 1), ("Time (ms)", 1000), ("TIME_US", 10**6)]),
    has_text=st.booleans(),
    hole=st.none() | st.integers(1, 12),
)
def test_a_table_reads_back_in_any_dialect(
    seed, rows, names, has_header, dialect, quoting, newline, encoding, title, time, has_text, hole
):
    values = np.random.default_rng(seed).normal(0, 50, (rows, len(names))).round(2) + 0.0001
    time = time if has_header else None
    table = [[f"{value:.4f}".replace(".", dialect[1]) for value in row] for row in values]
    if hole:
        table[hole][0] = "NaN" if dialect[0] == " " else ""
    header = list(names)
    if time:
        header = [time[0], *header]
        table = [[f"{i / 8 * time[1]:.4f}".replace(".", dialect[1]), *row] for i, row in enumerate(table)]
    if has_text:
        header, table = [*header, "remark"], [[*row, "as planned; fine"] for row in table]
    output = io.StringIO(newline="")
    writer = csv.writer(output, delimiter=dialect[0], quoting=quoting, lineterminator=newline)
    writer.writerows([*title, *[header] * has_header, *table])

    found = read(write("take.csv", output.getvalue().encode(encoding)))
    features = found.series.features.copy()
    if hole:
        features[hole, 0] = values[hole, 0]
    assert found.frames == rows and np.allclose(features, values, rtol=0, atol=1e-9)
    assert found.channels == (tuple(name.casefold() for name in names) if has_header else None)
    assert np.allclose(found.clock.seconds(ROWS[:rows]), ROWS[:rows] / 8) if time else found.clock is None


@pytest.mark.parametrize("beside", [{}, {"remark": ["fine"] * 300 + ["Total"]}])
def test_a_row_of_totals_is_no_frame(beside):
    path = saved(**beside, a=[*STEP, STEP.sum().round(3)], b=[*NOISE, NOISE.sum().round(3)])
    with collect_notes() as notes:
        found = read(path)
    np.testing.assert_allclose(found.series.features, np.column_stack([STEP, NOISE]), atol=1e-6)
    assert any("sums" in one for one in notes)


@pytest.mark.parametrize("values", [[*STEP, 500.0], [0.0] * 300 + [0.0], [0.0] * 150 + [1.0] + [0.0] * 149 + [1.0]])
def test_a_last_frame_is_kept_though_it_is_wild_or_equals_a_trivial_sum(values):
    assert read(saved(a=values)).frames == 301
