"""`pair` and `transfer`: what belongs, what is shared, and what is skipped."""

from pathlib import Path

import av
import numpy as np
import pytest
from helpers import film, real, segkit, segkit_json, steps, write
from movements import curve, played, timed, wavering

from segkit import align
from segkit.align.tempo import Tempo
from segkit.core.errors import UsageError
from segkit.reading import InputOptions
from segkit.video.decoding import frames_of

pytestmark = pytest.mark.filterwarnings("ignore::segkit.core.notes.SegkitWarning")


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
