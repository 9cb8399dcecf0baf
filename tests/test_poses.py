import pickle
import shutil
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
from helpers import real, segkit_json
from helpers import segkit as command
from scipy.spatial.transform import Rotation

import segkit
from segkit.core.errors import InputError
from segkit.reading import InputOptions

pytestmark = pytest.mark.filterwarnings("ignore::segkit.core.notes.SegkitWarning")
CUTS = [0, 120, 320, 450]


def read_all(source, **options):
    return InputOptions(**options).loader.read_all(source)


def animal(seed=0, dims=2):
    """Three postures, while the body wanders through the arena and turns."""
    rng = np.random.default_rng(seed)
    shapes = 20 * np.random.default_rng(9).standard_normal((3, 4, dims)) + np.eye(dims)[0] * [[60], [20], [-20], [-60]]
    points = np.repeat(shapes, np.diff(CUTS), axis=0) + rng.standard_normal((450, 4, dims))
    turns = Rotation.from_rotvec(np.cumsum(rng.normal(0, 0.2, (450, 1)), axis=0) * [0, 0, 1]).as_matrix()
    return points @ turns[:, :dims, :dims] + 300 + np.cumsum(rng.normal(0, 5, (450, 1, dims)), axis=0)


def deeplabcut(path, animals):
    likely = np.concatenate([animals, np.full((*animals.shape[:3], 1), 0.99)], axis=3)
    likely[40:44, 0, 0] = [5000, -900, 0.02]
    likely[200, 0, 1] = np.nan
    levels = [["net"], ["m1", "m2"], ["nose", "neck", "hip", "tail"], ["x", "y", "likelihood"]]
    columns = pd.MultiIndex.from_product(levels, names=["scorer", "individuals", "bodyparts", "coords"])
    pd.DataFrame(likely.reshape(450, -1), columns=columns).to_csv(path)
    return likely


@pytest.mark.parametrize("dims", [2, 3])
def test_posture_decides_and_not_place_or_heading(dims):
    points = animal(dims=dims)
    assert segkit.segment(points).bounds.tolist() == CUTS
    turn = Rotation.from_rotvec([0.5 * (dims - 2), 0, 2]).as_matrix()[:dims, :dims]
    (here,), (there,) = read_all(points), read_all(3 * points @ turn - 700)
    assert np.allclose(here.series.features, there.series.features, atol=1e-4)
    assert segkit.fit(points).predict(animal(1, dims)).labels.tolist() == np.repeat([0, 1, 2], np.diff(CUTS)).tolist()


def test_each_animal_is_a_recording_and_unlikely_points_are_missing():
    likely = deeplabcut("mice.csv", np.stack([animal(0), animal(1)], axis=1))
    found = segkit_json("segment", "mice.csv", "-o", "out", "--as", "txt")
    assert [(one["name"], [s["start"] for s in one["segments"]]) for one in found] == [
        ("mice/m1", CUTS[:3]),
        ("mice/m2", CUTS[:3]),
    ]
    assert len(segkit_json("segment", "mice.csv", "--labels", "out/mice/m2.txt")) == 2
    assert "holds one recording" in command("segment", "mice.csv", "-o", "one.txt", code=2).stderr
    with pytest.raises(InputError, match=r"m1, m2.*--key"):
        segkit.segment("mice.csv")

    first = read_all("mice.csv")[0]
    assert np.abs(first.series.features[:, :8]).max() < 3 and not any("likel" in name for name in first.channels)
    assert np.abs(read_all("mice.csv", min_likelihood=0)[0].series.features).max() > 10
    for same in (likely, pd.read_csv("mice.csv"), pd.read_csv("mice.csv", header=[0, 1, 2, 3], index_col=0)):
        assert np.allclose(read_all(same)[0].series.features, first.series.features, atol=1e-5)
    assert read_all("mice.csv", columns="nose,tail", key="M2")[0].channels[:4] == (
        "nose.x",
        "nose.y",
        "tail.x",
        "tail.y",
    )


def test_sleaps_rows_keep_their_frames_and_tracks():
    columns = [f"{point}.{axis}" for point in "abcd" for axis in "xy"]
    tracks = [
        pd.DataFrame(animal(i).reshape(450, -1), columns=columns).assign(track=f"track_{i}", frame_idx=range(450))
        for i in range(2)
    ]
    pd.concat([tracks[0].drop(range(40, 70)), tracks[1]]).sort_values("frame_idx").to_csv("mice.csv", index=False)
    for found in segkit.segment_together(["mice.csv"]):
        assert found.bounds.tolist() == CUTS
    pd.concat(tracks).assign(track=None).to_csv("untracked.csv", index=False)
    assert "tracking" in command("segment", "untracked.csv", code=1).stderr


def test_sleaps_three_files_agree():
    files = real("files")
    table, *others = (read_all(files / f"sleap-mice.{kind}") for kind in ("analysis.csv", "analysis.h5", "slp"))
    assert [(one.member, one.frames) for one in table] == [("track_0", 2820), ("track_1", 2820)]
    for other in others:
        for ours, theirs in zip(table, other, strict=True):
            assert ours.channels == theirs.channels and np.array_equal(ours.series.frames, theirs.series.frames)
            assert np.allclose(ours.series.features, theirs.series.features, atol=1e-4)
    shutil.copyfile(files / "sleap-mice.analysis.h5", "old.h5")
    with h5py.File("old.h5", "a") as store:
        del store["point_scores"]
    assert len(read_all("old.h5")) == 2


@pytest.mark.parametrize(
    ("name", "frames"),
    [("freezing.csv", [6000]), ("missing-points.csv", [2330]), ("two-mice.csv", [5700] * 2), ("open-field.h5", [7200])],
)
def test_deeplabcuts_files(name, frames):
    assert [one.frames for one in read_all(real("files") / f"deeplabcut-{name}")] == frames


def test_moving_and_turning_a_real_track_changes_nothing():
    path = real("files") / "deeplabcut-freezing.csv"
    points = pd.read_csv(path, header=[0, 1, 2], index_col=0).to_numpy(copy=True).reshape(6000, -1, 3)
    points[..., :2] = points[..., :2] @ Rotation.from_rotvec([0, 0, 2]).as_matrix()[:2, :2] + 800
    assert np.mean(segkit.segment(points).labels == segkit.segment(path).labels) > 0.99


class Trap:
    def __reduce__(self):
        return Path.touch, (Path("ran"),)


def test_a_pickle_in_an_hdf5_file_is_not_run():
    with h5py.File("trap.h5", "w") as store:
        group = store.create_group("df_with_missing")
        group.attrs["pandas_type"] = "frame_table"
        group["table"] = np.zeros(5, [("index", "i8"), ("values_block_0", "f8", 3)])
        group["table"].attrs["values_block_0_kind"] = np.bytes_(pickle.dumps(Trap(), 0))
    assert "never runs code" in command("segment", "trap.h5", code=1).stderr and not Path("ran").exists()
