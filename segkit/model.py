"""A fitted model as users hold it: it knows what input it takes, and can be saved."""

import math
import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from segkit.actions.fitting import fit_steps
from segkit.actions.guided import fit_guided
from segkit.actions.known import by_row
from segkit.actions.model import ActionModel
from segkit.clusterers.steps import SharedSteps
from segkit.core.channels import first_channels, in_one_order, in_order
from segkit.core.errors import InputError
from segkit.core.rates import Resampled, rate_of
from segkit.core.recording import Recording, same_dims
from segkit.core.segmentation import UNKNOWN, Segmentation
from segkit.formats.archive import Archive, flattened, restored
from segkit.guidance import Guidance, keeping
from segkit.reading import Reader, Source, reader_for
from segkit.request import Request, split_options

_ARCHIVE = Archive("segkit-segment", 1, "a segkit segmentation model")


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
    def fit(cls, recordings: Sequence[Recording], request: Request) -> tuple["Model", list[Segmentation]]:
        """The model of the recordings, and what it makes of each."""
        recordings = in_one_order(recordings)
        rate = min(filter(None, map(rate_of, recordings)), default=None)
        many = [Resampled.at(rate, recording) for recording in recordings]
        typical = request.typical(recordings[0]) if recordings else None
        duration, series = typical and typical * many[0].factor, [one.series for one in many]
        same_dims(series)
        features = [one.features for one in series]
        shortest = [math.ceil(request.shortest(one.recording) * one.factor) for one in many]
        names, known = tuple(request.steps) if request.steps else None, None
        if request.labels is not None:
            guidance = Guidance.of(request.labels, recordings, request.rest, request.steps)
            names, known = (*guidance.names, UNKNOWN), guidance.known
            rows = [by_row(labels, one.row_edges) for labels, one in zip(known, many, strict=True)]
            fitted, found = fit_guided(
                features, rows, len(guidance.names), shortest, bool(request.steps), request.settings
            )
        elif names:
            fitted, found = fit_steps(features, len(names), shortest, duration, request.settings)
        else:
            fitted, found = SharedSteps(request.detail, duration=duration).fit(
                series, request.k, shortest, request.settings
            )
        model = cls(fitted, names, first_channels(recordings), rate, {}, request.min_frames, request.min_seconds)
        found = [replace(one.in_source_frames(rows), names=names) for one, rows in zip(many, found, strict=True)]
        for i, labels in enumerate(known or []):
            found[i] = keeping(found[i], labels, int(np.diff(many[i].row_edges).max()))
        return model, found

    @property
    def k(self) -> int:
        """The number of labels."""
        return int(self.fitted.labels.max()) + 1

    def predict(self, recording: Source, **options: Any) -> Segmentation:
        """Segment a recording in the model's own labels.

        Args:
            recording: A path or an array, with the columns that the model was fitted on.
            **options: `min_frames` and `min_seconds`, and how to read the recording, as for `segkit.segment`.

        Returns:
            Its segments. For a recording that the model was fitted on, they are those that the fit found.
        """
        request, reading = split_options(options)
        return self.segment(reader_for(self.encoding, reading).read(recording), request)

    def segment(self, recording: Recording, request: Request) -> Segmentation:
        """`predict` for a recording that is already read."""
        request.refuse_all_but({"min_frames", "min_seconds"}, "with a fitted model")
        if (request.min_frames, request.min_seconds) == (1, 0):
            request = replace(request, min_frames=self.min_frames, min_seconds=self.min_seconds)
        resampled = Resampled.at(self.rate, self._checked(recording))
        shortest = math.ceil(request.shortest(recording) * resampled.factor)
        found = self.fitted.predict(resampled.series.features, shortest)
        return replace(resampled.in_source_frames(found), names=self.names)

    def reading_as(self, reader: Reader) -> "Model":
        """The model, remembering that its videos were encoded by that reader."""
        return replace(self, encoding=reader.encoding)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model to a file that `segkit.load` and `segment --model` open."""
        arrays: dict[str, Any] = {}
        about = {name: getattr(self, name) for name in vars(self) if name != "fitted"}
        _ARCHIVE.write(Path(path), {"fitted": flattened(self.fitted, arrays), "input": about}, arrays)

    def _checked(self, recording: Recording) -> Recording:
        dims, expected = recording.series.features.shape[1], len(self.fitted.observer.channels.order)
        if self.channels and recording.channels and set(self.channels) != set(recording.channels):
            odd = ", ".join(map(repr, sorted(set(self.channels) ^ set(recording.channels))[:6]))
            raise InputError(f"{recording.name}: its columns are not the model's: only one of the two has {odd}")
        if dims != expected:
            source = f"videos, with the encoder {self.encoding['encoder']}" if self.encoding else "features"
            raise InputError(
                f"{recording.name}: {dims} dimensions, but the model was fitted on {expected}, of {source}"
            )
        return in_order(recording, self.channels)


def load(path: str | os.PathLike[str]) -> Model:
    """The model that `Model.save` or `segment --save-model` wrote. Loading it runs no code from the file."""
    with _ARCHIVE.opened(Path(path)) as (header, arrays):
        about: Any = {
            name: tuple(value) if isinstance(value, list) else value for name, value in header["input"].items()
        }
        return Model(restored(ActionModel, header["fitted"], arrays), **about)
