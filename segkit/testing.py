"""Contract checks for plugin authors to call from their own tests. Each raises AssertionError with the breach."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from segkit.core.clock import Clock
from segkit.core.contracts import scope_of, shares_labels
from segkit.core.recording import Entry, Recording, Series
from segkit.datasets.synthetic import Synthetic
from segkit.formats.files import files_under
from segkit.formats.input_file import InputFile
from segkit.formats.labels.spans import Target
from segkit.formats.recordings.signals import signals_in
from segkit.kernels.averaging import for_k
from segkit.label_files import as_labels
from segkit.registry.building import Builder
from segkit.registry.discovery import installed, registered_by

_K = 3


def check_plugin(plugin: object, root: Path | None = None) -> None:
    """Check everything that a plugin module registers, with default options. Datasets and readers read from `root`."""
    registry = registered_by(plugin, "the plugin")
    own = list(registry.listings)
    registry.listings = installed().listings | registry.listings
    for kind, name in own:
        component = Builder(registry, {}).build(kind, name).instance
        if kind == "dataset":
            check_dataset(component, root or Path())
        elif kind == "reader":
            check_reader(component, root or Path())
        else:
            _CHECKS[kind](component)


def check_distance(distance: Any) -> None:
    import torch

    rows = torch.from_numpy(np.random.default_rng(0).dirichlet(np.ones(6), (2, 4))).float()
    rows[:, 0] = torch.eye(6)[:2]
    rows[1, 1] = rows[0, 1]
    result = distance(*rows.requires_grad_())
    _require(tuple(result.shape) == (4,), f"(4, 6) rows must give shape (4,), not {tuple(result.shape)}")
    _require(bool(result.isfinite().all()), "the distance must be finite, also for rows with zeros")
    _require(result.requires_grad, "the distance must be differentiable: use torch operations only")
    (gradient,) = torch.autograd.grad(result.sum(), rows)
    _require(bool(gradient.isfinite().all()), "the gradient must be finite, also for equal rows and rows with zeros")


def check_kernel(kernel: Any) -> None:
    kernel = for_k(kernel, _K)
    for series in _examples():
        frames = np.arange(len(series))
        whole = np.asarray(kernel.block(series, frames, frames))
        _require(whole.shape == (len(series),) * 2, "a block must have one row and one column an index")
        _require(bool(np.isfinite(whole).all() and (whole >= 0).all()), "a block must be finite and non-negative")
        rows, cols = np.array([7, 2, 30]), np.array([4, 9])
        part = np.asarray(kernel.block(series, rows, cols))
        same = part.shape == (3, 2) and np.allclose(part, whole[rows][:, cols], atol=1e-5)
        _require(same, "a block must be that part of the whole matrix")
        if hasattr(kernel, "product"):
            product = kernel.product(series, series.features)
            _require(np.allclose(product, whole @ series.features, atol=1e-3), "product must equal block @ matrix")


def check_clusterer(clusterer: Any) -> None:
    def run(many: list[Series]) -> Any:
        if shares_labels(clusterer):
            return clusterer.cluster_together(many, _K, 0)
        return [clusterer.cluster(series, _K, 0) for series in many]

    for series, labels in _repeatable(run):
        _require(labels.shape == (len(series),) and labels.dtype.kind in "iu", "labels must be one integer a frame")
        _require(len(set(labels.tolist()) - {-1}) <= _K, f"K = {_K} must give at most {_K} labels")


def check_learner(learner: Any) -> None:
    def run(many: list[Series]) -> Any:
        thirds = np.arange(len(many[0])) * _K // len(many[0])
        return learner.learn(many, [thirds, np.full(len(many[1]), -1)], 0)

    for series, labels in _repeatable(run):
        _require(labels.shape == (len(series),) and labels.dtype.kind in "iu", "labels must be one integer a frame")


def check_method(method: Any) -> None:
    _require(scope_of(method) in ("recording", "activity", "any"), "scope must be recording, activity or any")

    def run(many: list[Series]) -> Any:
        groups = [many] if scope_of(method) == "activity" else [[series] for series in many]
        return [fitted.embed(series) for group in groups for fitted in [method.fit(group, _K, 0)] for series in group]

    for series, embedding in _repeatable(run):
        _require(embedding.ndim == 2 and len(embedding) == len(series), "an embedding must have one row a frame")
        _require(bool(np.isfinite(embedding).all()), "an embedding must be finite, also for all-zero features")


def check_encoder(encoder: Any) -> None:
    frames = np.random.default_rng(0).integers(256, size=(4, encoder.size, encoder.size, 3), dtype=np.uint8)
    features = np.asarray(encoder.encode(frames[1:], frames[:-1]))
    _require(features.ndim == 2 and len(features) == 3, "the features must have one row a frame")
    _require(bool(np.isfinite(encoder.encode(0 * frames, 0 * frames)).all()), "black frames must give finite features")
    alone = encoder.encode(frames[3:], frames[2:3])
    _require(np.allclose(alone, features[2:], atol=0.02 * np.abs(features).max()), "a row must not depend on its batch")


def check_dataset(dataset: Any, root: Path) -> None:
    entries = dataset.entries(root)
    _require(bool(entries) and all(isinstance(entry, Entry) for entry in entries), "entries must list Entry objects")
    _require(len({entry.name for entry in entries}) == len(entries), "every entry needs a name of its own")
    for entry in entries[:3]:
        recording, again = dataset.load(entry), dataset.load(entry)
        _require(isinstance(recording, Recording), "load must return a Recording")
        _require(np.array_equal(recording.series.features, again.series.features), "load must be repeatable")
        _require((recording.truth is not None) == entry.labelled, "entry.labelled must say whether there is a truth")
        _require(not recording.truth or recording.truth.frames == recording.frames, "the truth must cover every frame")


def check_reader(reader: Any, root: Path) -> None:
    """Read every file below `root` that the reader takes for its own."""
    is_listed = isinstance(reader.suffixes, tuple) and all(
        re.fullmatch(r"\.[a-z0-9_]+|\*", one) for one in reader.suffixes
    )
    _require(is_listed, "suffixes must be a tuple of extensions in lower case, each with its dot")
    _require(hasattr(reader, "read") or hasattr(reader, "read_labels"), "a reader needs read or read_labels")
    files = map(InputFile, files_under(root, None if "*" in reader.suffixes else reader.suffixes))
    for file in filter(getattr(reader, "recognises", None), files):
        if hasattr(reader, "read"):
            signals_in(str(file.path), reader.read(file), file.options)
        if hasattr(reader, "read_labels"):
            found = as_labels(file.path, reader.read_labels(file))
            _require(all(one.on(Target(clock=Clock(100))).frames for one in found), "labels must cover some frames")


def _examples() -> list[Series]:
    """Two short recordings; the second has all-zero rows and skips frames."""
    dataset = Synthetic(recordings=2, frames=60, dims=8, actions=_K, noise=0.3)
    first, second = (dataset.load(entry).series for entry in dataset.entries(Path()))
    second.features[:3] = 0
    return [first, Series(second.features, second.frames * 2)]


def _repeatable(run: Callable[[list[Series]], Any]) -> list[tuple[Series, Any]]:
    many = _examples()
    results, again = ([np.asarray(result) for result in run(given)] for given in (many, _examples()))
    _require(len(results) == len(many), "there must be one result a series")
    same = all(np.array_equal(a, b, equal_nan=True) for a, b in zip(results, again, strict=True))
    _require(same, "the same seed must give the same result")
    untouched = all(np.array_equal(a.features, b.features) for a, b in zip(many, _examples(), strict=True))
    _require(untouched, "series.features must not be changed: other components share them")
    return list(zip(many, results, strict=True))


def _require(holds: bool, breach: str) -> None:
    if not holds:
        raise AssertionError(breach)


_CHECKS = {
    "distance": check_distance,
    "kernel": check_kernel,
    "clusterer": check_clusterer,
    "learner": check_learner,
    "method": check_method,
    "encoder": check_encoder,
}
