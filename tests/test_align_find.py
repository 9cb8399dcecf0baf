"""`find`: every occurrence of an example, and no others."""

import json
from pathlib import Path

import numpy as np
import pytest
from helpers import segkit, segkit_json, steps
from movements import curve, played, timed, wavering

from segkit import align
from segkit.core.errors import InputError

pytestmark = pytest.mark.filterwarnings("ignore::segkit.core.notes.SegkitWarning")


def planted(query, paces, gap, dims, seed=0):
    """A recording of other movements, with the query at those paces between them; and where it is."""
    parts, spans = [], []
    for i, pace in enumerate(paces):
        parts += [curve(gap, dims, 100 + 10 * seed + i)] if gap else []
        start = sum(map(len, parts))
        parts.append(played(query, wavering(len(query), round(len(query) / pace), i), noise=0))
        spans.append((start, start + len(parts[-1])))
    rows = np.concatenate([*parts, curve(300, dims, 99)])
    return played(rows, np.arange(len(rows)), seed, 0.1), spans


@pytest.mark.parametrize("dims", [3, 40])
@pytest.mark.parametrize(("gap", "drift"), [(500, 0), (0, 0), (500, 6)])
def test_find_gives_every_occurrence_and_no_others(dims, gap, drift):
    query = curve(100, dims, 1)
    rows, spans = planted(query, [1, 0.35, 2.5, 0.7, 1.4, 1], gap, dims)
    found = align.find(query, rows + np.linspace(0, drift, len(rows))[:, None])
    assert len(found) == len(spans) and min(one.match for one in found) > 0.6
    for one, (start, end) in zip(found, spans, strict=True):
        assert abs(one.start - start) + abs(one.end - end) < 0.12 * (end - start)


@pytest.mark.parametrize("dims", [3, 8, 40])
def test_find_gives_nothing_where_there_is_nothing(dims):
    assert [align.find(curve(100, dims, seed), curve(20_000, dims, 50 + seed)) for seed in range(4)] == [[]] * 4


def test_find_covers_held_poses_but_not_a_whole_rest():
    query, rows = steps((20, 30, 20), noise=0.1)[0], steps((90, 35, 40, 30, 90), [3, 0, 1, 2, 4], noise=0.1, seed=1)[0]
    assert [(one.start, one.end) for one in align.find(query, rows)] == [(90, 195)]
    bump = np.pad(curve(60, 3) * np.hanning(60)[:, None], ((10, 10), (0, 0)))
    (found,) = align.find(played(bump, np.arange(80)), played(np.pad(bump, ((500, 500), (0, 0))), np.arange(1080), 2))
    assert abs(found.start - 500) < 12 and abs(found.end - 580) < 12


def test_the_find_command_prints_and_writes_occurrences():
    rows, spans = planted(curve(100, 6, 1), [1, 0.5], 300, 6)
    timed("query.csv", curve(100, 6, 1), 30), timed("long.csv", rows, 30), timed("none.csv", curve(900, 6, 8), 30)
    found = segkit_json("align", "find", "query.csv", "long.csv", "-o", "found.json")
    np.testing.assert_allclose(
        [(one["start_seconds"], one["end_seconds"]) for one in found], np.divide(spans, 30), atol=0.2
    )
    saved = json.loads(Path("found.json").read_text())[0]["segments"]
    assert [(s["start"], s["end"]) for s in saved if s["label"] == "query"] == [(s["start"], s["end"]) for s in found]
    assert segkit_json("align", "find", "query.csv", "none.csv") == []
    assert "no occurrences" in segkit("align", "find", "query.csv", "none.csv").stdout
    with pytest.raises(InputError, match="example first"):
        align.find("long.csv", "query.csv")
    with pytest.raises(InputError, match="which differ"):
        align.find(np.ones((30, 6)), rows)
