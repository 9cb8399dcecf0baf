"""`pair`, `transfer`, `find` and `timing`: what belongs, what is skipped, and when things happen."""

import json
from pathlib import Path

import av
import numpy as np
import pytest
from helpers import film, real, segkit, segkit_json, steps, write
from scipy.ndimage import gaussian_filter1d

from segkit import align
from segkit.align.agreement import agreement, changes, weights_of
from segkit.align.chance import independent_channels, independent_frames
from segkit.align.searching import _cheapest_ending
from segkit.align.tempo import Tempo
from segkit.align.warping.band import columns
from segkit.align.warping.corridor import Corridor, _best_local
from segkit.core.errors import InputError, UsageError
from segkit.core.pooling import even_bounds, pooled_to
from segkit.reading import InputOptions
from segkit.video.decoding import frames_of

pytestmark = pytest.mark.filterwarnings("ignore::segkit.core.notes.SegkitWarning")


def curve(frames, dims=6, seed=0, width=8):
    """A smooth random movement of deviation 1."""
    rows = gaussian_filter1d(np.random.default_rng(seed).standard_normal((frames + 200, dims)), width, axis=0)
    return rows[100:-100] / rows.std()


def played(rows, places, seed=1, noise=0.05):
    """The rows at those fractional frames, with noise."""
    found = np.column_stack([np.interp(places, np.arange(len(rows)), channel) for channel in rows.T])
    return found + np.random.default_rng(seed).normal(0, noise, found.shape)


def wavering(frames, length, seed=0):
    """Places from 0 to `frames` - 1 at an uneven pace."""
    times = np.cumsum(np.exp(0.4 * curve(length, 1, seed, length / 20)[:, 0]))
    return (times - times[0]) / np.ptp(times) * (frames - 1)


def timed(path, rows, rate):
    header = "time," + ",".join(f"c{i}" for i in range(rows.shape[1]))
    np.savetxt(path, np.column_stack([np.arange(len(rows)) / rate, rows]), delimiter=",", header=header, comments="")


def test_weights_are_those_of_the_gaussian_likelihood():
    rng = np.random.default_rng(0)
    signal = rng.standard_normal((200_000, 2))
    a, b = ((signal + rng.standard_normal(signal.shape) * [0.5, 2]) * [1, 1000] + offset for offset in (0, 7))
    expected = [-np.linalg.inv(np.cov(a[:, c], b[:, c]))[0, 1] for c in range(2)]
    np.testing.assert_allclose(2 * weights_of(*agreement(a, b)) ** 2, expected, rtol=0.03)


@pytest.mark.parametrize("frames", [1, 2, 3, 7, 50])
@pytest.mark.parametrize("reach", [2, 9])
def test_changes_mirror_the_ends(frames, reach):
    rows = np.random.default_rng(frames).standard_normal((frames, 3)) + 100
    padded = np.pad(rows, ((reach, reach), (0, 0)), "reflect", reflect_type="odd")
    expected = [padded[i + reach + 1 :][:reach].mean(axis=0) - padded[i:][:reach].mean(axis=0) for i in range(frames)]
    np.testing.assert_allclose(changes(rows, None, reach), expected, atol=1e-10)


@pytest.mark.parametrize("count", [1, 7, 20, 33, 59, 60])
def test_pooled_rows_are_the_means_of_their_runs(count):
    rows = np.random.default_rng(0).standard_normal((60, 3))
    expected = [run.mean(axis=0) for run in np.split(rows, even_bounds(60, count)[1:-1])]
    np.testing.assert_allclose(pooled_to(rows, count), expected)


def test_changes_and_counts_equal_their_definitions():
    rows = np.random.default_rng(0).standard_normal((4000, 5))
    np.testing.assert_allclose(changes(rows, 45)[9], rows[10:13].mean(axis=0) - rows[6:9].mean(axis=0))
    assert independent_channels([np.tile(rows, 3)]) == pytest.approx(5, rel=0.02)
    assert independent_frames(np.repeat(rows, 10, axis=0)) == pytest.approx(6000, rel=0.25)


