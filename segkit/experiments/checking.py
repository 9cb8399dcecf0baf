"""What a run would find in a dataset."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from segkit.core.contracts import Dataset
from segkit.core.errors import describe
from segkit.core.notes import collect_notes
from segkit.core.pairing import TRIMMED
from segkit.core.progress import advance
from segkit.core.recording import Entry
from segkit.datasets.survey import load_checked
from segkit.experiments.settings import resolve
from segkit.experiments.workers import workers


@dataclass
class Health:
    """What loading one recording showed."""

    name: str
    activity: str
    frames: int | None = None
    dims: int | None = None
    classes: int | None = None
    zero_rows: int | None = None
    notes: list[str] = field(default_factory=list)
    error: str | None = None


@dataclass(frozen=True)
class Findings:
    layout: str
    unused_labels: list[str]
    recordings: list[Health]

    @property
    def totals(self) -> dict[str, int]:
        found = self.recordings
        return {
            "videos": len(found),
            "activities": len({health.activity for health in found}),
            "frames": sum(health.frames or 0 for health in found),
            "zero_rows": sum(health.zero_rows or 0 for health in found),
            "trimmed": sum(any(TRIMMED in note for note in health.notes) for health in found),
            "skipped": sum(health.error is not None for health in found),
        }


def check_dataset(params: Mapping[str, Any]) -> Findings:
    """Load every recording of a dataset, as a run would.

    Args:
        params: The `dataset` and its options, as for `Bench.train`.

    Returns:
        The `layout`, the `totals`, and for each of the `recordings` its size, its notes and any error.
    """
    data = resolve([params])[0].data
    dataset, found = data.dataset.instance, {}
    layout, unused = dataset.describe(data.root) if hasattr(dataset, "describe") else (data.dataset.name, [])
    with workers() as team:
        for job, health in team.run(_Examination(dataset, entry, data.labelled) for entry in data.entries):
            found[job.entry.name] = health
            advance("recordings", len(found), len(data.entries))
    return Findings(layout, unused, [found[entry.name] for entry in data.entries])


@dataclass(frozen=True)
class _Examination:
    dataset: Dataset
    entry: Entry
    needs_labels: bool

    def __call__(self) -> Health:
        with collect_notes() as notes:
            recording = load_checked(self.dataset, self.entry, self.needs_labels)
        features, classes = recording.series.features, recording.truth.k if recording.truth else None
        zero_rows = int((~features.any(axis=1)).sum())
        return Health(
            self.entry.name, self.entry.activity, recording.frames, features.shape[1], classes, zero_rows, notes
        )

    def lost(self, error: BaseException) -> Health:
        return Health(self.entry.name, self.entry.activity, error=describe(error))
