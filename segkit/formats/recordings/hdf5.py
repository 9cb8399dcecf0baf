"""DeepLabCut's and SLEAP's HDF5 files. They are opened with h5py, which unpickles nothing."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from segkit.core.arrays import check_size
from segkit.core.errors import InputError
from segkit.core.posture import Track
from segkit.formats.arrays import plain_values
from segkit.formats.files import reading
from segkit.formats.input_file import InputFile
from segkit.formats.recordings.poses import SLEAP_LEAST_SCORE, deeplabcut_tracks, sleap_tracks

_PREDICTED = 1  # SLEAP's type of an instance that no person placed


class DeepLabCutH5:
    """DeepLabCut's predictions as .h5."""

    suffixes = (".h5", ".hdf5")

    def recognises(self, file: InputFile) -> bool:
        with _opened(file) as store:
            return _pandas_table(store) is not None

    def read(self, file: InputFile) -> dict[str, Track]:
        with _opened(file) as store:
            table = _pandas_table(store)
            rows = _values(file, table)
            blocks = [name for name in rows.dtype.names if name.startswith("values_block_")]
            headers = [header for name in blocks for header in plain_values(table.attrs[f"{name}_kind"])]
            values = np.column_stack([rows[name] for name in blocks])
            return deeplabcut_tracks(str(file.path), headers, values, rows["index"])


class SleapAnalysis:
    """SLEAP's analysis export as .h5."""

    suffixes = (".h5", ".hdf5")

    def recognises(self, file: InputFile) -> bool:
        with _opened(file) as store:
            return "tracks" in store and "node_names" in store

    def read(self, file: InputFile) -> dict[str, Track]:
        with _opened(file) as store:
            names, tracks = _texts(file, store["node_names"]), _values(file, store["tracks"])
            scores = _values(file, store["point_scores"]) if "point_scores" in store else None
            if tracks.shape[1:3] == (2, len(names)):  # SLEAP's default order, for MATLAB, has the frames last
                tracks, scores = tracks.T, None if scores is None else scores.T
            owners = _texts(file, store["track_names"]) or [f"track_{i}" for i in range(tracks.shape[3])]
            return {
                owner: Track(tracks[..., i], names, None if scores is None else scores[..., i], SLEAP_LEAST_SCORE)
                for i, owner in enumerate(owners)
            }


class SleapProject:
    """SLEAP's own .slp. A person's correction replaces the prediction for its frame and track."""

    suffixes = (".slp",)

    def read(self, file: InputFile) -> dict[str, Track]:
        with _opened(file) as store:
            about = json.loads(store["metadata"].attrs["json"])
            skeleton = about["skeletons"][0].get("nx_graph", about["skeletons"][0])
            names = [about["nodes"][node["id"]]["name"] for node in skeleton["nodes"]]
            track_names = np.array([*(json.loads(one)[1] for one in _texts(file, store["tracks_json"])), ""])
            instances, frames = _values(file, store["instances"]), _values(file, store["frames"])
            frames = frames[np.searchsorted(frames["frame_id"], instances["frame_id"])]
            points = _points(file, store, instances, len(names))

            is_predicted = instances["instance_type"] == _PREDICTED
            places = np.column_stack([instances["frame_id"].astype(np.int64), instances["track"]]).tolist()
            corrected = {tuple(place) for place, predicted in zip(places, is_predicted, strict=True) if not predicted}
            is_kept = ~is_predicted | np.array([tuple(place) not in corrected for place in places], bool)
            videos, tracks = np.unique(frames["video"]).tolist(), {}
            for video in videos:
                rows = is_kept & (frames["video"] == video)
                owners, numbers = track_names[instances["track"][rows]], frames["frame_idx"][rows].astype(np.int64)
                for owner, track in sleap_tracks(str(file.path), names, owners, numbers, points[rows]).items():
                    tracks[f"video_{video}/{owner}".rstrip("/") if videos[1:] else owner] = track
            return tracks


def _points(file: InputFile, store: Any, instances: Any, count: int) -> np.ndarray:
    """Instances x points x (x, y, score). Points that a person placed have the score 1."""
    points = np.ones((len(instances), count, 3))
    for table, is_predicted in (("points", False), ("pred_points", True)):
        own = (instances["instance_type"] == _PREDICTED) == is_predicted
        if own.any():
            held = _values(file, store[table])[instances["point_id_start"][own, None].astype(int) + np.arange(count)]
            points[own, :, 0] = np.where(held["visible"], held["x"], np.nan)
            points[own, :, 1] = held["y"]
            points[own, :, 2] = held["score"] if is_predicted else 1
    return points


@contextmanager
def _opened(file: InputFile) -> Iterator[Any]:
    import h5py

    with reading(file.path, "DeepLabCut's or SLEAP's HDF5"), h5py.File(file.path, "r") as store:
        yield store


def _pandas_table(store: Any) -> Any:
    groups = (group for group in store.values() if "pandas_type" in getattr(group, "attrs", ()))
    return next((group["table"] for group in groups if "table" in group), None)


def _values(file: InputFile, dataset: Any) -> Any:
    if dataset.external or dataset.is_virtual or dataset.file.filename != str(file.path):
        raise InputError(f"{file.path}: it takes its values from other files, which are not read")
    longest = max(dataset.shape, default=1)
    check_size(longest, dataset.nbytes // 8 // max(longest, 1), file.path)
    return dataset[()]


def _texts(file: InputFile, dataset: Any) -> tuple[str, ...]:
    return tuple(text.decode() for text in _values(file, dataset))
