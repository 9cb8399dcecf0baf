import shutil
from pathlib import Path

import numpy as np
import pytest
from helpers import QUICK, TROUBLE, calls, folder, plugin, process, segkit, segkit_json, trouble, write

from segkit.experiments.settings import resolve
from segkit.experiments.studies import BUILT_IN, read_study

SMOOTH = ("--method", "smooth", "--clusterers", "twfinch")


def run_count():
    return len(segkit_json("runs", "list"))


def test_a_sweep_equals_separate_runs():
    data = folder(noise=3)
    segkit("sweep", *data, "--vary", "window=5,auto", "--vary", "k=2,truth", "--seeds", 2, "--set", "tsa.epochs=2")
    assert run_count() == 8
    alone = segkit_json("train", *data, "--window", "auto", "--seed", 1, "--set", "tsa.epochs=2")
    assert segkit_json("runs", "diff", 8, 9)["params"] == {}
    assert segkit_json("runs", "show", 8)["scores"] == alone["scores"]


def test_only_changed_data_or_parameters_are_run_again():
    sweep = ("sweep", *folder(), *SMOOTH, "--vary")
    segkit(*sweep, "window=5,9")
    shutil.copytree("set", "moved")
    segkit(*sweep, "window=9,5,5", "--root", "moved")
    assert run_count() == 2
    segkit(*sweep, "window=5,9,13")
    assert run_count() == 3
    either = segkit_json("compare", "--by", "window", "--where", "window=5", "--where", "window=13")
    assert {row["window"] for row in either} == {5, 13}
    write("set/features/a.npy", np.load("set/features/a.npy")[::-1])
    segkit(*sweep, "window=5")
    assert run_count() == 4


def test_shared_work_is_done_once_and_a_new_plugin_version_is_not_taken_for_done():
    sweep = ("sweep", *folder(), *trouble("nothing", 0), "--vary", "protocol=tsa,twfinch,mstcn")
    process(*sweep, env=plugin("trouble", TROUBLE))
    assert (run_count(), len(calls())) == (3, 3)
    process(*sweep, env=plugin("trouble", TROUBLE, version="2"))
    assert (run_count(), len(calls())) == (6, 6)


def test_an_edited_plugin_is_run_again_and_not_averaged_with_its_past():
    sweep = ("sweep", *folder(), *trouble("nothing", 0))
    process(*sweep, env=plugin("trouble", TROUBLE))
    assert "1 of 2 runs were in the store" in process(*sweep, "--seeds", 2, env=plugin("trouble", TROUBLE)).stderr
    process(*sweep, env=plugin("trouble", TROUBLE.replace("* k //", "* 1 //")))
    rows = {row["runs"]: row for row in segkit_json("compare", "--by", "code") if not row["baseline"]}
    assert rows[2]["mof"] > rows[1]["mof"]
    chosen = ("--where", f"code={rows[1]['code'][-8:]}", "--where", f"data={rows[1]['params']['data'][:8]}")
    assert {tuple(row["run_ids"]) for row in segkit_json("compare", "--by", "data", *chosen)} == {(3,)}


def test_a_plugins_exception_is_shown_with_its_place():
    told = process("train", *folder(), *trouble("raise", 120), code=1, env=plugin("trouble", TROUBLE)).stderr
    assert "trouble.py" in told and 'raise KeyError("oops")' in told


def test_a_bad_or_huge_sweep_is_refused_before_any_work():
    assert "hellinger" in segkit("sweep", *folder(), "--vary", "loss=kl,oops", code=2).stderr
    assert "window" in segkit("sweep", *folder(), "--vary", "windo=1,2", code=2).stderr
    assert "limit" in segkit("sweep", *folder(), "--seeds", 10**9, code=2).stderr
    assert not Path("experiments.db").exists()


@pytest.mark.parametrize("name", BUILT_IN)
def test_built_in_studies_resolve(name):
    folder()
    study = read_study(BUILT_IN[name])
    settings = resolve(study.grid({"dataset": "50salads", "root": "set"}, 1))
    assert len({str(setting.params) for setting in settings}) == len(settings) > 0


def test_a_copied_study_runs():
    write("mine.toml", segkit("study", "window", "--show").stdout.replace("10, 25, 50, 100, 120, 250", "7"))
    rows = segkit_json("study", "mine.toml", *folder(), *SMOOTH, "--seeds", 2)
    assert {(row["study"], row["window"], row["runs"]) for row in rows} == {("mine", 7, 2), ("mine", "auto", 2)}
    assert "50salads" in segkit("study", "granularity", *folder(), *QUICK, code=2).stderr
    assert "bandwidth" in segkit("study", "nope", *folder(), code=2).stderr
