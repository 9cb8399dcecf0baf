"""What a worker does: load one unit and run some trials on it. Whatever fails is returned, not raised."""

import time
import traceback
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from segkit.core.channels import first_channels, in_order
from segkit.core.contracts import Dataset
from segkit.core.errors import SegkitError, describe
from segkit.core.notes import collect_notes
from segkit.core.recording import Entry, Recording
from segkit.datasets.survey import load_checked
from segkit.experiments.segmenting import Trial, Unit, actions_of, classes_of
from segkit.experiments.tasks import TASKS
from segkit.store.records import Outcome


@dataclass(frozen=True)
class Job:
    dataset: Dataset
    entries: list[Entry]
    needs_labels: bool
    trials: dict[int, Trial]
    """By run."""
    digests: dict[Path, str]
    """Of its files, for a worker on another machine to check."""

    def __call__(self) -> dict[int, list[Outcome]]:
        started = time.perf_counter()
        recordings, notes, unreadable = dict[str, Recording](), {}, []
        for entry in self.entries:
            with collect_notes() as notes[entry.name]:
                try:
                    loaded = load_checked(self.dataset, entry, self.needs_labels)
                    recordings[entry.name] = in_order(loaded, first_channels(list(recordings.values())))
                except Exception as error:
                    unreadable.append(_failure(entry.name, error))
        unit, results = Unit(list(recordings.values())), {}
        for run, trial in self.trials.items():
            with collect_notes() as trial_notes:
                try:
                    outcomes = self._work(unit, trial, recordings.keys()) if recordings else []
                except Exception as error:
                    outcomes = [_failure(name, error) for name in recordings]
            now = time.perf_counter()
            for name, outcome in zip(recordings, outcomes, strict=True):
                outcome.name, outcome.notes = name, notes[name] + trial_notes
                outcome.seconds = (now - started) / len(outcomes)
            results[run], started = outcomes + unreadable, now
        return results

    def _work(self, unit: Unit, trial: Trial, names: Collection[str]) -> list[Outcome]:
        splits = [entry.split for entry in self.entries if entry.name in names]
        return TASKS[trial.params["task"]].work(unit, splits, trial)

    def lost(self, error: BaseException) -> dict[int, list[Outcome]]:
        """The outcomes if no worker could finish the job."""
        return {run: [_failure(entry.name, error) for entry in self.entries] for run in self.trials}


@dataclass(frozen=True)
class Census:
    """The job of finding a recording's classes, for a K that depends on a whole activity."""

    dataset: Dataset
    entry: Entry
    digests: dict[Path, str]

    def __call__(self) -> tuple[set[str], set[str]]:
        with collect_notes():
            recording = self.dataset.load(self.entry)
        return classes_of(recording), actions_of([recording])

    def lost(self, error: BaseException) -> tuple[set[str], set[str]]:
        """Nothing: the recording will fail again, and be recorded, when its turn comes."""
        return set(), set()


def _failure(name: str, error: BaseException) -> Outcome:
    trace = None if isinstance(error, SegkitError) else "".join(traceback.format_exception(error))
    return Outcome(name, error=describe(error), traceback=trace)
