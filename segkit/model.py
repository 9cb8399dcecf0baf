"""A fitted model as users hold it: it knows what input it takes, and can be saved."""

import math
import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from segkit.actions.classifier import Classifier
from segkit.actions.fitting import fit_steps
from segkit.actions.guided import fit_guided
from segkit.actions.known import by_row
from segkit.actions.model import ActionModel
from segkit.clusterers.steps import SharedSteps
from segkit.core.channels import first_channels, in_one_order, in_order
from segkit.core.errors import InputError
from segkit.core.rates import Resampled, at_one_rate, slowest_rate
from segkit.core.recording import Recording
from segkit.core.segmentation import UNKNOWN, Segmentation
from segkit.formats.archive import Archive, flattened, restored
from segkit.formats.input_file import LabelOptions
from segkit.guidance import Guidance, keeping
from segkit.reading import Loader, Source, loader_for
from segkit.request import Request, split_options

_ARCHIVE = Archive("segkit-segment", 1, "a segkit segmentation model")

_Fit = tuple[tuple[str, ...] | None, ActionModel, list[Segmentation]]
"""The labels' names, the model, and each recording's segments in its own frames."""


@dataclass(frozen=True, eq=False)
class Model:
    """Actions that were found in some recordings, and that can be found again in others.

    Attributes:
        fitted: The transform of the features, the actions, their durations and transitions.
        names: What its labels are called, if it was fitted with labels or steps.
        channels: The names of its input's columns, if it was fitted on tables that name them.
        rate: Its input's rows in a second, if that was known. A recording at another rate is resampled.
        encoding: The parameters that turned videos into its input, if it was fitted on videos.
        min_frames: The shortest segment that it was fitted with.
        min_seconds: The same in seconds.
    """

    fitted: ActionModel
    names: tuple[str, ...] | None = None
    channels: tuple[str, ...] | None = None
    rate: float | None = None
    encoding: dict[str, Any] = field(default_factory=dict)
    min_frames: int = 1
    min_seconds: float = 0.0

    @classmethod
    def fit(
        cls, recordings: Sequence[Recording], request: Request, label_options: LabelOptions | None = None
    ) -> tuple[Model, list[Segmentation]]:
        """The model of the recordings, and what it makes of each. `label_options` choose within a label file."""
        recordings = in_one_order(recordings)
        rate, many = slowest_rate(recordings), at_one_rate(recordings)
        is_guided = request.labels is not None
        names, fitted, found = _fit_guided(many, request, label_options) if is_guided else _fit_alone(many, request)
        model = cls(fitted, names, first_channels(recordings), rate, {}, request.min_frames, request.min_seconds)
        return model, [replace(one, names=names) for one in found]

    @property
    def k(self) -> int:
        """The number of labels."""
        return int(self.fitted.labels.max()) + 1

    @property
    def gives_probabilities(self) -> bool:
        """Whether it was fitted with labels."""
        return isinstance(self.fitted.actions, Classifier)

    def predict(self, recording: Source, **options: Any) -> Segmentation:
        """Segment a recording in the model's own labels.

        Args:
            recording: A path or an array, with the columns that the model was fitted on.
            **options: `min_frames` and `min_seconds`, and how to read the recording, as for `segkit.segment`.

        Returns:
            Its segments. For a recording that the model was fitted on, they are those that the fit found, except
            that the model does not hold the frames' given labels.
        """
        request, reading = split_options(options)
        return self.segment(loader_for(self.encoding, reading).read(recording), request)

    def segment(self, recording: Recording, request: Request) -> Segmentation:
        """`predict` for a recording that is already read."""
        request.refuse_all_but({"min_frames", "min_seconds"}, "with a fitted model")
        if (request.min_frames, request.min_seconds) == (1, 0):
            request = replace(request, min_frames=self.min_frames, min_seconds=self.min_seconds)
        resampled = Resampled.at(self.rate, self._checked(recording))
        found = self.fitted.predict(resampled.series.features, _shortest(resampled, request))
        return replace(resampled.in_source_frames(found), names=self.names)

    def reading_as(self, loader: Loader) -> Model:
        """The model, remembering that its videos were encoded by that loader."""
        return replace(self, encoding=loader.encoding)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model to a file that `segkit.load` and `segment --model` open."""
        arrays: dict[str, Any] = {}
        about = {name: getattr(self, name) for name in vars(self) if name != "fitted"}
        _ARCHIVE.write(Path(path), {"fitted": flattened(self.fitted, arrays), "input": about}, arrays)

    def _checked(self, recording: Recording) -> Recording:
        dims, expected = recording.series.features.shape[1], len(self.fitted.observer.channels.order)
        recording = in_order(recording, self.channels)
        if dims != expected:
            source = f"videos, with the encoder {self.encoding['encoder']}" if self.encoding else "features"
            raise InputError(
                f"{recording.name}: {dims} dimensions, but the model was fitted on {expected}, of {source}"
            )
        return recording


def load(path: str | os.PathLike[str]) -> Model:
    """The model that `Model.save` or `segment --save-model` wrote. Loading it runs no code from the file."""
    with _ARCHIVE.opened(Path(path)) as (header, arrays):
        about: Any = {
            name: tuple(value) if isinstance(value, list) else value for name, value in header["input"].items()
        }
        return Model(restored(ActionModel, header["fitted"], arrays), **about)


def _fit_alone(many: Sequence[Resampled], request: Request) -> _Fit:
    series, shortest = [one.series for one in many], [_shortest(one, request) for one in many]
    typical = request.typical(many[0].recording)
    duration, steps = typical and typical * many[0].factor, tuple(request.steps) if request.steps else None
    if steps:
        fitted, found = fit_steps([one.features for one in series], len(steps), shortest, duration, request.settings)
    else:
        segmenter = SharedSteps(request.detail, duration=duration)
        fitted, found = segmenter.fit(series, request.k, shortest, request.settings)
    return steps, fitted, [one.in_source_frames(rows) for one, rows in zip(many, found, strict=True)]


def _fit_guided(many: Sequence[Resampled], request: Request, options: LabelOptions | None) -> _Fit:
    guidance = Guidance.of(request.labels, [one.recording for one in many], request.rest, request.steps, options)
    features, shortest = [one.series.features for one in many], [_shortest(one, request) for one in many]
    known = [by_row(labels, one.row_edges) for labels, one in zip(guidance.known, many, strict=True)]
    fitted, found = fit_guided(features, known, len(guidance.names), shortest, bool(request.steps), request.settings)
    kept = [
        keeping(one.in_source_frames(rows), labels, _widest_row(one))
        for one, rows, labels in zip(many, found, guidance.known, strict=True)
    ]
    return (*guidance.names, UNKNOWN), fitted, kept


def _widest_row(resampled: Resampled) -> int:
    """The most frames that a row stands for, apart from those of a gap."""
    widths = np.diff(resampled.row_edges)
    return int(min(widths.max(), 2 * np.median(widths)))


def _shortest(resampled: Resampled, request: Request) -> int:
    rows = request.shortest(resampled.recording)
    return 1 if rows == 1 else math.ceil(rows * resampled.factor)
