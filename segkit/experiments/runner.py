"""Running settings: plan the jobs, hand them to workers, and write what comes back. Only this process writes."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from segkit.core.notes import note
from segkit.core.progress import advance
from segkit.experiments.data import Data
from segkit.experiments.jobs import Census, Job
from segkit.experiments.scoring import finish
from segkit.experiments.segmenting import Trial
from segkit.experiments.settings import Setting
from segkit.experiments.tasks import TASKS
from segkit.experiments.workers import Workers
from segkit.metrics.protocols import PROTOCOLS
from segkit.store.store import Store

_MOST_FITS_A_JOB = 8


def run_settings(
    settings: Sequence[Setting], store: Store, workers: Workers, resume: bool
) -> tuple[list[int], dict[str, Any]]:
    """Run each setting. With `resume`, what the store already holds is not redone.

    Returns the runs' ids and, for a single new run, the alignment model of each activity.
    """
    models = {}
    ids = [_start(store, setting, resume) for setting in settings]
    open_runs = {run.id: (run, s) for run, s in zip(store.runs(ids), settings, strict=True) if run.status != "complete"}
    jobs = list(_plan({i: setting for i, (_, setting) in open_runs.items()}, store, workers))
    left = Counter(run for job in jobs for run in job.trials)
    total = sum(len(setting.data.entries) for setting in settings)
    done = total - sum(len(job.entries) * len(job.trials) for job in jobs)
    for run in open_runs.keys() - left.keys():
        finish(store, open_runs[run][0])
    if reused := len(set(ids)) - len(open_runs):
        note(f"{reused} of {len(set(ids))} runs were in the store already, and are not run again")
    advance("recordings", done, total)
    for job, outcomes in workers.run(jobs):
        store.record(outcomes)
        if not resume and (model := outcomes[ids[0]][0].model):
            models[job.entries[0].activity] = model
        left.subtract(job.trials.keys())
        for run in job.trials:
            if not left[run]:
                finish(store, open_runs[run][0])
        done += len(job.entries) * len(job.trials)
        advance("recordings", done, total)
    return ids, dict(sorted(models.items()))


def _start(store: Store, setting: Setting, resume: bool) -> int:
    data = setting.data
    root = data.root if data.root.exists() else None
    return store.start(setting.params, data.fingerprint, data.activities, setting.versions, root, resume)


def _plan(settings: dict[int, Setting], store: Store, workers: Workers) -> Iterator[Job]:
    """Jobs for what is not done. Runs on the same unit share a job, so that they share its loading and its fits."""
    groups: dict[tuple[Data, bool, str], dict[int, Setting]] = defaultdict(dict)
    for run, setting in settings.items():
        groups[setting.data, setting.plan.by_activity, setting.params["task"]][run] = setting
    for (data, by_activity, task), runs in groups.items():
        counts = activity_counts(data, list(runs.values()), workers)
        done = {run: store.done(run) for run in runs}
        units = data.units(by_activity)
        for unit in units:
            names = {entry.name for entry in unit}
            trials = {run: trial(s, counts[unit[0].activity]) for run, s in runs.items() if not names <= done[run]}
            ordered = sorted(trials.items(), key=lambda item: _fit(item[1]))
            fits = [dict(same) for _, same in groupby(ordered, key=lambda item: _fit(item[1]))]
            size = max(1, min(_MOST_FITS_A_JOB, len(fits) * len(units) // (4 * workers.count())))
            size = 1 if by_activity else size  # an activity's fit takes long enough to be worth a transaction
            for start in range(0, len(fits), size):
                chosen = {run: one for fit in fits[start : start + size] for run, one in fit.items()}
                yield Job(
                    data.dataset.instance,
                    unit,
                    data.labelled and TASKS[task].gives_segments,
                    chosen,
                    data.digests(unit),
                )


def _fit(trial: Trial) -> tuple[str, str, int]:
    return trial.method.key, str(trial.k), trial.seed


def trial(setting: Setting, counts: dict[str, int]) -> Trial:
    """What the setting asks of a unit whose activity has those `activity_counts`."""
    params = setting.params
    baseline_k = counts["total"] if _baseline_takes_total(setting) else None
    k = params.get("k", 1)
    k = counts.get(k) or k
    return Trial(params, setting.method, setting.plan.variants, k, params["seed"], baseline_k)


def _baseline_takes_total(setting: Setting) -> bool:
    """Under a matching per activity, an equal split is cut into as many parts as the activity has classes."""
    return setting.params.get("k") == "truth" and PROTOCOLS[setting.params["protocol"]].scope == "activity"


def activity_counts(data: Data, settings: Sequence[Setting], workers: Workers) -> dict[str, dict[str, int]]:
    """Each activity's mean and total number of classes, if any of the settings needs them."""
    if not any(s.params.get("k") in ("mean", "total") or _baseline_takes_total(s) for s in settings):
        return defaultdict(dict)
    sizes: dict[str, list[int]] = defaultdict(list)
    actions: dict[str, set[str]] = defaultdict(set)
    jobs = (Census(data.dataset.instance, entry, data.digests([entry])) for entry in data.entries)
    for job, (classes, found) in workers.run(jobs):
        sizes[job.entry.activity] += [len(classes)] if classes else []
        actions[job.entry.activity] |= found
    return {
        activity: {"mean": int(sum(each) / len(each) + 0.5) if each else 1, "total": max(1, len(actions[activity]))}
        for activity, each in sizes.items()
    }
