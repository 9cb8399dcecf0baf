"""The segmentation task on one unit of recordings. Nothing that names or labels them goes past this module."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from segkit.actions.fitting import estimate_k
from segkit.clusterers.equal import Equal
from segkit.clustering import cluster, estimates_k
from segkit.core.arrays import as_features
from segkit.core.contracts import scope_of, shares_labels
from segkit.core.errors import SegkitError
from segkit.core.notes import collect_notes, note
from segkit.core.recording import Recording, Series
from segkit.registry.building import Component, Params
from segkit.store.records import Outcome

BASELINE = Component("equal", Equal(), {})


@dataclass(frozen=True)
class Trial:
    """What one run asks of a unit."""

    params: Params
    method: Component
    variants: list[Component]
    k: int | str
    """A number, "truth" or "auto"."""
    seed: int
    baseline_k: int | None = None


@dataclass
class Unit:
    """Loaded recordings, and the work on them that the next trial may need again."""

    recordings: list[Recording]
    _memory: dict[object, tuple[Any, list[str]]] = field(default_factory=dict)
    _remembers: object = None
    _estimates: dict[range, int] = field(default_factory=dict)

    def segment(self, trial: Trial) -> list[Outcome]:
        embedded = self.embed(trial)
        outcomes = [
            Outcome(recording.name, losses=losses, truth=recording.truth, background=recording.background)
            for recording, (_, losses) in zip(self.recordings, embedded, strict=True)
        ]
        many = [series for series, _ in embedded]
        for clusterer in {c.name: c for c in [*trial.variants, BASELINE]}.values():
            for group in self._groups(shares_labels(clusterer.instance)):
                k: int | None = self._k(trial.k, group)
                if clusterer is BASELINE and clusterer not in trial.variants:
                    k = trial.baseline_k or k
                if trial.k == "auto" and estimates_k(clusterer):
                    k = None
                given = [many[i] for i in group]
                found = self._once((clusterer.key, group, k), cluster, clusterer, given, k, trial.seed)
                for i, rows in zip(group, found, strict=True):
                    outcomes[i].segmentations[clusterer.name] = self.recordings[i].in_source_frames(rows)
                    outcomes[i].k_asked[clusterer.name] = k
        return outcomes

    def embed(self, trial: Trial) -> list[tuple[Series, list[float]]]:
        """Each recording's embedding, and the loss curve of the fit that gave it."""
        if self._remembers != (trial.method.key, trial.k, trial.seed):
            self._remembers = (trial.method.key, trial.k, trial.seed)
            self._memory = {}
        return self._once("embedding", self._fit, trial)

    def _fit(self, trial: Trial) -> list[tuple[Series, list[float]]]:
        embedded = []
        for group in self._groups(scope_of(trial.method.instance) == "activity"):
            many = [self.recordings[i].series for i in group]
            fitted = trial.method.instance.fit(many, self._k(trial.k, group), trial.seed)
            losses = [float(loss) for loss in getattr(fitted, "losses", [])]
            embedded += [(embedding(trial.method.name, fitted, series), losses) for series in many]
        return embedded

    def _groups(self, together: bool) -> list[range]:
        count = len(self.recordings)
        return [range(count)] if together else [range(i, i + 1) for i in range(count)]

    def _k(self, k: int | str, group: range) -> int:
        chosen = [self.recordings[i] for i in group]
        if k == "auto":
            if group not in self._estimates:
                self._estimates[group] = estimate_k([recording.series.features for recording in chosen])
            return self._estimates[group]
        if k == "truth":
            return len(classes_of(chosen[0])) if len(chosen) == 1 else max(1, len(actions_of(chosen)))
        return int(k)

    def _once[T](self, key: object, work: Callable[..., T], *arguments: Any) -> T:
        if key not in self._memory:
            with collect_notes() as notes:
                self._memory[key] = (work(*arguments), notes)
        result, notes = self._memory[key]
        for text in notes:
            note(text)
        return result


def classes_of(recording: Recording) -> set[str]:
    return {name.casefold() for name in recording.truth.classes} if recording.truth else set()


def actions_of(recordings: Sequence[Recording]) -> set[str]:
    """The classes in all of them, without a background that the dataset sets apart."""
    return set().union(*(classes_of(r) - {r.background and r.background.casefold()} for r in recordings))


def embedding(method: str, fitted: Any, series: Series) -> Series:
    features = as_features(fitted.embed(series), f"the embedding by {method}")
    if len(features) != len(series):
        raise SegkitError(f"method {method} gave {len(features)} rows for {len(series)} frames")
    return Series(features, series.frames)
