"""A trained alignment model, and its file."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from segkit.core.arrays import Floats
from segkit.core.errors import InputError, unknown
from segkit.core.notes import COLLAPSED, note
from segkit.core.recording import Series
from segkit.formats.archive import Archive

_ARCHIVE = Archive("segkit-align", 1, "a segkit alignment model")
WIDTH = 128
_EMBEDDERS = {
    "tempo": "segkit.align.tempo.network:embed",
    "context": "segkit.align.lav.context:embed",
    "pixels": "segkit.align.lav.pixels:embed",
}
_DITHERING = ("light", "dinov2-small", "resnet-50", "pretrained")
_LEAST_SPREAD = 0.01


@dataclass(frozen=True, eq=False)
class Model:
    kind: str
    dims: int
    arrays: dict[str, np.ndarray]
    losses: list[float] = field(default_factory=list)
    encoder: dict[str, Any] = field(default_factory=dict)
    """The parameters that turned videos into this model's input, if it was trained on videos."""
    channels: tuple[str, ...] | None = None
    """The names of its input's columns, if it was trained on tables that name them."""

    def embed(self, sequence: ArrayLike | Series) -> Floats:
        """(frames, dims) -> (frames, 128)."""
        features = (sequence if isinstance(sequence, Series) else Series.of(sequence)).features
        if features.shape[1] != self.dims:
            raise InputError(f"the model was trained on {self.dims} dimensions, and the input has {features.shape[1]}")
        return resolve_name(_EMBEDDERS[self.kind])(self.arrays, features)

    def checked(self, many: Sequence[Series]) -> "Model":
        """The model, with a note if it maps all frames of a training recording to much the same point."""
        embeddings = [self.embed(series) for series in many[:: -(-len(many) // 8)]]
        if not all(np.isfinite(embedding).all() for embedding in embeddings):
            raise InputError("training diverged. Lower the learning rate")
        spread = np.mean([e.var(axis=0).sum() / (np.square(e).sum(axis=1).mean() + 1e-30) for e in embeddings])
        if spread < _LEAST_SPREAD:
            note(f"{COLLAPSED}: {spread:.2%} of it varies within a recording. Do not align with it")
        return self

    def save(self, path: str | os.PathLike[str]) -> None:
        save_models({"all": self}, Path(path))


def fit(sequences: Sequence[ArrayLike], seed: int = 0, method: Any = None) -> Model:
    """Learn, without labels, an embedding in which recordings of one action align.

    `method` is `Tempo()` by default; `LAV()` and `TCC()` are in `segkit.align.lav`.
    """
    from segkit.align.tempo import Tempo

    return (method or Tempo()).fit([Series.of(one, f"sequence {i}") for i, one in enumerate(sequences)], 1, seed)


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
        }
        for name, m in models.items()
    ]
    arrays: dict[str, Any] = {f"{i}/{k}": array for i, m in enumerate(models.values()) for k, array in m.arrays.items()}
    _ARCHIVE.write(path, {"models": about}, arrays)


def load(path: str | os.PathLike[str], activity: str | None = None) -> Model:
    """The model in a file; that of `activity`, if the file has several."""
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
        return Model(about["kind"], about["dims"], arrays, about["losses"], encoder, channels)
