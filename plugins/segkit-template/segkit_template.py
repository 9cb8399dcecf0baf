"""One component of every kind. Each is a dataclass, and its fields are its options: --set box.reach=20."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

import segkit


@dataclass(frozen=True)
class TotalVariation:
    """Half the L1 distance."""

    def __call__(self, p: Any, q: Any) -> Any:
        return (p - q).abs().sum(-1) / 2


@dataclass(frozen=True)
class Box:
    """1 for frames at most `reach` apart, else 0."""

    reach: int = 10

    def block(self, series: segkit.Series, rows: np.ndarray, cols: np.ndarray) -> np.ndarray:
        return (np.abs(series.frames[rows, None] - series.frames[cols]) <= self.reach).astype(np.float32)


@dataclass(frozen=True)
class Projection:
    axes: np.ndarray

    def embed(self, series: segkit.Series) -> np.ndarray:
        return series.features @ self.axes


@dataclass(frozen=True)
class Principal:
    """The leading principal axes of a whole activity."""

    scope: ClassVar[str] = "activity"
    dims: int = 4

    def fit(self, many: Sequence[segkit.Series], k: int, seed: int) -> Projection:
        frames = np.concatenate([series.features for series in many])
        return Projection(np.linalg.svd(frames - frames.mean(axis=0), full_matrices=False)[2][: self.dims].T)


@dataclass(frozen=True)
class Jumps:
    """Cuts at the K - 1 largest changes between frames `lag` apart."""

    lag: int = 1

    def cluster(self, series: segkit.Series, k: int, seed: int) -> np.ndarray:
        change = np.linalg.norm(series.features[self.lag :] - series.features[: -self.lag], axis=1)
        cuts = np.sort(np.argsort(-change)[: k - 1]) + self.lag
        return np.searchsorted(cuts, np.arange(len(series)), side="right")


@dataclass(frozen=True)
class NearestMean:
    """Gives each frame the label whose labelled frames have the nearest mean."""

    def learn(self, many: list[segkit.Series], labels: list[np.ndarray], seed: int) -> list[np.ndarray]:
        features, known = np.concatenate([series.features for series in many]), np.concatenate(labels)
        means = np.array([features[known == label].mean(axis=0) for label in range(known.max() + 1)])
        return [np.square(series.features[:, None] - means).sum(axis=2).argmin(axis=1) for series in many]


@dataclass(frozen=True)
class Thumbnail:
    """A tiny grey copy of each frame."""

    size: int = 8

    def encode(self, frames: np.ndarray, previous: np.ndarray) -> np.ndarray:
        return frames.mean(axis=3).reshape(len(frames), -1)


@dataclass(frozen=True)
class Archives:
    """A folder of .npz files, each with the arrays `features` and `labels`."""

    defaults: ClassVar[dict[str, Any]] = {"window": 20}

    def entries(self, root: Path) -> list[segkit.Entry]:
        return [segkit.Entry(path.stem, files={"archive": path}) for path in sorted(root.glob("*.npz"))]

    def load(self, entry: segkit.Entry) -> segkit.Recording:
        with np.load(entry.files["archive"]) as archive:
            series = segkit.Series.of(archive["features"], entry.files["archive"])
            return segkit.Recording(entry.name, series, segkit.Segmentation.from_labels(archive["labels"]))


class Samples:
    """A logger's .f32 file: three channels of raw 32-bit floats."""

    suffixes = (".f32",)

    def read(self, file: segkit.InputFile) -> np.ndarray:
        return np.fromfile(file.path, "<f4").reshape(-1, 3)


@segkit.hookimpl
def segkit_register(registry: Any) -> None:
    registry.add("distance", "total-variation", TotalVariation)
    registry.add("kernel", "box", Box)
    registry.add("method", "principal", Principal)
    registry.add("clusterer", "jumps", "segkit_template:Jumps")  # a string is imported when it is first used
    registry.add("learner", "nearest-mean", NearestMean)
    registry.add("encoder", "thumbnail", Thumbnail)
    registry.add("reader", "samples", Samples)
    registry.add("dataset", "archives", Archives)
