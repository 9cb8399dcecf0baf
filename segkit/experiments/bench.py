"""The bench: training one setting, sweeping many, and repeating a stored run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from segkit.core.errors import SegkitError
from segkit.core.notes import collect_notes, note
from segkit.experiments.grids import grid
from segkit.experiments.runner import run_settings
from segkit.experiments.scoring import Result, result
from segkit.experiments.settings import Setting, encoding, resolve
from segkit.experiments.studies import Study, find_studies
from segkit.experiments.workers import workers
from segkit.store.records import RECORDED, Run
from segkit.store.store import Store, store_path


@dataclass(frozen=True)
class Bench:
    """Where runs are computed and recorded.

    `db` defaults to $SEGKIT_DB, else ./experiments.db. `jobs` defaults to all cores. `scheduler` is dask's address.
    """

    db: Path | str | None = None
    jobs: int | None = None
    scheduler: str | None = None

    def train(self, params: Mapping[str, Any]) -> Result:
        """Make one new run, even if the store has its like.

        Args:
            params: The `dataset`, and any other parameters by their names in `segkit plugins`.

        Returns:
            The `run`, its `scores` by clusterer and metric, and each recording's outcome.
        """
        return self._train(resolve([params]))

    def inputs(self, params: Mapping[str, Any]) -> list[Path]:
        """The files that a run with those parameters needs: its recordings' and the store's."""
        with collect_notes():
            (setting,) = resolve([params])
        store = store_path(self.db)
        journals = [store.with_name(store.name + ending) for ending in ("-wal", "-shm")]
        return [store, *journals, *(Path(path) for entry in setting.data.entries for path in entry.files.values())]

    def sweep(self, params: Mapping[str, Any], vary: Mapping[str, Sequence[Any]], seeds: int = 1) -> list[int]:
        """Run every combination, skipping what the store already holds.

        Args:
            params: What all runs share, as for `train`.
            vary: The values to try for each parameter.
            seeds: How many seeds for each setting.

        Returns:
            The runs' ids.
        """
        return list(dict.fromkeys(self._run_cases(grid(params, vary, seeds))))

    def study(
        self, studies: str | Sequence[Study], params: Mapping[str, Any], seeds: int | None = None
    ) -> dict[str, list[int]]:
        """Run studies as one sweep.

        Args:
            studies: A built-in study's name, "all", or a TOML file.
            params: What all runs share, as for `train`.
            seeds: How many seeds for each setting. Default: the study's.

        Returns:
            The ids of each study's runs.
        """
        studies = find_studies(studies, params.get("dataset")) if isinstance(studies, str) else studies
        grids = {study.name: study.grid(params, seeds) for study in studies}
        ids = iter(self._run_cases([case for cases in grids.values() for case in cases]))
        return {name: list(dict.fromkeys(next(ids) for _ in cases)) for name, cases in grids.items()}

    def rerun(self, run_id: int, root: Path | None = None) -> Result:
        """Make a new run with a stored one's parameters, noting what has changed since."""
        with Store(self.db) as store:
            run = store.run(run_id)
        setting = stored_setting(run, root)
        if setting.data.fingerprint != run.fingerprint:
            note(f"the data has changed since run {run.id}")
        if setting.versions != run.versions:
            note(f"run {run.id} used {run.versions}, and this one uses {setting.versions}")
        return self._train([setting])

    def _run_cases(self, cases: Sequence[Mapping[str, Any]]) -> list[int]:
        return self._run(resolve(cases), resume=True)[0]

    def _run(self, settings: Sequence[Setting], resume: bool) -> tuple[list[int], dict[str, Any]]:
        with workers(self.jobs, self.scheduler) as team, Store(self.db, create=True) as store:
            return run_settings(settings, store, team, resume)

    def _train(self, settings: Sequence[Setting]) -> Result:
        (run,), models = self._run(settings, resume=False)
        with Store(self.db) as store:
            found = result(store, run)
        encoder = {
            key.removeprefix(f"{found.run.params['dataset']}."): v for key, v in encoding(found.run.params).items()
        }
        return replace(found, models={name: replace(model, encoder=encoder) for name, model in models.items()})


def stored_setting(run: Run, root: Path | None = None) -> Setting:
    """The setting that gave a run, on the data now at `root` or where the run found it."""
    if run.params["method"] == RECORDED:
        raise SegkitError(f"run {run.id} holds another tool's predictions, which segkit cannot make again")
    return resolve([{**run.params, "root": root or run.root}])[0]
