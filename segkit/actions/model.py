"""A fitted model of actions, and how it segments a recording."""

import math
from dataclasses import dataclass

import numpy as np

from segkit.actions.actions import Actions
from segkit.actions.channels import Channels
from segkit.actions.description import Described, Description
from segkit.actions.drift import without_drift
from segkit.actions.refining import refine
from segkit.actions.rows import squared_norms
from segkit.actions.settings import Settings
from segkit.core.arrays import Floats, Ints
from segkit.core.segmentation import Segmentation


@dataclass(frozen=True, eq=False)
class Observer:
    """Everything that turns a recording's features into rows.

    Attributes:
        channels: From features to a signal.
        drifts: Whether a steady drift is taken out of each signal.
        description: From a signal to rows.
        centred: Whether each recording's mean row, which is its person or its scene, is taken out of its rows.
        settings: The constants with which all this was fitted.
    """

    channels: Channels
    drifts: bool
    description: Description
    centred: bool
    settings: Settings

    def observe(self, features: Floats) -> tuple[Floats, Described]:
        """The signal and the rows of a recording."""
        signal = self.channels.apply(features)
        steady = without_drift(signal, self.settings) if self.drifts else None
        signal = signal if steady is None else steady
        described = self.description.describe(signal)
        return signal, described.centred() if self.centred else described

    def in_rows(self, frames: int) -> int:
        """The fewest rows that are sure to last that many frames, though their edges may have moved."""
        per_row = self.description.pooling.frames_per_row
        return 1 if frames <= 1 else frames if per_row == 1 else math.ceil(frames / per_row) + 1


@dataclass(frozen=True, eq=False)
class ActionModel:
    """What `fitting.fit` learns.

    Attributes:
        observer: From features to rows.
        actions: From rows to states.
        labels: The label of each state.
        price: The gain that a real cut must reach, against which a boundary's confidence is measured.
    """

    observer: Observer
    actions: Actions
    labels: Ints
    price: float

    def predict(self, features: Floats, shortest: int = 1) -> Segmentation:
        """The segments of frames x dims `features`, none of fewer than `shortest` frames."""
        return self.segment(*self.observer.observe(features), shortest)

    def segment(self, signal: Floats, described: Described, shortest: int) -> Segmentation:
        """The same for a recording that is already observed."""
        states = self.actions.decode(described.tile(), self.observer.in_rows(shortest))
        runs = Segmentation.from_labels(self.labels[states])
        reach = max(2, round(self.observer.description.pooling.frames_per_row))
        bounds = refine(signal, described.edges[runs.bounds], reach, shortest)
        return Segmentation(bounds, runs.ids, confidence=self._confidence(described, runs.bounds))

    def _confidence(self, described: Described, edges: Ints) -> Floats:
        """For each boundary g / (g + price), where g is the squared error that it saves."""
        sizes = np.add.reduceat(described.sizes, edges[:-1])
        means = np.add.reduceat(described.rows * described.sizes[:, None], edges[:-1]) / sizes[:, None]
        gains = squared_norms(np.diff(means, axis=0)) / (1 / sizes[:-1] + 1 / sizes[1:])
        return gains / (gains + self.price)
