import json

import numpy as np
import pytest
from helpers import folder, segkit, segkit_json, steps, write
from PIL import Image

from segkit.core.errors import InputError
from segkit.datasets.breakfast import Breakfast
from segkit.datasets.folder import Folder
from segkit.datasets.gtea import GTEA
from segkit.datasets.ikea import IKEA
from segkit.datasets.pouring import Pouring
from segkit.datasets.salads import Salads
from segkit.datasets.yti import YTI

FEATURES, LABELS = steps(dims=64)
NAME = "P03_cam01_P03_tea"


def only(dataset, root):
    (entry,) = dataset.entries(root)
    return entry, dataset.load(entry)


@pytest.mark.parametrize(
    "files",
    [
        {f"features/tea/{NAME}.txt": FEATURES, f"groundTruth/{NAME}": LABELS, "groundTruth/mapping/gt1.pkl": b"\x80"},
        {f"Breakfast/features/features/{NAME}.npy": FEATURES, f"Breakfast/GroundTruth/{NAME}.TXT": LABELS},
        {f"features/{NAME}.npy": FEATURES.T, f"groundTruth/{NAME}.txt": LABELS, "mapping.txt": "0 SIL"},
        {
            f"Action_Segmentation_Datasets/Breakfast/features/tea/{NAME}.txt": FEATURES,
            f"Action_Segmentation_Datasets/Breakfast/groundTruth/{NAME}.txt": LABELS,
            "Action_Segmentation_Datasets/YTI/features/cpr/cpr_0001.txt": FEATURES,
        },
        {
            f"breakfast_data/s1/tea/{NAME}.txt": np.c_[np.arange(151), np.r_[np.zeros((1, 64)), FEATURES]],
            f"segmentation_coarse/tea/{NAME}.txt": "1-40 SIL \n41-100 pour \n101-150 stir \n151-150 SIL \n",
        },
    ],
    ids=["cte", "too deep", "ms-tcn", "tw-finch", "official"],
)
def test_breakfast_layouts(files, tmp_path):
    for path, content in files.items():
        write(path, content)
    entry, recording = only(Breakfast(), tmp_path)
    assert (entry.name, entry.activity) == (NAME, "tea")
    np.testing.assert_allclose(recording.series.features, FEATURES)
    assert recording.truth.bounds.tolist() == [0, 40, 100, 150]


@pytest.mark.parametrize("dims", [8, 150, 2048])
def test_mstcn_arrays_are_turned_whichever_side_is_longer(dims, tmp_path):
    features = steps(dims=dims)[0]
    write("features/S1_Tea_C1.npy", features.T), write("groundTruth/S1_Tea_C1.txt", LABELS), write("mapping.txt", "0 a")
    entry, recording = only(GTEA(), tmp_path)
    assert entry.activity == "Tea"
    assert np.array_equal(recording.series.features, features)


@pytest.mark.parametrize("with_mapping", [False, True])
def test_salads_granularities(with_mapping, tmp_path):
    write("features/rgb-01-1.txt", FEATURES)
    write("groundTruth/rgb-01-1", np.array(["cut_tomato", "cut_cheese", "peel_cucumber"])[LABELS])
    if with_mapping:
        write("mappping/mappingeval.txt", "4 cut_tomato\n4 cut_cheese\n7 peel_cucumber\n")
    assert [only(Salads(granularity=level), tmp_path)[1].truth.k for level in ("mid", "eval", "high")] == [3, 2, 1]


def test_yti_drops_background_and_keeps_frame_numbers(tmp_path):
    write(
        "features/changing_tire/changing_tire_0001.txt", "\n".join("  " + "  ".join(map(str, row)) for row in FEATURES)
    )
    write("groundTruth/changing_tire_0001", LABELS - 1), write("groundTruth/changing_tire_0001_idt", "1\n")
    entry, recording = only(YTI(), tmp_path)
    assert (entry.activity, len(recording.series), recording.frames) == ("changing_tire", 120, 150)
    np.testing.assert_allclose(recording.series.features, FEATURES[recording.series.frames])
    assert len(only(YTI(drop_background=0), tmp_path)[1].series) == 150
    assert segkit_json("train", "--dataset", "yti", "--root", ".", "--method", "raw")["scores"]["kmeans"]["mof"] == 100


def test_ikeas_gaps_are_its_own_background(tmp_path):
    labelled = [{"label": "a", "segment": [0, 9]}, {"label": "NA", "segment": [11, 19]}]
    write("gt_segments.json", json.dumps({"database": {"Lack/1": {"subset": "training", "annotation": labelled}}}))
    write("features/Lack/1.npy", np.eye(20))
    (entry,) = IKEA().entries(tmp_path)
    assert [(s.end, s.label) for s in IKEA().load(entry).truth.segments] == [(10, "a"), (20, "NA")]


def test_pouring_finds_videos_below_their_action(tmp_path):
    for place in ("train/pour/one", "val/two"):
        (tmp_path / place).mkdir(parents=True)
        for i in range(2):
            Image.new("RGB", (8, 8)).save(f"{place}/{i:06}.jpg")
    found = [(entry.name, entry.activity) for entry in Pouring().entries(tmp_path)]
    assert found == [("train/one", "pour"), ("val/two", "pouring")]


def test_equal_names_in_two_activities_keep_their_own_labels(tmp_path):
    for activity, label in (("tea", "pour"), ("toast", "spread")):
        write(f"features/{activity}/take.1.npy", FEATURES), write(f"groundTruth/{activity}/take.1", [label] * 150)
    found = {entry.name: Folder().load(entry).truth.classes for entry in Folder().entries(tmp_path)}
    assert found == {"tea/take.1": {"pour"}, "toast/take.1": {"spread"}}


def test_check_reports_everything_that_a_run_would_meet():
    data = folder(names="abcde")
    write("set/features/a.npy", np.r_[np.zeros((3, 8)), np.load("set/features/a.npy")])
    write("set/groundTruth/b", [0] * 300)
    write("set/features/c.npy", np.full((130, 8), np.nan))
    write("set/features/unlabelled.npy", FEATURES), write("set/groundTruth/orphan", LABELS)
    found = segkit_json("datasets", "check", *data, code=1)
    errors = {health["name"]: health["error"] for health in found["recordings"] if health["error"]}
    assert (found["videos"], found["zero_rows"], found["trimmed"], found["unused_labels"]) == (6, 3, 1, ["orphan"])
    assert "125 frames but 300 labels" in errors["b"]
    assert "c.npy" in errors["c"] and "missing" in errors["c"]
    assert "no label file" in errors["unlabelled"]


def test_labels_that_match_no_recording_are_an_error_and_plots_are_no_video(tmp_path):
    write("features/a.mp4.txt", FEATURES), write("features/run-1.png", b""), write("features/run-2.png", b"")
    labels = write("groundTruth/a.mp4.txt", LABELS)
    assert only(Folder(), tmp_path)[1].truth.k == 3
    labels.rename("groundTruth/a_labels.txt")
    with pytest.raises(InputError, match="a_labels"):
        Folder().entries(tmp_path)


def test_a_missing_dataset_says_where_to_get_it_and_where_to_put_it(tmp_path):
    with pytest.raises(InputError, match=f"{tmp_path}.*https://"):
        Breakfast().entries(tmp_path)
    assert "nowhere" in segkit("train", "--dataset", "gtea", "--root", "nowhere", code=1).stderr
