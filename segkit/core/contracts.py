"""What a component of each kind must offer. docs/plugins.md describes the optional members."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Protocol

import numpy as np

from segkit.core.arrays import Floats, Ints
from segkit.core.recording import Entry, Recording, Series

if TYPE_CHECKING:
    from torch import Tensor

Scope = Literal["recording", "activity", "any"]
"""What a method is fitted on: one recording, all those of an activity, or nothing that ties it to either."""


class Distance(Protocol):
    def __call__(self, p: Tensor, q: Tensor) -> Tensor:
        """(batch, n) rows that sum to 1 -> (batch,), differentiably."""


class Kernel(Protocol):
    def block(self, series: Series, rows: Ints, cols: Ints) -> Floats:
        """The non-negative similarities of the frames at `rows` to those at `cols`."""


class Embedder(Protocol):
    def embed(self, series: Series) -> Floats:
        """One row a frame."""


class Method(Protocol):
    def fit(self, many: Sequence[Series], k: int, seed: int) -> Embedder:
        """Learn from one recording or from an activity's, as the class attribute `scope` says."""


class Clusterer(Protocol):
    def cluster(self, series: Series, k: int, seed: int) -> Ints:
        """One label a frame."""


class ActivityClusterer(Protocol):
    def cluster_together(self, many: Sequence[Series], k: int, seed: int) -> list[Ints]:
        """One label a frame for each series; a label means the same in all."""


class Learner(Protocol):
    def learn(self, many: Sequence[Series], labels: Sequence[Ints], seed: int) -> list[Ints]:
        """One label a frame for each series, given some: `labels` are from 0, and -1 where they are not known."""


class Encoder(Protocol):
    @property
    def size(self) -> int:
        """The side of the square that frames are stretched to."""

    def encode(self, frames: np.ndarray, previous: np.ndarray) -> Floats:
        """(n, size, size, 3) RGB bytes, and the video's frame just before each -> (n, dims)."""


class Reader(Protocol):
    suffixes: tuple[str, ...]
    """The extensions of its files, in lower case. With `recognises(file)`, it is asked about each such file."""

    def read(self, file: Any) -> Any:
        """The recording in a `segkit.InputFile` as an array, a DataFrame or a `segkit.Track`, or several by name."""


class LabelReader(Protocol):
    suffixes: tuple[str, ...]

    def read_labels(self, file: Any) -> Any:
        """A Segmentation or a list of (start, end, label) in seconds, or several of those by recording."""


class Dataset(Protocol):
    def entries(self, root: Path) -> list[Entry]:
        """Every recording under `root`, without reading any."""

    def load(self, entry: Entry) -> Recording:
        """Read one recording."""


def scope_of(method: object) -> Scope:
    """The scope that a method declares; one recording by default."""
    return getattr(method, "scope", "recording")


def shares_labels(clusterer: object) -> bool:
    """Whether a run gives the clusterer a whole activity at once."""
    return hasattr(clusterer, "cluster_together")
