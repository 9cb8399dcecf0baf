"""A fitted model of actions, and how it segments a recording."""

import math
from dataclasses import dataclass, replace

import numpy as np

from segkit.actions.actions import Actions
from segkit.actions.chain import Chain
from segkit.actions.channels import Channels
from segkit.actions.classifier import Classifier
from segkit.actions.description import Described, Description
from segkit.actions.drift import without_drift
from segkit.actions.known import by_row, constraints, kept_exactly
from segkit.actions.refining import refine
from segkit.actions.rows import squared_norms
from segkit.actions.settings import Settings
from segkit.core.arrays import Floats, Ints
from segkit.core.segmentation import Segmentation

_CHANGE = 0.25  # rows
_DOUBT = 1e-3  # no label is quite impossible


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
    """What `fit`, `fit_steps` and `fit_guided` learn.

    Attributes:
        observer: From features to rows.
        actions: From rows to states: Gaussians that were found, or a classifier that was taught.
        labels: The label of each state.
        price: The gain that a real cut must reach, against which a boundary's confidence is measured.
    """

    observer: Observer
    actions: Actions | Classifier
    labels: Ints
    price: float

    def predict(self, features: Floats, shortest: int = 1) -> Segmentation:
        """The segments of frames x dims `features`, none of fewer than `shortest` frames."""
        return self.segment(*self.observer.observe(features), shortest)

    def segment(self, signal: Floats, described: Described, shortest: int, known: Ints | None = None) -> Segmentation:
        """The same for a recording that is already observed, and may have `known` labels, with -1 for none."""
        reach = max(2, round(self.observer.description.pooling.frames_per_row))
        if isinstance(self.actions, Classifier):
            known = np.full(len(signal), -1) if known is None else known
            return self._guided(self.actions, signal, described, shortest, known, reach)
        states = self.actions.decode(described.tile(), self.observer.in_rows(shortest))
        runs = Segmentation.from_labels(self.labels[states])
        bounds = refine(signal, described.edges[runs.bounds], reach, shortest)
        return Segmentation(bounds, runs.ids, confidence=self._confidence(described, runs.bounds))

    def _guided(
        self, classifier: Classifier, signal: Floats, described: Described, shortest: int, known: Ints, reach: int
    ) -> Segmentation:
        if (known >= 0).all():
            given = Segmentation.from_labels(known)
            return replace(given, probability=np.ones(len(given.ids)))
        k, rows, tile = len(self.labels), by_row(known, described.edges), described.tile()
        beliefs = classifier.chain.posteriors(classifier.scores(tile) + constraints(rows, k))
        unfamiliar = classifier.unfamiliar(tile) & (rows < 0)
        # The most probable label of each row is right more often than the most probable path is. A small price
        # for a change keeps those labels from flickering.
        beliefs = np.column_stack([beliefs * ~unfamiliar[:, None], unfamiliar])
        scores = beliefs + constraints(rows, k + 1)
        runs = Segmentation.from_labels(Chain.plain(k + 1, _CHANGE).decode(scores, self.observer.in_rows(shortest)))
        bounds = refine(signal, described.edges[runs.bounds], max(1, reach // 2), shortest)
        found = Segmentation.from_labels(kept_exactly(runs.ids, bounds, known, 4 * reach))

        tempered = (beliefs + _DOUBT / k) ** self.observer.settings.tempering
        tempered[:, k] *= unfamiliar
        row_of_frame = np.repeat(np.arange(len(rows)), np.diff(described.edges))
        each_frame = (tempered / tempered.sum(axis=1, keepdims=True))[row_of_frame, found.labels]
        each_frame = np.where(known >= 0, 1, np.where(found.labels == k, 0, each_frame))
        return found.with_probability(each_frame)

    def _confidence(self, described: Described, edges: Ints) -> Floats:
        """For each boundary g / (g + price), where g is the squared error that it saves."""
        sizes = np.add.reduceat(described.sizes, edges[:-1])
        means = np.add.reduceat(described.rows * described.sizes[:, None], edges[:-1]) / sizes[:, None]
        gains = squared_norms(np.diff(means, axis=0)) / (1 / sizes[:-1] + 1 / sizes[1:])
        return gains / (gains + self.price)
