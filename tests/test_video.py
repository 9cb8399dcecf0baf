import json
import sys
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from helpers import QUICK, film, pictures, real, segkit, segkit_json, tiny_resnet, write
from PIL import Image

from segkit import Series, align, fit, load, segment
from segkit.align.lav import LAV
from segkit.align.models import Model
from segkit.core.errors import InputError
from segkit.datasets.breakfast import Breakfast
from segkit.reading import InputOptions
from segkit.video.decoding import frames_of
from segkit.video.light import Light, Pixels, motion
from segkit.video.pretrained import Pretrained
from segkit.video.sampling import nearest_in_shot

av = pytest.importorskip("av")
LIGHT = ("--encoder", "light")


def frame_folder(path, lengths=(20, 30, 25)):
    Path(path).mkdir(parents=True)
    for i, picture in enumerate(pictures(lengths), 1):
        Image.fromarray(picture).save(f"{path}/{i}.jpg")


def encoded_video(path, frames):
    with av.open(path, "w") as container:
        stream = container.add_stream("h264", 30, {"qp": "30", "g": "30"}, width=80, height=48)
        for picture in frames:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "rgb24")))
        container.mux(stream.encode())
    return path


def scenes(path, columns=slice(None)):
    return [int(frame.pixels()[24:, columns].mean((0, 1)).argmax()) for frame in frames_of(Path(path))]


@pytest.mark.parametrize(
    ("name", "codec", "rate"), [("a.mp4", "h264", Fraction(30000, 1001)), ("a.AVI", "mpeg4", 15), ("a.mkv", "h264", 24)]
)
def test_segments_are_in_the_videos_frames_and_seconds(name, codec, rate):
    found = segment(film(name, rate=rate, codec=codec), 3, encoder="light")
    assert found.bounds.tolist() == [0, 20, 50, 75]
    assert (found.clock.fps, found.clock.edges) == (pytest.approx(float(rate), abs=1e-9), None)


def test_a_variable_rate_keeps_real_timestamps():
    times = np.cumsum([0, *np.random.default_rng(0).integers(10, 120, 74)])
    found = segment(film("a.mp4", milliseconds=times), 3, encoder="light")
    assert [s.start_seconds for s in found.segments] == pytest.approx(times[[0, 20, 50]] / 1000)


def test_sampling_keeps_source_frames():
    film("a.mp4", (100, 150, 125))
    with pytest.warns(UserWarning, match="75 of 375"):
        found = segment("a.mp4", 3, encoder="light", budget=80)
    assert found.frames == 375 and np.abs(found.bounds - [0, 100, 250, 375]).max() <= 3
    segkit("extract", "a.mp4", "-o", "out", "--budget", 80, *LIGHT)
    assert len(np.load("out/a.npy")) == 375


def test_motion_is_taken_five_times_a_second_and_cuts_fall_on_their_frames(monkeypatch):
    film("a.mp4", (203, 24, 151))
    model, encoded = Pretrained(str(tiny_resnet())), []
    monkeypatch.setattr(
        Pretrained, "encode", lambda *given, run=Pretrained.encode: encoded.append(len(given[1])) or run(*given)
    )
    with pytest.warns(UserWarning, match="76 of 378"):
        assert InputOptions(encoder=model, budget=10).loader.read("a.mp4").series.stride == 5
        assert segment("a.mp4", encoder="light", budget=10).bounds.tolist() == [0, 203, 227, 378]
    assert sum(encoded) == 10


def test_a_held_row_comes_from_its_own_shot():
    assert nearest_in_shot(9, 4, []).tolist() == [0, 0, 0, 1, 1, 1, 1, 2, 2]
    assert nearest_in_shot(9, 4, [1, 8]).tolist() == [0, 1, 1, 1, 1, 1, 1, 1, 2]


@pytest.mark.parametrize(("shots", "dither"), [([30, 45, 38], 4), ([20, 30, 25], 1)])
def test_a_looped_video_has_each_of_its_shots_each_time(shots, dither):
    """At the default dither, shots of under a second are found with only a few draws of the noise."""
    found = segment(encoded_video("a.mp4", np.tile(pictures(shots), (20, 1, 1, 1))), encoder=Light(dither=dither))
    assert found.ids.tolist() == [0, 1, 2] * 20 and np.diff(found.bounds).tolist() == shots * 20


