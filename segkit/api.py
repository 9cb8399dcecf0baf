"""Segmenting recordings: what the Python functions and `segkit segment` both call."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from segkit.actions.fitting import estimate_k
from segkit.core.channels import in_one_order
from segkit.core.contracts import shares_labels
from segkit.core.errors import UsageError
from segkit.core.posture import Track
from segkit.core.recording import Recording, same_dims
from segkit.core.segmentation import Segmentation
from segkit.formats.input_file import LabelOptions
from segkit.model import Model
from segkit.reading import InputOptions, Source, is_video_source
from segkit.request import Request, split_options

if TYPE_CHECKING:
    from segkit.registry.building import Component


def segment(features: Source, k: int | None = None, **options: Any) -> Segmentation:
    """Split one recording into actions.

    Args:
        features: A path, a DataFrame, or an array of frames x channels or of frames x points x coordinates.
        k: The number of different actions. Default: as many as can be told apart.
        **options: The fields of `segkit.request.Request`, such as `labels`, `steps` and `min_seconds`; and those
            of `segkit.reading.InputOptions`, such as `fps` and `encoder`.

    Returns:
        The segments, in the input's frames. Labels that have no names are numbered by first appearance.

    >>> rng = np.random.default_rng(0)
    >>> signal = np.repeat([[0, 0], [3, 1], [0, 0]], [40, 30, 50], axis=0) + rng.normal(0, 0.2, (120, 2))
    >>> [(s.start, s.end, s.label, s.end_seconds) for s in segment(signal, fps=10).segments]
    [(0, 40, 0, 4.0), (40, 70, 1, 7.0), (70, 120, 0, 12.0)]
    """
    request, reading = split_options({"k": k, **_for_one(options)})
    loader = InputOptions(**reading).loader
    return segment_recordings([loader.read(features)], request, loader.options)[1][0]


def segment_together(many: Sequence[Source], k: int | None = None, **options: Any) -> list[Segmentation]:
    """Split recordings of one activity into actions, whose labels mean the same in all.

    Args:
        many: The recordings. Steps may be missing, repeated or reordered in each.
        k: The number of different actions in all of them.
        **options: As for `segment`.

    Returns:
        The segments of each recording. A file of several tracked animals gives one for each.
    """
    if _is_one(many):
        raise UsageError("segment_together takes a list of recordings; for one, call segment")
    request, reading = split_options({"k": k, **options})
    loader = InputOptions(**reading).loader
    return segment_recordings([one for source in many for one in loader.read_all(source)], request, loader.options)[1]


def fit(recordings: Source | Sequence[Source], k: int | None = None, **options: Any) -> Model:
    """Find the actions in recordings, and keep them as a model that labels other recordings alike.

    Args:
        recordings: One recording, or a list of them.
        k: The number of different actions in all of them.
        **options: As for `segment`, except `clusterer`.

    Returns:
        The model. Its `predict` gives for these recordings what `segment_together` does, apart from given labels.
    """
    request, reading = split_options({"k": k, **(_for_one(options) if _is_one(recordings) else options)})
    sources: Any = [recordings] if _is_one(recordings) else recordings
    loader = InputOptions(**reading).loader
    every = [one for source in sources for one in loader.read_all(source)]
    model, _ = segment_recordings(every, request, loader.options)
    if model is None:
        raise UsageError("only segkit's own segmenter gives a model; other clusterers label the recordings they see")
    return model.reading_as(loader) if any(map(is_video_source, sources)) else model


def segment_recordings(
    recordings: Sequence[Recording], request: Request, label_options: LabelOptions | None = None
) -> tuple[Model | None, list[Segmentation]]:
    """The model, unless another clusterer was asked for, and the segments of each recording."""
    if request.clusterer is None:
        return Model.fit(recordings, request, label_options)
    from segkit.clustering import cluster, estimates_k

    clusterer, recordings = clusterer_of(request), in_one_order(recordings)
    if len(recordings) > 1 and not shares_labels(clusterer.instance):
        raise UsageError(f"clusterer {clusterer.name} labels each recording alone, so it cannot segment them together")
    many, k = [recording.series for recording in recordings], request.k
    same_dims(many)
    if k is None and (request.detail != 1 or not estimates_k(clusterer)):
        k = max(1, round(request.detail * estimate_k([series.features for series in many])))
    found = cluster(clusterer, many, k, 0)
    return None, [recording.in_source_frames(rows) for recording, rows in zip(recordings, found, strict=True)]


def clusterer_of(request: Request) -> Component:
    """The clusterer that the request names or holds."""
    from segkit.registry.building import Component, build

    request.refuse_all_but({"k", "detail", "clusterer"}, "with a clusterer; its own options are set with --set")
    if isinstance(request.clusterer, str):
        return build("clusterer", request.clusterer, {})
    is_built = isinstance(request.clusterer, Component)
    return request.clusterer if is_built else Component(type(request.clusterer).__name__, request.clusterer, {})


def _for_one(options: dict[str, Any]) -> dict[str, Any]:
    """The options of one recording, as those of a list that holds only it."""
    return options if options.get("labels") is None else options | {"labels": [options["labels"]]}


def _is_one(recordings: object) -> bool:
    """Whether this is a single recording, and not a list of them."""
    if isinstance(recordings, np.ndarray):
        is_pose = recordings.ndim > 2 and recordings.shape[-1] <= 4 and len(recordings) > recordings.shape[1]
        return (recordings.ndim <= 2 or is_pose) and recordings.dtype != object
    return isinstance(recordings, str | os.PathLike | Track) or hasattr(recordings, "columns")