@pytest.mark.parametrize("seed", range(5))
def test_the_search_kernels_equal_plain_recursions(seed):
    x, y = np.random.default_rng(seed).standard_normal((2, 40, 2)).astype(np.float32)
    costs, best = np.square(x[:, None] - y).sum(axis=2), np.zeros((41, 41))
    for i, j in np.ndindex(40, 40):
        sides = [one + 2 - costs[i, j] - 0.3 for one in (best[i, j + 1], best[i + 1, j]) if one > 0]
        best[i + 1, j + 1] = max([max(best[i, j], 0) + 2 * (2 - costs[i, j]), *sides])
    path = _best_local(x, y, *columns(40, 40, None), 2.0, 0.3)
    moved = np.diff(path, axis=0, prepend=path[:1] - 1).sum(axis=1)
    assert (moved * (2 - costs[tuple(path.T)]) - 0.3 * (moved == 1)).sum() == pytest.approx(best.max(), rel=1e-4)

    totals = costs[0]
    for row in costs[1:20]:
        totals = row + [totals[max(0, j - 4) : j + 1].min() for j in range(40)]
    np.testing.assert_allclose(_cheapest_ending(x[:20], y)[0] + np.square(x[:20]).sum(), totals, rtol=1e-3)


def test_a_corridor_holds_the_cells_near_its_path():
    path = np.array([[5, 3], [6, 9], [9, 10], [10, 14]])
    corridor = Corridor.around(path, 2, 20, 16)
    assert (corridor.top, corridor.lows.tolist()) == (3, [1, 1, 1, 1, 1, 7, 8, 8, 8, 12])
    assert corridor.highs.tolist() == [6, 12, 12, 12, 13, 16, 16, 16, 16, 16]


@pytest.mark.parametrize("dims", [3, 8, 200])
@pytest.mark.parametrize("frames", [120, 3000])
def test_match_tells_the_same_action_from_another_at_any_size(dims, frames):
    same, other = [], []
    for seed in range(5):
        rows = curve(frames, dims, seed)
        first, places = played(rows, np.arange(frames), 50), wavering(frames, int(1.4 * frames), seed)
        same.append(align.pair(first, 3 * played(rows, places, noise=0.3) + 9).match)
        other.append(align.pair(first, played(curve(frames, dims, 10 + seed), places)).match)
    assert min(same) > 0.6 and max(other) < 0.5


def test_a_recording_that_does_not_belong_gets_no_labels():
    write("a.npy", curve(150)), write("a.txt", np.repeat(["lift", "turn", "drop"], 50))
    write("takes/same.npy", played(curve(150), wavering(150, 200))), write("takes/other.npy", curve(170, seed=5))
    command = ("align", "transfer", "a.npy", "takes", "--labels", "a.txt")
    other, same = segkit_json(*command)
    assert [one["label"] for one in same["segments"]] == ["lift", "turn", "drop"] and same["match"] > 0.8
    assert [one["label"] for one in other["segments"]] == ["unknown"] and other["match"] < 0.5
    assert "other does not match a" in segkit(*command, "-o", "carried.csv").stderr
    assert segkit_json(*command, "--min-match", 0)[0]["segments"][0]["label"] == "lift"
    assert not segkit_json("align", "pair", "a.npy", "takes/other.npy")["belongs"]


def test_a_model_refuses_strangers_only_if_its_own_recordings_match():
    labels, takes = np.repeat(["a", "b"], 50), [played(curve(100), wavering(100, 90 + 9 * i, i), i) for i in range(6)]
    align.fit(takes, method=Tempo(1, 20)).save("alike.model")
    own, stranger = align.transfer(curve(100), labels, [takes[0], curve(100, seed=7)], model="alike.model")
    assert (own.classes, stranger.classes) == ({"a", "b"}, {"unknown"})
    with pytest.warns(UserWarning, match="refuse none"):
        align.fit([curve(100, seed=i) for i in range(6)], method=Tempo(1, 20)).save("unlike.model")
    assert align.pair(curve(100), curve(100, seed=7), model="unlike.model").belongs


