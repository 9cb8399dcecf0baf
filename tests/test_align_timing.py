"""`timing`: where each recording is ahead or behind."""

from pathlib import Path

import numpy as np
import pytest
from helpers import film, segkit, segkit_json, write
from movements import curve, played, timed, wavering

from segkit import align
from segkit.video.decoding import frames_of

pytestmark = pytest.mark.filterwarnings("ignore::segkit.core.notes.SegkitWarning")


def test_timing_gives_lags_and_phases_in_seconds():
    rows = curve(180)
    slow_middle = np.interp(np.arange(480) / 60, [0, 2, 6, 8], [0, 60, 120, 180])
    timed("reference.csv", rows, 30), timed("slow.csv", played(rows, slow_middle), 60)
    timed("short.csv", played(rows, np.r_[:60, 120:180]), 30), timed("other.csv", curve(200, seed=4), 30)
    write("phases.txt", np.repeat(["lift", "turn", "drop"], 60))
    command = ("align", "timing", "reference.csv", "slow.csv", "short.csv", "other.csv")
    found = segkit_json(*command, "--labels", "phases.txt", "-o", "phases.csv", "--plot", "lags.png")
    slow, short, other = found["targets"]
    assert found["unit"] == "seconds" and (other["belongs"], other["lag"], other["phases"]) == (False, None, [])
    np.testing.assert_allclose(slow["lag"], np.clip(np.array(found["times"]) - 2, 0, 2), atol=0.12)
    figures = [(row["duration"], row["difference"], row["lag"]) for row in slow["phases"]]
    np.testing.assert_allclose(figures, [(2, 0, 0), (4, 2, 0), (2, 0, 2)], atol=0.08)
    assert (short["phases"][1]["duration"], short["lag"][90]) == (None, None)
    assert short["lag"][150] == pytest.approx(-2, abs=0.05)
    assert "short,turn,2.000,,,\n" in Path("phases.csv").read_text() and Path("lags.png").stat().st_size
    assert segkit(*command, "--format", "csv").stdout.startswith("time,slow,short\n")
    assert align.timing(rows, [played(rows, slow_middle)]).unit == "frames"


def test_timing_shows_all_videos_in_step():
    names = [
        film(f"{i}.mp4", lengths) for i, lengths in enumerate([(20, 30, 20), (40, 10, 30), (10, 20, 40), (30, 30, 9)])
    ]
    segkit("align", "timing", *names, "--encoder", "light", "-o", "all.mp4")
    own, shown = ([frame.pixels() for frame in frames_of(Path(path))] for path in (names[0], "all.mp4"))
    height, width, _ = own[0].shape
    assert len(shown) == len(own)
    for frame in (10, 35, 60):
        tiles = shown[frame].reshape(2, height, 2, width, 3).mean(axis=(1, 3)).reshape(4, 3)
        np.testing.assert_allclose(tiles, np.tile(own[frame].mean(axis=(0, 1)), (4, 1)), atol=12)


def test_a_refused_target_does_not_decide_the_unit():
    timed("a.csv", curve(100), 30), timed("b.csv", played(curve(100), wavering(100, 250)), 60)
    assert align.timing("a.csv", ["b.csv", curve(120, seed=3)]).unit == "seconds"
    with pytest.warns(UserWarning, match="only some"):
        assert align.timing("a.csv", ["b.csv", curve(100)]).unit == "frames"
