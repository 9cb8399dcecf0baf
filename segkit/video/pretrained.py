"""Frame encoders that run a pretrained image model through transformers."""

import inspect
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import numpy as np
from annotated_types import Ge, Le

from segkit.core.arrays import Floats, unit_rows
from segkit.core.errors import SegkitError
from segkit.core.notes import note
from segkit.formats.files import digest
from segkit.video import extra
from segkit.video.light import MOTION_DIMS, Levels, Size, dithered, motion, without_jolts

_DINOV2, _RESNET = "facebook/dinov2-small", "microsoft/resnet-50"


class Preprocessing(NamedTuple):
    """A model's picture size, and the mean and deviation of levels from 0 to 1. Default: ImageNet's."""

    size: int = 224
    mean: Any = (0.485, 0.456, 0.406)
    deviation: Any = (0.229, 0.224, 0.225)


_IMAGENET = Preprocessing()


@dataclass(frozen=True)
class Pretrained:
    """An image model's pooled output at unit length, followed by motion features. `model` is a hub name or a folder."""

    model: str = _DINOV2
    size: Annotated[int, Ge(0), Le(1024)] = 0
    """The side of the square that the model sees. 0 stands for the model's own."""
    motion: bool = True
    grain: Levels = 16
    """The most levels of noise that are added to a pixel."""
    dither: Levels = 4
    """The same for the motion features; see `dithered`."""
    device: str = "auto"

    def __post_init__(self) -> None:
        if not self.size:
            object.__setattr__(self, "size", _preprocessing(self.model).size)
        if self.size < 56:
            raise ValueError(f"the size must be at least 56, not {self.size}")

    @property
    def fingerprint(self) -> str:
        """What identifies the weights beyond the options."""
        return digest(Path(self.model)) if Path(self.model).is_dir() else ""

    def encode(self, frames: np.ndarray, previous: np.ndarray) -> Floats:
        import torch

        network, steps = _prepared(self.model, self.device), _preprocessing(self.model)
        weights = next(network.parameters())
        pixels = normalised(_grainy(frames, self.grain), weights.device, steps).to(weights.dtype)
        with torch.inference_mode():
            output = _pooled_output(self.model, network, pixels)
        looks = unit_rows(output.flatten(1).float().cpu().numpy())
        return np.column_stack([looks, motion(frames, previous)]) if self.motion else looks

    def quick(self, frames: np.ndarray, previous: np.ndarray) -> Floats:
        return motion(frames, previous) if self.motion else np.empty((len(frames), 0), np.float32)

    def finish(self, features: Floats) -> Floats:
        return dithered(without_jolts(features), self.dither, -MOTION_DIMS) if self.motion else features


@dataclass(frozen=True)
class DINOv2(Pretrained):
    """facebook/dinov2-small, with motion features."""

    size: Size = 112


@dataclass(frozen=True)
class ResNet(Pretrained):
    """microsoft/resnet-50, with motion features."""

    model: str = _RESNET
    size: Size = 112


def _grainy(frames: np.ndarray, grain: int) -> np.ndarray:
    """A network sees the faint patterns that a codec draws anew at each keyframe; in a still scene, each would start
    a segment. Noise hides them. It is seeded by the frames, so a video always gives the same features."""
    noise = np.random.default_rng(int(frames.sum())).integers(-grain, grain + 1, frames.shape, np.int16)
    return frames + noise


def normalised(frames: np.ndarray, device: Any, steps: Preprocessing = _IMAGENET) -> Any:
    """(n, height, width, 3) levels of 0 to 255 as a model's (n, 3, height, width) input."""
    import torch

    mean, deviation = (255 * torch.tensor(values, device=device) for values in (steps.mean, steps.deviation))
    return ((torch.tensor(frames, device=device) - mean) / deviation).permute(0, 3, 1, 2)


