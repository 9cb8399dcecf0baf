"""What to draw of a stored run. Embeddings are computed again, as the store keeps only segments and scores."""

from collections.abc import Sequence

from segkit.core.errors import SegkitError
from segkit.core.notes import collect_notes, note
from segkit.core.recording import Series
from segkit.datasets.survey import matches
from segkit.experiments.bench import stored_setting
from segkit.experiments.runner import activity_counts, trial
from segkit.experiments.scoring import Result
from segkit.experiments.segmenting import Unit
from segkit.experiments.tasks import TASKS
from segkit.experiments.workers import workers
from segkit.store.records import RECORDED, Outcome


def drawable(result: Result, videos: Sequence[str], most: int) -> list[Outcome]:
    """The first outcomes whose names match a glob, and that have segments or a loss curve."""
    found = [one for one in result.outcomes if (one.segmentations or one.losses) and matches(one.name, videos)]
    if not found:
        raise SegkitError(f"run {result.run.id} has nothing to draw for a recording named {','.join(videos)}")
    return found[:most]


def similarities(result: Result, outcomes: Sequence[Outcome]) -> dict[str, tuple[Series, Series]]:
    """Those recordings' features and embeddings in a segmentation run; nothing, with a note, if its data is gone."""
    run, names, found = result.run, {outcome.name for outcome in outcomes}, {}
    if not TASKS[run.task].gives_segments or run.params["method"] == RECORDED:
        return {}
    try:
        setting = stored_setting(run)
        if setting.data.fingerprint != run.fingerprint:
            raise SegkitError(f"what is in {setting.data.root} has changed")
    except SegkitError as error:
        note(f"no similarity matrices, as they need the run's data: {error}")
        return {}
    data, failed = setting.data, {outcome.name for outcome in result.failures}
    with workers() as team, collect_notes():
        counts = activity_counts(data, [setting], team)
        for entries in data.units(setting.plan.by_activity):
            entries = [entry for entry in entries if entry.name not in failed]
            if any(entry.name in names for entry in entries):
                unit = Unit([data.dataset.instance.load(entry) for entry in entries])
                embedded = unit.embed(trial(setting, counts[entries[0].activity]))
                for entry, recording, (embedding, _) in zip(entries, unit.recordings, embedded, strict=True):
                    found[entry.name] = (recording.series, embedding)
    return found
