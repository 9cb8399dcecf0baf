"""`segkit.Bench`: making runs, and everything that can be done with them afterwards."""

import os
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from segkit.core.errors import SegkitError, unknown
from segkit.experiments import bench, comparing, scoring
from segkit.experiments.config import tidy_key
from segkit.experiments.describing import data_in_words
from segkit.experiments.per_recording import recording_records, timelines
from segkit.formats.files import check_output
from segkit.reports import style
from segkit.reports.comparison import comparison_json
from segkit.reports.paper import paper_grid, paper_records
from segkit.reports.runs import differences, run_json
from segkit.store.records import Run
from segkit.store.store import NoRunsError, Store

if TYPE_CHECKING:
    from pandas import DataFrame

Place = str | os.PathLike[str]
Keys = str | Sequence[str]
Where = Mapping[str, Any] | None


class Bench(bench.Bench):
    """Where runs are computed and recorded.

    Args:
        db: The store. Default: $SEGKIT_DB, else ./experiments.db.
        jobs: The number of worker processes. Default: one a core.
        scheduler: The address of a dask scheduler, whose workers are used instead.
    """

    def record(self, predictions: Any, name: str, params: Mapping[str, Any]) -> scoring.Result:
        """Record another tool's predictions as a run, which then compares and plots like any other.

        Args:
            predictions: A label file or a folder of them, or a dictionary of labels by recording.
            name: What tables call the tool.
            params: The `dataset` and its options, as for `train`; perhaps also a `protocol` and a `seed`.

        Returns:
            The run. It is partial if a recording has no prediction.
        """
        from segkit.experiments.label_sets import LabelSet
        from segkit.experiments.recorded import record

        labels = LabelSet.of(predictions)
        with Store(self.db, create=True) as store:
            return scoring.result(store, record(store, labels, name, params))

    def compare(self, by: Keys = (), where: Where = None, **options: Any) -> DataFrame:
        """Tabulate the complete runs, averaging over seeds and nothing else.

        Args:
            by: The parameters to tabulate.
            where: For some parameters, the value that runs must have, or a list of those that they may.
            **options: `protocol`, to score the segments again; `metric`, to rank by; `per_activity`; and `runs`, the
                ids of those to choose from.

        Returns:
            A row for each setting and clusterer, with the columns of `segkit compare --format json`.
        """
        return _frame(comparison_json(self.comparison(by, where, **options)))

    def comparison(self, by: Keys = (), where: Where = None, **options: Any) -> comparing.Comparison:
        """What `compare` tabulates, as an object that `plot_comparison` draws. The arguments are those of `compare`."""
        conditions = [
            (tidy_key(key), str(value))
            for key, values in (where or {}).items()
            for value in (values if isinstance(values, list | tuple | set) else [values])
        ]
        with Store(self.db) as store:
            return comparing.compare(store, _keys(by), conditions, **options)

    def table(self, form: str = "latex", metrics: Keys = (), where: Where = None, protocol: str | None = None) -> str:
        """The table that papers print: methods as rows, datasets and metrics as columns, and the best in bold.

        Args:
            form: "latex", "markdown" or "csv".
            metrics: Their names. Default: MoF, IoU and F1, or the alignment scores.
            where: As for `compare`.
            protocol: Under which to score all runs. Default: each run's own.

        Returns:
            The table's text.
        """
        if form not in ("latex", "markdown", "csv"):
            raise unknown("form of table", form, ["latex", "markdown", "csv"])
        return getattr(paper_grid(self.table_records(metrics, where, protocol)), form)()

    def table_records(
        self, metrics: Keys = (), where: Where = None, protocol: str | None = None
    ) -> list[dict[str, Any]]:
        """The cells of `table`, as a record each."""
        return paper_records(self.comparison((), where, protocol=protocol), _keys(metrics))

    def runs(self) -> DataFrame:
        """A row for each run, with its id in `run`, its status, and a column for each parameter."""
        return _frame([{**run_json(run), **run.params} for run in self.listed()[0]])

    def listed(self) -> tuple[list[Run], dict[str, str]]:
        """The runs as objects, and by fingerprint how their data differs, in words."""
        try:
            with Store(self.db) as store:
                runs = store.runs()
                return runs, data_in_words(store, runs)
        except NoRunsError:
            return [], {}

    def result(self, run: int, protocol: str | None = None) -> scoring.Result:
        """A run's `scores`, its `baseline`, and its `outcomes`, which hold each recording's segments.

        Args:
            run: Its id.
            protocol: Under which to score it. Default: its own.
        """
        with Store(self.db) as store:
            return scoring.result(store, run, protocol)

    def per_recording(self, run: int, protocol: str | None = None) -> DataFrame:
        """A row for each recording and clusterer of a run, with every metric. The arguments are those of `result`."""
        return _frame(self.recording_records(run, protocol))

    def recording_records(self, run: int, protocol: str | None = None) -> list[dict[str, Any]]:
        """The rows of `per_recording`, as a record each."""
        with Store(self.db) as store:
            stored = store.run(run)
            summary = scoring.summaries(store, [stored], protocol).get(run)
            if not summary:
                raise SegkitError(f"run {run} has no scores: it is {stored.status}, or its recordings have no labels")
            return recording_records(
                store, stored, protocol or stored.params["protocol"], next(map(list, summary.values()))
            )

    def diff(self, first: int, second: int) -> dict[str, dict[str, list[Any]]]:
        """The `params` that differ between two runs, their data among them, and the headline `scores` of both."""
        with Store(self.db) as store:
            one, other = (scoring.result(store, run) for run in (first, second))
            return differences(one, other, data_in_words(store, [one.run, other.run]))

    def plot(self, run: int, path: Place, videos: Keys = "*", most: int = 4, force: bool = False) -> None:
        """Draw a run's timelines, similarity matrices and loss curves.

        Args:
            run: Its id.
            path: A .png, .pdf or .svg file.
            videos: Globs for the recordings' names.
            most: How many recordings to draw.
            force: Whether to overwrite the file.
        """
        from segkit.experiments.inspecting import drawable, similarities
        from segkit.reports.run_plots import run_figure

        check_output(Path(path), style.PICTURE_SUFFIXES, force)
        with Store(self.db) as store:
            found = scoring.result(store, run)
            activities = store.activities(found.run.fingerprint)
        outcomes = drawable(found, videos.split(",") if isinstance(videos, str) else videos, most)
        bands = timelines(found.run, found.outcomes, activities) if outcomes[0].segmentations else {}
        style.save(run_figure(found.run, outcomes, bands, similarities(found, outcomes)), Path(path))

    def plot_comparison(self, comparison: comparing.Comparison, path: Place, force: bool = False) -> None:
        """Draw a `comparison`'s metric against its first key, as .png, .pdf or .svg, with a panel for each dataset."""
        from segkit.reports.comparison_plot import comparison_figure

        check_output(Path(path), style.PICTURE_SUFFIXES, force)
        style.save(comparison_figure(comparison), Path(path))

    def report(self, path: Place, runs: Sequence[int] = (), by: Keys = (), force: bool = False) -> None:
        """Write one self-contained page, which leads from a comparison to its runs and their recordings.

        Args:
            path: An .html file.
            runs: Their ids. Default: all.
            by: The parameters to tabulate.
            force: Whether to overwrite the file.
        """
        from segkit.reports.report import write_report

        check_output(Path(path), (".html", ".htm"), force)
        with Store(self.db) as store:
            write_report(store, runs, _keys(by), Path(path))

    def export(
        self, run: int, path: Place, kind: str | None = None, clusterer: str | None = None, force: bool = False
    ) -> list[Path]:
        """Write a run's segments, and return the files.

        Args:
            run: Its id.
            path: A .csv or .json file for all recordings, or a folder.
            kind: The type of file, such as "eaf". Default: by the path.
            clusterer: Whose segments. Default: the run's first.
            force: Whether to overwrite files.
        """
        from segkit.formats.labels.segment_files import Annotation
        from segkit.reports.exports import Destination

        found = self.result(run)
        variant = clusterer or found.run.variants[0]
        if variant not in found.run.variants:
            raise unknown("clusterer", clusterer, found.run.variants)
        held = [Annotation(one.name, one.segmentations[variant]) for one in found.outcomes if one.segmentations]
        if not held:
            raise SegkitError(f"run {run} has no segments")
        return Destination.of(Path(path), kind, [one.name for one in held], force).write(held)

    def delete(self, runs: int | Collection[int]) -> None:
        """Delete the runs with those ids, with their segments and scores."""
        with Store(self.db) as store:
            store.delete([runs] if isinstance(runs, int) else runs)


def _keys(keys: Keys) -> list[str]:
    return [tidy_key(key) for key in (keys.split(",") if isinstance(keys, str) else keys) if key.strip()]


def _frame(records: Sequence[Mapping[str, Any]]) -> DataFrame:
    import pandas

    return pandas.DataFrame(records)