def load_model(name: str) -> Any:
    """A model's image encoder. Only weights in safetensors are read, and no code that comes with a model is run.

    A pooler whose weights are not in the file would be random, so it is removed. Any other gap refuses the model.
    """
    transformers = extra("transformers")
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        model, report = transformers.AutoModel.from_pretrained(
            name, use_safetensors=True, trust_remote_code=False, output_loading_info=True
        )
    except Exception as error:
        raise _unavailable(name, error) from error
    untrained = sorted(report["missing_keys"])
    if others := [key for key in untrained if "pooler" not in key.split(".")]:
        raise SegkitError(f"the model {name} has no trained weights for {others[0]}, so its features would be random")
    if untrained:
        model.pooler = None
    model = getattr(model, "vision_model", model)  # of a model for pictures and text
    if "pixel_values" not in inspect.signature(model.forward).parameters:
        raise SegkitError(f"the model {name} does not take pictures. Choose an image model")
    if hasattr(model.config, "mask_ratio"):  # a masked autoencoder would hide most patches
        model.config.mask_ratio = 0.0
    return model


def _pooled_output(name: str, network: Any, pixels: Any) -> Any:
    """The model's own pooled output, else the mean of its last layer over the picture."""
    import torch

    accepted, extras = inspect.signature(network.forward).parameters, dict[str, Any]()
    if "interpolate_pos_encoding" in accepted:
        extras["interpolate_pos_encoding"] = pixels.shape[-1] != getattr(network.config, "image_size", None)
    if "noise" in accepted:  # it orders a masked autoencoder's patches, at random unless it is given
        patches = (pixels.shape[-1] // network.config.patch_size) ** 2
        extras["noise"] = torch.arange(patches, device=pixels.device).expand(len(pixels), -1)
    try:
        output = network(pixel_values=pixels, **extras)
    except (RuntimeError, TypeError, ValueError) as error:
        raise SegkitError(f"the model {name} cannot encode single pictures of this size ({error})") from error
    if getattr(output, "pooler_output", None) is not None:
        return output.pooler_output
    last = output.last_hidden_state
    return last.mean(dim=(2, 3)) if last.ndim == 4 else last.mean(dim=1)


@lru_cache
def _preprocessing(name: str) -> Preprocessing:
    """From the model's preprocessor_config.json."""
    if name in (_DINOV2, _RESNET):
        return _IMAGENET
    if Path(name).is_dir() and not any(Path(name).glob("*processor_config.json")):
        note(f"{name} has no preprocessor_config.json, so it is given ImageNet's size and normalisation")
        return _IMAGENET
    try:
        stated, _ = extra("transformers").ImageProcessingMixin.get_image_processor_dict(name)
    except OSError as error:
        raise _unavailable(name, error) from error
    size = (stated.get("crop_size") if stated.get("do_center_crop", True) else None) or stated.get("size") or 224
    side = min(filter(None, size.values())) if isinstance(size, dict) else int(np.min(size))
    if not stated.get("do_normalize", True):
        return Preprocessing(side, 0.0, 1.0)
    return Preprocessing(side, stated.get("image_mean", _IMAGENET.mean), stated.get("image_std", _IMAGENET.deviation))


def _unavailable(name: str, error: Exception) -> SegkitError:
    what = "loaded from that folder" if Path(name).is_dir() else "downloaded"
    return SegkitError(
        f"the model {name} cannot be {what} ({str(error).splitlines()[0]}). "
        "Pass --encoder FOLDER for a local copy, or --encoder light, which needs no download"
    )


@lru_cache(maxsize=1)
def _prepared(name: str, wanted: str) -> Any:
    import torch

    from segkit.core.learning import choose_device

    device = choose_device(wanted)
    on_cpu = getattr(torch.cpu, "_is_avx512_bf16_supported", bool)
    bf16 = torch.cuda.is_bf16_supported(False) if device.startswith("cuda") else device == "cpu" and on_cpu()
    return load_model(name).to(device, torch.bfloat16 if bf16 else torch.float32).eval()
