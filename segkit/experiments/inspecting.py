"""Embeddings of a stored run, computed again: the store keeps segments and scores only."""

from collections.abc import Collection

from segkit.core.errors import SegkitError
from segkit.core.notes import collect_notes
from segkit.core.recording import Series
from segkit.experiments.bench import stored_setting
from segkit.experiments.runner import activity_counts, trial
from segkit.experiments.segmenting import Unit
from segkit.experiments.workers import workers
from segkit.store.records import Run


def before_and_after(run: Run, names: Collection[str], usable: Collection[str]) -> dict[str, tuple[Series, Series]]:
    """The features and the embedding of each named recording. `usable` are those that the run could load."""
    setting = stored_setting(run)
    data, found = setting.data, {}
    if data.fingerprint != run.fingerprint:
        raise SegkitError(f"the data in {data.root} has changed since run {run.id}")
    with workers() as team, collect_notes():
        counts = activity_counts(data, [setting], team)
        for entries in data.units(setting.by_activity):
            entries = [entry for entry in entries if entry.name in usable]
            if any(entry.name in names for entry in entries):
                unit = Unit([data.dataset.instance.load(entry) for entry in entries])
                embedded = unit.embed(trial(setting, counts[entries[0].activity]))
                for entry, recording, (embedding, _) in zip(entries, unit.recordings, embedded, strict=True):
                    found[entry.name] = (recording.series, embedding)
    return found
