"""The directions in which recordings of one action agree at matched moments: canonical correlation over many pairs."""

from collections.abc import Mapping, Sequence

import numpy as np

from segkit.align.inputs import around
from segkit.align.peers import Paths
from segkit.align.warping.hard import dtw
from segkit.core.arrays import Floats, Ints, principal_axes

SHARED = 32
"""The columns of the embedding that these directions fill."""

_AXES = 128
_CONTEXT = np.array([-2, -1, 0, 1, 2])  # in steps of 1/64 of a typical recording
_RIDGE = 0.1  # times the mean variance


def fit_sharing(many: Sequence[Floats], weights: Floats, paths: Paths) -> dict[str, np.ndarray]:
    """The arrays that `shared` needs, from recordings, their channels' weights, and paths between pairs of them."""
    step = -(-sum(map(len, many)) // 4000)
    rows = np.concatenate([one[::step] - one.mean(axis=0) for one in many], dtype=float) * weights
    basis = principal_axes(rows, _AXES) if rows.shape[1] > _AXES else np.eye(rows.shape[1])
    offsets = np.rint(_CONTEXT * max(1, np.median(list(map(len, many))) / 64)).astype(int)
    arrays = {"shared.projection": weights[:, None] * basis, "shared.offsets": offsets}
    arrays["shared.axes"] = _agreeing_axes(arrays, many, paths)

    steps = [-(-len(one) // 1000) for one in many]
    views = [shared(arrays, one)[::step] for one, step in zip(many, steps, strict=True)]
    better: Paths = {(i, j): dtw(views[i], views[j]).path * np.array([steps[i], steps[j]]) for i, j in paths}
    return arrays | {"shared.axes": _agreeing_axes(arrays, many, better)}


def shared(arrays: Mapping[str, np.ndarray], features: Floats) -> Floats:
    """(frames, `SHARED`): each frame and its neighbours on those directions. A frame's squared length averages 1."""
    return _in_context(arrays, features, np.arange(len(features))) @ arrays["shared.axes"]


def _in_context(arrays: Mapping[str, np.ndarray], features: Floats, frames: Ints) -> Floats:
    rows = (features - features.mean(axis=0, dtype=float)) @ arrays["shared.projection"]
    return around(rows, frames, arrays["shared.offsets"]).reshape(len(frames), -1)


def _agreeing_axes(arrays: Mapping[str, np.ndarray], many: Sequence[Floats], paths: Paths) -> Floats:
    size = arrays["shared.projection"].shape[1] * len(_CONTEXT)
    between, total = np.zeros((2, size, size))
    for (i, j), path in paths.items():
        rows, columns = path.T
        counts = np.bincount(rows)[rows] * np.bincount(columns)[columns]  # a frame that is held counts once
        root = np.sqrt(1 / (counts * (1 / counts).sum() * len(paths)))[:, None]
        a, b = root * _in_context(arrays, many[i], rows), root * _in_context(arrays, many[j], columns)
        between += a.T @ b
        total += (a.T @ a + b.T @ b) / 2
    variances, axes = np.linalg.eigh(total)
    whitening = axes / np.sqrt(variances + _RIDGE * (variances.mean() or 1))
    correlations, directions = np.linalg.eigh(whitening.T @ (between + between.T) @ whitening / 2)
    found = (whitening @ directions * np.sqrt(correlations.clip(0.01, 1)))[:, ::-1][:, :SHARED]
    found /= np.sqrt(np.einsum("ij,ij", found, total @ found)) or 1
    return np.pad(found, ((0, 0), (0, SHARED - found.shape[1])))