def test_still_shots_are_not_split_at_keyframes_and_movement_ends_at_its_cut():
    ramp = np.linspace(0, 255, 80)[None, :, None] * np.ones((48, 1, 1))
    shots = [(ramp * tint).astype(np.uint8) for tint in ([1, 1, 1], [1, 0.2, 0], [0, 0.5, 1])]
    frames = np.repeat(shots, [90, 120, 90], axis=0)
    assert segment(encoded_video("still.mp4", frames), encoder="light").bounds.tolist() == [0, 90, 210, 300]
    frames[:90] = [np.roll(shots[0], 7 * i, axis=1) for i in range(90)]
    assert segment(encoded_video("moving.mp4", frames), 3, encoder="light").bounds.tolist() == [0, 90, 210, 300]


def test_a_model_remembers_its_encoder():
    film("a.mp4"), film("b.mp4", (30, 10, 30))
    segkit("segment", "a.mp4", "--save-model", "model", "--set", "light.size=64", *LIGHT)
    assert [s["end"] for s in segkit_json("segment", "b.mp4", "--model", "model")[0]["segments"]] == [30, 40, 70]
    fit("a.mp4", encoder=Light(64)).save("again")
    assert load("again").encoding == load("model").encoding and load("again").encoding["light.size"] == 64
    assert "light" in segkit("segment", write("a.npy", np.eye(9)), "--model", "model", code=1).stderr


def test_an_alignment_model_that_states_no_dither_gets_none():
    Model("tempo", 531, {}, encoder={"encoder": "light", "light.size": 56}).save("model")
    assert align.load("model").encoder["light.dither"] == 0


def test_a_phones_rotation_is_applied():
    upright = next(frames_of(film("a.mp4", rotation=-90))).pixels()  # a quarter turn clockwise, as portrait phones do
    assert upright.shape == (80, 48, 3) and upright[:12, -12:].min() > 200


def test_folders_of_frames_are_read_in_numeric_order():
    frame_folder("clips/one")
    (found,) = segkit_json("segment", "clips", "--k", 3, "--fps", 10, *LIGHT)
    assert (found["name"], [s["end_seconds"] for s in found["segments"]]) == ("one", [2, 5, 7.5])


def test_the_cache_goes_by_content_and_settings_and_survives_faults(monkeypatch):
    calls, encode = [], Light.encode

    def counted(*arguments):
        calls.append(1)
        if len(calls) == 2:
            raise KeyboardInterrupt
        return encode(*arguments)

    def encodes(path, size=56):
        before = len(calls)
        InputOptions(encoder=Light(size)).loader.read(path)
        return len(calls) > before

    monkeypatch.setattr(Light, "encode", counted)
    with pytest.raises(KeyboardInterrupt):
        encodes(film("a.mp4"))
    assert not list(Path("cache").glob("*"))
    assert encodes("a.mp4") and not encodes(Path("a.mp4").rename("b.mp4"))
    write(next(Path("cache").iterdir()), b"PK damaged")
    assert encodes("b.mp4") and encodes("b.mp4", 64) and encodes(film("b.mp4", (5, 5, 5)))


