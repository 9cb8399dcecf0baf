"""Containers, codecs and models as users bring them. The videos are red for two seconds, and then blue for two."""

from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from helpers import film, segkit, segkit_json
from PIL import Image

from segkit.core.errors import SegkitError
from segkit.video import pixels
from segkit.video.decoding import frames_of
from segkit.video.pretrained import Pretrained

av = pytest.importorskip("av")
LIGHT = ("--encoder", "light")


def two_colours(path, codec="h264", late=0, keep=lambda packet: packet, **context):
    with av.open(path, "w") as container:
        stream = container.add_stream(codec, 25, {"qp": "20"} if codec == "h264" else {}, width=176, height=144)
        for name, value in context.items():
            setattr(stream.codec_context, name, value)
        if late:
            sound = container.add_stream("aac", 8000)
            silence = av.AudioFrame.from_ndarray(np.zeros((1, 40_000), "f4"), "fltp", "mono")
            silence.sample_rate, silence.pts = 8000, 0
            container.mux(sound.encode(silence) + sound.encode())
        for i in range(101):
            frame = av.VideoFrame.from_ndarray(np.full((144, 176, 3), [220, 0, 0] if i < 50 else [0, 0, 220], "u1"))
            frame.pts = late + i
            container.mux(list(filter(None, map(keep, stream.encode(frame if i < 100 else None)))))
    return path


def times(*arguments):
    (found,) = segkit_json("segment", *arguments, *LIGHT)
    return [round(segment["start_seconds"], 2) for segment in found["segments"]]


@pytest.mark.parametrize(
    ("name", "codec"),
    [
        ("a.avi", "h264"),
        ("a.mpg", "mpeg2video"),
        ("a.ts", "h264"),
        ("a.m2ts", "h264"),
        ("a.3gp", "h263"),
        ("a.nut", "ffv1"),
    ],
)
def test_any_container_in_a_folder_is_read_with_a_players_times(name, codec):
    Path("in").mkdir()
    two_colours(f"in/{name}", codec)
    Path("in/code.ts").write_text("export const a = 1;\n" * 99), Image.new("RGB", (9, 9)).save("in/plot.png")
    assert times("in") == [0, 2]


def test_a_picture_that_starts_after_the_sound():
    assert times(two_colours("late.mp4", late=25)) == [1, 3]


def test_empty_packets_repeat_the_last_frame(monkeypatch):
    from segkit.video import decoding

    class Emptied:
        """The video as Theora stores it: a frame that equals the last has a packet without data."""

        def __init__(self, container):
            self.container = container

        def __getattr__(self, name):
            return getattr(self.container, name)

        def demux(self):
            for packet in self.container.demux():
                empty = av.Packet()
                empty.stream, empty.pts, empty.time_base = packet.stream, packet.pts, packet.time_base
                yield empty if packet.pts and packet.pts != 2000 else packet

    with av.open(two_colours("a.mkv", "ffv1", gop_size=1)) as container:
        found = list(decoding._decoded(Path("a.mkv"), Emptied(container), container.streams.video[0], 0, []))
    assert [round(25 * time) for _, time in found] == list(range(100))
    assert [frame.to_ndarray(format="rgb24")[0, 0].argmax() for frame, _ in found] == [0] * 50 + [2] * 50


def test_lost_frames_are_reported_with_their_times():
    with av.open(two_colours("bad.mp4", gop_size=1)) as container:
        places = [(packet.pos, packet.size) for packet in container.demux()][20:23]
    with Path("bad.mp4").open("r+b") as file:
        for start, size in places:
            file.seek(start), file.write(b"\xff" * size)
    two_colours("short.mkv", keep=lambda packet: None if 20 <= packet.pts < 30 else packet, gop_size=1)
    for name, report in {"bad.mp4": "3 frames are lost, at 0.80 to 0.92 s", "short.mkv": "0.80 to 1.20 s"}.items():
        assert report in segkit("segment", name, *LIGHT).stderr and times(name) == [0, 2]