@pytest.mark.parametrize("skipped", [[], [0], [2], [4], [1, 3]], ids=str)
@pytest.mark.parametrize("is_smooth", [False, True])
def test_a_skipped_step_is_absent(skipped, is_smooth):
    reference, labels = steps((40, 30, 50, 35, 45), noise=0.1)
    reference = played(curve(200, 8), np.arange(200), 3) if is_smooth else reference
    frames = np.flatnonzero(~np.isin(labels, skipped))
    shown = frames[np.rint(wavering(len(frames), 230)).astype(int)]
    (found,) = align.transfer(reference, labels, played(reference, shown, noise=0.1) + 2)
    assert [int(one.label) for one in found.segments] == sorted({0, 1, 2, 3, 4} - set(skipped))
    assert np.mean(np.take(found.names, found.labels).astype(int) == labels[shown]) > 0.96


def test_a_step_that_is_only_quick_is_kept():
    reference, labels = steps((40, 90, 50), noise=0.1)
    (found,) = align.transfer(reference, labels, steps((80, 4, 70), noise=0.1, seed=1)[0])
    assert found.bounds.tolist() == [0, 80, 84, 154]


@pytest.mark.parametrize(("rate", "showings"), [(30, 1), (100, 1), (12, 1), (60, 3)])
@pytest.mark.parametrize("trained", [False, True])
def test_rates_and_repeated_frames_do_not_matter(rate, showings, trained):
    rows, model = curve(180), ()
    places = wavering(180, 8 * rate // showings)
    timed("a.csv", played(rows, np.arange(180), 5), 30), timed("b.csv", played(rows, places).repeat(showings, 0), rate)
    if trained:
        for seed in range(6):
            timed(f"{seed}.csv", played(rows, wavering(180, 180, seed), seed), 30)
        align.fit([f"{seed}.csv" for seed in range(6)], method=Tempo(1, 40)).save("model")
        model = ("--model", "model")
        assert align.load("model").rate == pytest.approx(30)
    found = segkit_json("align", "pair", "b.csv", "a.csv", *model)
    assert np.abs(found["mapping"] - places.repeat(showings)).mean() / 30 < 0.05 and found["match"] > 0.9


def tripled(source, path):
    """The video at 60 frames a second, with each frame shown three times."""
    with av.open(path, "w") as container:
        pictures = [frame.pixels() for frame in frames_of(Path(source))]
        stream = container.add_stream("h264", 60, width=pictures[0].shape[1], height=len(pictures[0]))
        for picture in np.repeat(pictures, 3, axis=0):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "rgb24")))
        container.mux(stream.encode())
    return path


def test_repeated_video_frames_keep_their_motion():
    loader = InputOptions(encoder="light").loader
    plain, repeated = (
        loader.read(path).series.features[:, -360:] for path in (film("a.mp4"), tripled("a.mp4", "b.mp4"))
    )
    assert np.median(repeated.sum(axis=1)) == pytest.approx(np.median(plain.sum(axis=1)), rel=0.15)


def test_two_videos_do_not_share_their_dither():
    loader = InputOptions(encoder="light").loader
    a, b = (loader.read(film(f"{n}.mp4", (n, 10, 10))).series.features[:20, :100] for n in (30, 31))
    assert np.abs(a - b).mean() > 0.01


def test_real_swings_match_at_any_rate_and_a_fall_is_refused():
    golf, fall = real("golf"), sorted((real("falls") / "videos").iterdir())[0]
    reference, target = golf / "videos/swing46.mp4", golf / "videos/swing78.mp4"
    plain, slowed = (align.pair(reference, one, encoder="light") for one in (target, tripled(target, "b.mp4")))
    assert np.abs(plain.mapping - slowed.mapping / 3)[68:121].mean() / 30 < 0.05
    swing, other = align.transfer(reference, golf / "groundTruth/swing46", [target, fall], encoder="light")
    assert "impact" in swing.classes and other.classes == {"unknown"}