@pytest.mark.parametrize(
    ("name", "options"), [("a.mp4", {}), ("a.mp4", {"movflags": "faststart"}), ("a.mkv", {})], ids=str
)
def test_a_truncated_file_is_named_as_such(name, options):
    whole = film(name, (80, 80, 80), options=options).read_bytes()
    write(name, whole[: len(whole) * 6 // 10])
    assert "truncated" in segkit("segment", name, *LIGHT, code=1).stderr
    assert not list(Path("cache").glob("*"))


def test_audio_a_missing_extra_and_a_missing_model_are_named(monkeypatch):
    with av.open("talk.mp4", "w") as container:
        stream = container.add_stream("aac", 8000)
        frame = av.AudioFrame.from_ndarray(np.zeros((1, 8000), np.float32), "fltp", "mono")
        frame.sample_rate = 8000
        container.mux(stream.encode(frame) + stream.encode())
    assert "only audio" in segkit("segment", "talk.mp4", code=1).stderr
    write("empty/config.json", "{}")
    assert "--encoder light" in segkit("segment", film("a.mp4"), "--encoder", "empty", code=1).stderr
    monkeypatch.setitem(sys.modules, "av", None)
    assert 'pip install ".[video]"' in segkit("segment", "a.mp4", code=1).stderr


def test_clips_and_side_by_side_show_the_right_frames():
    film("a.mp4"), film("b.mp4", (40, 10, 35))
    segkit("segment", "a.mp4", "--k", 3, "--clips", "clips", *LIGHT)
    assert [scenes(path) for path in sorted(Path("clips").iterdir())] == [[0] * 20, [1] * 30, [2] * 25]
    segkit("align", "pair", "a.mp4", "b.mp4", "-o", "synced.mp4", *LIGHT)
    assert scenes("synced.mp4", slice(80)) == scenes("synced.mp4", slice(80, None)) == scenes("a.mp4")


def test_official_downloads():
    for view in ("cam01/P03_tea", "stereo/P03_tea_ch0", "stereo/P03_tea_ch1"):
        film(f"b/BreakfastII_15fps_qvga_sync/P03/{view}.avi", codec="mpeg4")
        write(f"b/BreakfastII_15fps_qvga_sync/P03/{view}.avi.labels", "1-20 SIL \n21-50 pour \n51-75 stir \n")
    film("s/rgb/rgb-01-1.avi", codec="mpeg4")
    write("s/timestamps/timestamps-01-1.txt", "".join(f"{1000 + 33 * i} frame{i}.pgm\n" for i in range(75)))
    lines = ["1660 2617 prepare_dressing", "1660 2000 add_oil_prep", "2033 2617 add_oil_core"]
    write("s/ann-ts/activityAnnotations/01-1-activityAnnotation.txt", "\n".join(lines))
    for dataset, root, names in (
        ("breakfast", "b", ["P03_cam01_P03_tea", "P03_stereo01_P03_tea"]),
        ("50salads", "s", ["rgb-01-1"]),
    ):
        found = segkit_json(
            "train", "--dataset", dataset, "--root", root, "--method", "raw", "--clusterers", "steps", *LIGHT
        )
        assert (found["scores"]["steps"]["mof"], found["params"]["encoder"]) == (100, "light")
        assert [one["name"] for one in segkit_json("runs", "show", found["run"])["recordings"]] == names


def test_a_datasets_usual_rate_is_only_for_files_without_one():
    video, features = film("a.mp4", rate=30), write("a.npy", np.eye(3))
    assert [Breakfast(encoder=Light()).loader.read(path).clock.fps for path in (video, features)] == [30, 15]
    assert Breakfast(encoder=Light(), fps=10).loader.read(video).clock.fps == 10


def test_penn_pouring_and_ikea_layouts():
    phases, database = np.repeat(range(3), (6, 7, 8)), {}
    for split, names in {"train": ["0001", "0002"], "val": ["0003", "0004"]}.items():
        write(f"pouring/npyrecords/pouring_{split}.npy", np.array({name: {"labels": phases} for name in names}))
        for name in names:
            (
                frame_folder(f"pouring/{split}/{name}", (6, 7, 8)),
                frame_folder(f"penn/Penn_Action/frames/{name}", (6, 7, 9)),
            )
            write(f"penn/penn_action_labels/{split}/squats/{name}.npy", phases)
            film(
                f"ikea/ANU_ikea_dataset_video/Kallax_Shelf_Drawer/{name}/dev3/images/scan_video.avi",
                (6, 7, 8),
                codec="mpeg4",
            )
            spans = [
                {"label": label, "segment": span} for label, span in {"NA": [0, 5], "a": [6, 12], "b": [13, 20]}.items()
            ]
            database[f"Kallax_Shelf_Drawer/{name}"] = {
                "subset": "training" if split == "train" else "testing",
                "annotation": spans,
            }
    write("ikea/gt_segments.json", json.dumps({"database": database}))
    for name in ("penn", "pouring", "ikea"):
        found = segkit_json("align", "train", "--dataset", name, "--root", name, "--method", "raw", *LIGHT)
        assert (found["videos"], found["scores"]["raw"]["phase_accuracy"]) == (4, 100)


def test_a_run_on_feature_files_records_no_encoder():
    write("set/features/a.npy", np.eye(9))
    assert "encoder" not in segkit_json("train", "--dataset", "folder", "--root", "set", *QUICK)["params"]


def test_a_model_from_a_local_folder_is_an_encoder():
    segkit("extract", film("a.mp4"), "-o", ".", "--encoder", tiny_resnet(), "--set", "pretrained.motion=false")
    assert np.load("a.npy").shape == (75, 16)


def test_lav_trains_end_to_end_from_pixels_and_remembers_its_encoder():
    film("set/videos/a.mp4", (4, 5, 3)), film("set/videos/b.mp4", (3, 3, 6))
    options = {
        "backbone": tiny_resnet(),
        "updates": 20,
        "sigma": 1,
        "lr": 1e-4,
        "pairs": 1,
        "frames": 4,
        "context": 2,
        "gap": 2,
    }
    sets = [part for key, value in options.items() for part in ("--set", f"lav.{key}={value}")]
    pixels = ("--method", "lav", "--encoder", "pixels", "--set", "pixels.size=64")
    segkit("align", "train", "--dataset", "folder", "--root", "set", *pixels, *sets, "-o", "model")
    model = align.load("model")
    before = pytest.importorskip("safetensors.numpy").load_file("resnet/model.safetensors")
    assert not np.allclose(
        model.arrays["network.backbone.0.embedder.convolution.weight"], before["embedder.embedder.convolution.weight"]
    )
    assert (
        len(segkit_json("align", "pair", "set/videos/a.mp4", "set/videos/b.mp4", "--model", "model")["mapping"]) == 12
    )
    with pytest.raises(InputError, match="dimensions"):
        model.embed(np.eye(3))


def test_the_papers_encoder_learns():
    """A square crosses the picture at two paces. With the same draws and no learning, the loss stays far higher."""
    clips = []
    for frames in (12, 17):
        pixels = np.zeros((frames, 32, 32, 3), np.uint8)
        for frame, left in enumerate(np.linspace(0, 24, frames).astype(int)):
            pixels[frame, 8:24, left : left + 8] = 255
        clips.append(Series(pixels.reshape(frames, -1), np.arange(frames)))
    method = LAV(updates=25, pairs=1, frames=6, context=2, gap=1, sigma=3, lr=1e-4, backbone=str(tiny_resnet()))
    trained, idle = (replace(method, lr=lr).fit(clips, 1, 0) for lr in (1e-4, 1e-12))
    assert np.mean(trained.losses[-5:]) < 0.7 * np.mean(idle.losses[-5:])
    np.testing.assert_allclose(np.linalg.norm(trained.embed(clips[0]), axis=1), 1, atol=1e-5)


def test_the_papers_encoder_runs_on_a_real_backbone():
    loader = InputOptions(encoder=Pixels(64), budget=16).loader
    clips = [loader.read(real("golf") / f"videos/swing{i}.mp4").series for i in (56, 75)]
    model = LAV(updates=2, pairs=1, frames=6, context=2, gap=2, backbone="microsoft/resnet-50").fit(clips, 1, 0)
    np.testing.assert_allclose(np.linalg.norm(model.embed(clips[0]), axis=1), 1, atol=1e-5)


def test_the_shape_of_a_movement_is_the_same_anywhere_in_the_picture():
    frames = np.zeros((3, 56, 56, 3), np.uint8)
    frames[0, 5:15, 5:9] = frames[1, 30:40, 41:45] = frames[2, 5:9, 5:15] = 255
    here, there, other = motion(frames, np.zeros_like(frames))[:, -256:]
    assert np.allclose(here, there, atol=1e-3) and not np.allclose(here, other, atol=0.05)


def test_a_cut_is_no_movement():
    moving = InputOptions(encoder=Light()).loader.read(film("a.mp4")).series.features[:, -360:].sum(axis=1)
    assert moving[[20, 50]].max() < 1.5 * np.median(moving)


def test_slides_are_not_split_at_keyframes():
    real("golf")  # the model is downloaded only where real data is tested too
    rng = np.random.default_rng(0)
    with av.open("slides.mp4", "w") as container:
        stream = container.add_stream("h264", 25, {"qp": "28", "g": "25"}, width=320, height=240)
        for length in (70, 90, 60):
            slide = np.full((240, 320, 3), 235)
            for top in range(30, 200, 22):
                slide[top : top + 8, 20 : rng.integers(40, 300)] = 30
            for _ in range(length):
                picture = (slide + rng.integers(-5, 6, slide.shape)).astype(np.uint8)
                container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "rgb24")))
        container.mux(stream.encode())
    assert segment("slides.mp4").bounds.tolist() == pytest.approx([0, 70, 160, 220], abs=4)


def test_the_default_encoder_on_a_real_video():
    root = real("weizmann-video")
    segkit("segment", root / "videos/eli.mp4", "--k", 10, "-o", "eli.eaf")
    assert segkit_json("score", "eli.eaf", root / "groundTruth/eli")["mof"] > 85