def test_clips_keep_their_shape_and_replace_earlier_ones():
    two_colours("a.mp4", sample_aspect_ratio=Fraction(2))
    segkit("segment", "a.mp4", *LIGHT, "--clips", "clips")
    film("clips/a-009-mine.mp4")
    segkit("segment", "a.mp4", *LIGHT, "--clips", "clips", "--k", 1, "--force")
    assert sorted(path.name for path in Path("clips").iterdir()) == ["a-001-0.mp4", "a-009-mine.mp4"]
    assert next(frames_of(Path("clips/a-001-0.mp4"))).pixels().shape == (144, 352, 3)


def test_deep_pictures_and_hdr_keep_their_levels():
    Image.fromarray(np.full((8, 8), 100 * 257, np.uint16)).save("1.png")
    assert pixels.picture_pixels(Path("1.png"), (4, 4)).mean() == 100
    # In PQ, 203 cd/m^2 is the white of paper, and 1 cd/m^2 is nearly black.
    white, dark = (pixels._tone_mapped(np.full((1, 1, 3), int(level * 65535)), True).mean() for level in (0.58, 0.15))
    assert white > 180 and dark < 30
    plain, hdr = (next(frames_of(Path(two_colours(f"{n}.mp4", color_trc=n)))).pixels()[0, 0, 0] for n in (1, 16))
    assert abs(int(plain) - 220) < 5 and hdr > 250


def test_a_resolution_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(pixels, "MAX_PIXELS", 1000)
    assert "176 x 144 is past the limit" in segkit("segment", two_colours("a.mp4"), *LIGHT, code=1).stderr


SMALL = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
PICTURE = {**SMALL, "image_size": 64, "patch_size": 16}
PREPROCESSOR = '{"size": {"height": 64, "width": 64}, "image_mean": [0.5, 0.5, 0.5], "image_std": [0.5, 0.5, 0.5]}'


@pytest.mark.parametrize("kind", ["ViTForImageClassification", "ViTMAEModel", "CLIPModel", "SiglipModel"])
def test_a_model_gets_its_own_preprocessing_and_no_random_weights(kind):
    import torch

    from segkit.video import pretrained

    model_class = getattr(pytest.importorskip("transformers"), kind)
    options = {"vision_config": PICTURE, "text_config": SMALL} if kind[:3] != "ViT" else PICTURE
    model_class(model_class.config_class(**options)).save_pretrained(kind)
    Path(kind, "preprocessor_config.json").write_text(PREPROCESSOR)
    frames = np.random.default_rng(0).integers(256, size=(2, 64, 64, 3), dtype=np.uint8)
    encoder, seen, results = Pretrained(str(Path(kind).absolute()), motion=False, grain=0), [], []
    for _ in range(2):
        pretrained._prepared.cache_clear()
        network = pretrained._prepared(encoder.model, "auto")
        network.register_forward_pre_hook(lambda _, __, named: seen.append(named["pixel_values"]), with_kwargs=True)
        results.append(encoder.encode(frames, frames))
    assert encoder.size == 64 and np.array_equal(*results)
    assert torch.allclose(seen[0].float().cpu().permute(0, 2, 3, 1), torch.tensor(frames) / 127.5 - 1, atol=0.01)


def test_a_model_that_lacks_weights_is_refused():
    transformers = pytest.importorskip("transformers")
    transformers.ViTModel(transformers.ViTConfig(**PICTURE)).save_pretrained("vit")
    transformers.ViTConfig(**PICTURE | {"num_hidden_layers": 2}).save_pretrained("vit")
    Path("vit/preprocessor_config.json").write_text(PREPROCESSOR)
    with pytest.raises(SegkitError, match="no trained weights"):
        Pretrained(str(Path("vit").absolute())).encode(*np.zeros((2, 1, 64, 64, 3), np.uint8))
