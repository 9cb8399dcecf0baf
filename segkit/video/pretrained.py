"""Frame encoders that run a pretrained image model through transformers."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from segkit.core.arrays import Floats, unit_rows
from segkit.core.errors import SegkitError
from segkit.formats.files import digest
from segkit.video import extra
from segkit.video.light import MOTION_DIMS, Levels, Size, dithered, motion, without_jolts


@dataclass(frozen=True)
class Pretrained:
    """An image model's pooled output at unit length, followed by motion features. `model` is a hub name or a folder."""

    model: str = "facebook/dinov2-small"
    size: Size = 112
    motion: bool = True
    grain: Levels = 16
    """The most levels of noise that are added to a pixel."""
    dither: Levels = 4
    """The same for the motion features; see `dithered`."""
    device: str = "auto"

    @property
    def fingerprint(self) -> str:
        """What identifies the weights beyond the options."""
        return digest(Path(self.model)) if Path(self.model).is_dir() else ""

    def encode(self, frames: np.ndarray, previous: np.ndarray) -> Floats:
        import torch

        network = _prepared(self.model, self.device)
        with torch.inference_mode():
            output = network(normalised(_grainy(frames, self.grain), network.device).to(network.dtype)).pooler_output
        looks = unit_rows(output.flatten(1).float().cpu().numpy())
        return np.column_stack([looks, motion(frames, previous)]) if self.motion else looks

    def quick(self, frames: np.ndarray, previous: np.ndarray) -> Floats:
        return motion(frames, previous) if self.motion else np.empty((len(frames), 0), np.float32)

    def finish(self, features: Floats) -> Floats:
        return dithered(without_jolts(features), self.dither, -MOTION_DIMS) if self.motion else features


@dataclass(frozen=True)
class DINOv2(Pretrained):
    """facebook/dinov2-small, with motion features."""


@dataclass(frozen=True)
class ResNet(Pretrained):
    """microsoft/resnet-50, with motion features."""

    model: str = "microsoft/resnet-50"


def _grainy(frames: np.ndarray, grain: int) -> np.ndarray:
    """A network sees the faint patterns that a codec draws anew at each keyframe; in a still scene, each would start
    a segment. Noise hides them. It is seeded by the frames, so a video always gives the same features."""
    noise = np.random.default_rng(int(frames.sum())).integers(-grain, grain + 1, frames.shape, np.int16)
    return frames + noise


def normalised(frames: np.ndarray, device: Any) -> Any:
    """(n, height, width, 3) levels of 0 to 255 as the (n, 3, height, width) input of a model for ImageNet."""
    import torch

    mean, deviation = (255 * torch.tensor(v, device=device) for v in ([0.485, 0.456, 0.406], [0.229, 0.224, 0.225]))
    return ((torch.tensor(frames, device=device) - mean) / deviation).permute(0, 3, 1, 2)


def load_model(name: str) -> Any:
    """Only weights in safetensors are read, and no code that comes with a model is run."""
    transformers = extra("transformers")
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        return transformers.AutoModel.from_pretrained(name, use_safetensors=True, trust_remote_code=False)
    except Exception as error:
        what = "loaded from that folder" if Path(name).is_dir() else "downloaded"
        raise SegkitError(
            f"the model {name} cannot be {what} ({str(error).splitlines()[0]}). "
            "Pass --encoder FOLDER for a local copy, or --encoder light, which needs no download"
        ) from error


@lru_cache(maxsize=1)
def _prepared(name: str, wanted: str) -> Any:
    import torch

    from segkit.core.learning import choose_device

    device = choose_device(wanted)
    on_cpu = getattr(torch.cpu, "_is_avx512_bf16_supported", bool)
    bf16 = torch.cuda.is_bf16_supported(False) if device.startswith("cuda") else device == "cpu" and on_cpu()
    return load_model(name).to(device, torch.bfloat16 if bf16 else torch.float32).eval()
