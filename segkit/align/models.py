"""A trained alignment model, and its file."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from segkit.core.arrays import Floats
from segkit.core.errors import InputError, unknown
from segkit.core.recording import Series
from segkit.formats.archive import Archive

_ARCHIVE = Archive("segkit-align", 1, "a segkit alignment model")
_EMBEDDERS = {
    "tempo": "segkit.align.tempo.network:embed",
    "context": "segkit.align.lav.context:embed",
    "pixels": "segkit.align.lav.pixels:embed",
}
_DITHERING = ("light", "dinov2-small", "resnet-50", "pretrained")


@dataclass(frozen=True, eq=False)
class Model:
    kind: str
    dims: int
    arrays: dict[str, np.ndarray] = field(repr=False)
    losses: list[float] = field(default_factory=list, repr=False)
    encoder: dict[str, Any] = field(default_factory=dict)
    """The parameters that turned videos into this model's input, if it was trained on videos."""
    channels: tuple[str, ...] | None = None
    """The names of its input's columns, if it was trained on tables that name them."""
    rate: float | None = None
    """The frames a second that it was trained on, if that was known."""
    tells_apart: bool = True
    """Whether its own recordings match each other better than by chance, so that one which does not can be refused."""

    @property
    def shared_columns(self) -> int:
        """How many of the embedding's last columns hold what its training recordings were seen to share."""
        return self.arrays["shared.axes"].shape[1] if "shared.axes" in self.arrays else 0

    def embed(self, sequence: ArrayLike | Series) -> Floats:
        """(frames, dims) -> (frames, 128)."""
        features = (sequence if isinstance(sequence, Series) else Series.of(sequence)).features
        if features.shape[1] != self.dims:
            raise InputError(f"the model was trained on {self.dims} dimensions, and the input has {features.shape[1]}")
        return resolve_name(_EMBEDDERS[self.kind])(self.arrays, features)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model to a file that `align.load` reads."""
        save_models({"all": self}, Path(path))


def save_models(models: Mapping[str, Model], path: Path) -> None:
    """One file, with a model for each activity."""
    about = [
        {
            "activity": name,
            "kind": m.kind,
            "dims": m.dims,
            "losses": m.losses,
            "encoder": m.encoder,
            "channels": m.channels,
            "rate": m.rate,
            "tells_apart": m.tells_apart,
        }
        for name, m in models.items()
    ]
    arrays: dict[str, Any] = {f"{i}/{k}": array for i, m in enumerate(models.values()) for k, array in m.arrays.items()}
    _ARCHIVE.write(path, {"models": about}, arrays)


def load(path: str | os.PathLike[str], activity: str | None = None) -> Model:
    """Read an alignment model.

    Args:
        path: A file from `Model.save` or `segkit align train -o`.
        activity: Whose model, if the file has several.
    """
    with _ARCHIVE.opened(Path(path)) as (header, archive):
        if any(one["kind"] not in _EMBEDDERS for one in header["models"]):
            raise InputError(f"{path}: written by a newer segkit. Upgrade segkit to open it")
        names = [one["activity"] for one in header["models"]]
        if activity not in names and (activity or len(names) > 1):
            raise unknown(f"--activity for {path}:", activity or "", names)
        index = names.index(activity or names[0])
        arrays = {key.partition("/")[2]: archive[key] for key in archive if key.startswith(f"{index}/")}
        about = header["models"][index]
        channels = tuple(about.get("channels") or ()) or None
        encoder = about["encoder"]
        if encoder.get("encoder") in _DITHERING:  # a file that states no dither was trained without any
            encoder.setdefault(f"{encoder['encoder']}.dither", 0)
        known = {key: about[key] for key in ("rate", "tells_apart") if key in about}
        return Model(about["kind"], about["dims"], arrays, about["losses"], encoder, channels, **known)
