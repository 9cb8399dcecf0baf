"""Running any clusterer. `segkit segment` and the bench both do it here, so a plugin works alike in both."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from segkit.core.contracts import shares_labels
from segkit.core.errors import SegkitError
from segkit.core.recording import Series
from segkit.core.segmentation import Segmentation
from segkit.registry.building import Component


def estimates_k(clusterer: Component) -> bool:
    """Whether the clusterer takes None for K, and finds the number of actions itself."""
    return getattr(clusterer.instance, "estimates_k", False)


def cluster(clusterer: Component, many: Sequence[Series], k: int | None, seed: int) -> list[Segmentation]:
    """A Segmentation of the rows of each series, checked against the clusterer's contract.

    Args:
        clusterer: What to run.
        many: One series, or several if the clusterer shares labels between them.
        k: The number of actions; None only if it `estimates_k`.
        seed: For its random choices.
    """
    instance = clusterer.instance
    found = (
        instance.cluster_together(many, k, seed) if shares_labels(instance) else [instance.cluster(many[0], k, seed)]
    )
    return checked(f"clusterer {clusterer.name}", found, many)


def checked(who: str, found: Iterable[ArrayLike], many: Sequence[Series]) -> list[Segmentation]:
    """The labels that a component gave for each series, if they are one whole number a frame."""
    labels = [np.asarray(one) for one in found]
    if [one.shape for one in labels] != [(len(series),) for series in many]:
        raise SegkitError(f"{who} must give one label a frame, but gave shape {labels[0].shape}")
    if any(one.dtype.kind not in "iubf" or (one % 1 != 0).any() for one in labels):
        raise SegkitError(f"{who} must give whole numbers as labels")
    return [Segmentation.from_labels(one.astype(np.int64)) for one in labels]