@pytest.mark.parametrize("frames", [400, 6000])
@pytest.mark.parametrize("layout", ["overlap", "middle", "inside"])
def test_partial_finds_what_two_recordings_share(frames, layout):
    shared, (a, b, c, d) = curve(frames, 4), (curve(frames // 2, 4, seed) for seed in (1, 2, 3, 4))
    first, second, start = {
        "overlap": ([a, shared], [shared, b], 0),
        "middle": ([a, shared, c], [d[:77], shared, b], 77),
        "inside": ([a, shared, c], [shared], 0),
    }[layout]
    for name, parts, seed in (("a.npy", first, 1), ("b.npy", second, 2)):
        write(name, played(np.concatenate(parts), np.arange(sum(map(len, parts))), seed, 0.03))
    found = segkit_json("align", "pair", "a.npy", "b.npy", "--partial", "-o", "pair.csv")
    matched = {i: j for i, j in enumerate(found["mapping"]) if j is not None}
    assert abs(min(matched) - frames // 2) <= 1 and abs(len(matched) - frames) <= 2 and found["match"] > 0.7
    assert max(abs(j - start - (i - frames // 2)) for i, j in matched.items()) <= 2
    assert Path("pair.csv").read_text().startswith("a_frame,b_frame\n0,\n")


def test_partial_gives_no_counterparts_where_nothing_is_shared():
    assert align.pair(curve(400, 4), curve(450, 4, 1), partial=True).mapping.mask.all()
    with pytest.raises(UsageError, match="only one"):
        align.pair(curve(40), curve(40), partial=True, band=3)


@pytest.mark.parametrize("is_smooth", [False, True])
def test_long_pairs_cost_nearly_what_exact_dtw_does(is_smooth):
    if is_smooth:
        a, b = played(curve(9000), np.arange(9000), noise=0.3), played(curve(9000), wavering(9000, 8000), 2, 0.3)
    else:
        a, b = steps((2000, 4000, 3000))[0], steps((3500, 2500, 2000), seed=1)[0]
    found = align.pair(a, b)
    assert found.cost <= 1.005 * align.dtw(*found.spaces).cost


def test_a_long_subsequence_is_found_to_the_frame():
    rows = curve(20_000)
    assert align.pair(rows[7000:9000] + 1, rows, subsequence=True).mapping.tolist() == list(range(7000, 9000))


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


@pytest.mark.parametrize("frame", [0, 70, 299])
def test_one_wild_frame_changes_nothing(frame):
    rows, places = curve(200, 4), wavering(200, 300)
    spoiled = played(rows, places)
    spoiled[frame] += 100
    found = align.pair(spoiled, rows)
    assert np.abs(found.mapping - places).mean() < 1 and found.match > 0.9
    assert len(align.find(rows, spoiled)) == 1


def test_a_plain_ramp_is_not_shifted_or_scaled():
    places = wavering(200, 300)
    assert np.abs(align.pair(places, np.arange(200.0)).mapping - places).max() < 2


@pytest.mark.parametrize("skipped", range(5))
def test_a_skipped_step_leaves_no_sliver_in_a_slow_clean_signal(skipped):
    rows, labels = curve(200, 12, width=30), np.arange(200) // 40
    (found,) = align.transfer(rows, labels, rows[labels != skipped])
    assert found.classes == set("01234") - {str(skipped)}


def test_a_refused_target_does_not_decide_the_unit():
    timed("a.csv", curve(100), 30), timed("b.csv", played(curve(100), wavering(100, 250)), 60)
    assert align.timing("a.csv", ["b.csv", curve(120, seed=3)]).unit == "seconds"
    with pytest.warns(UserWarning, match="only some"):
        assert align.timing("a.csv", ["b.csv", curve(100)]).unit == "frames"
