import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from helpers import (
    COMMAND,
    QUICK,
    TROUBLE,
    calls,
    folder,
    plugin,
    process,
    segkit,
    segkit_json,
    trouble,
    wait_for,
    write,
)

from segkit.store.store import Store


def test_demo_is_called_synthetic_and_is_recorded():
    result = segkit("demo")
    assert "synthetic" in result.stdout and "twfinch" in result.stdout
    (run,) = segkit_json("runs", "list")
    assert (run["status"], run["params"]["window"], run["params"]["loss"]) == ("complete", "auto", "hellinger")
    recording = segkit_json("runs", "show", run["run"])["recordings"][0]
    assert len(recording["losses"]) > 3
    assert recording["clusterers"]["kmeans"]["k_asked"] == recording["clusterers"]["kmeans"]["k_found"] == 5


def test_scores_do_not_depend_on_jobs():
    data = folder(noise=3)
    assert segkit_json("train", *data, "--jobs", 1)["scores"] == segkit_json("train", *data, "--jobs", 2)["scores"]


def test_set_overrides_options_which_override_the_config():
    folder()
    write(
        "run.toml", 'Dataset = "folder"\nroot = "set"\njobs = 2\nwindow = 9\nloss = "KL"\n[tsa]\nepochs = 2\nlr = 0.2\n'
    )
    params = segkit_json("train", "--config", "run.toml", "--window", 11, "--set", "tsa.lr=0.3")["params"]
    assert [params[key] for key in ("window", "loss", "tsa.epochs", "tsa.lr")] == [11, "kl", 2, 0.3]


@pytest.mark.parametrize(("k", "asked"), [("truth", [3, 3, 1]), ("mean", [2] * 3), ("total", [4] * 3), (7, [7] * 3)])
def test_k(k, asked):
    data = folder()
    write("set/groundTruth/c", ["other"] * 130)
    shown = segkit_json("runs", "show", segkit_json("train", *data, *QUICK, "--k", k)["run"])
    assert [recording["clusterers"]["twfinch"]["k_asked"] for recording in shown["recordings"]] == asked


@pytest.mark.parametrize(
    ("options", "listed"),
    [
        (("--loss", "kll"), "hellinger"),
        (("--clusterers", "kmeans,nope"), "twfinch"),
        (("--set", "tsa.rate=1"), "tsa.lr"),
        (("--set", "windw=1"), "window"),
        (("--window", "-3"), "'auto'"),
        (("--bandwidth", "nan"), "bandwidth"),
        (("--protocol", "x"), "mstcn"),
        (("--activity", "tea"), "synthetic"),
        (("--k", "0"), "truth"),
    ],
)
def test_a_wrong_name_or_value_lists_the_valid_ones_before_any_work(options, listed):
    assert listed in segkit("train", "--dataset", "synthetic", *options, code=2).stderr
    assert not Path("experiments.db").exists()


def test_a_failed_video_is_recorded_and_no_average_hides_it():
    data = folder()
    write("set/features/b.npy", np.full((125, 8), np.nan))
    found = segkit_json("train", *data, *QUICK, code=1)
    assert (found["status"], found["videos"], found["finished"], found["failed"][0]["name"]) == ("partial", 3, 2, "b")
    assert "2 of 3" in segkit("runs", "show", 1).stdout
    assert "no complete run" in segkit("compare", code=1).stderr
    assert segkit_json("train", *data, *QUICK, "--exclude", "b")["status"] == "complete"


@pytest.mark.parametrize(("does", "error"), [("raise", "KeyError"), ("die", "process died")])
def test_a_component_that_raises_or_dies_fails_only_its_video(does, error):
    done = process("train", *folder(), *trouble(does, 125), "--format", "json", code=1, env=plugin("trouble", TROUBLE))
    (failure,) = json.loads(done.stdout)["failed"]
    assert failure["name"] == "b" and error in failure["error"]
    assert "Traceback" not in done.stderr


def alive(pid):
    status = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout
    return bool(status) and not status.startswith("Z")


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_sweep_keeps_finished_videos_and_resumes(how):
    env, sweep = plugin("trouble", TROUBLE), ["sweep", *map(str, folder()), *trouble("hang", 130), "--jobs", "1"]
    hold = write("hold", "")
    driver = subprocess.Popen([*COMMAND, *sweep], env=env, stderr=subprocess.PIPE, text=True)
    wait_for(lambda: len(calls()) == 3)
    with Store() as store:
        wait_for(lambda: store.done(1) == {"a", "b"})
    os.kill(driver.pid, how)
    assert "Traceback" not in driver.communicate()[1]
    wait_for(lambda: not alive(calls()[0][1]))
    assert segkit_json("runs", "list")[0]["status"] == "incomplete"

    hold.unlink()
    process(*sweep, env=env)
    assert [frames for frames, _ in calls()] == [120, 125, 130, 130]
    assert [run["status"] for run in segkit_json("runs", "list")] == ["complete"]


def test_help_and_compare_load_neither_torch_nor_scikit_learn():
    segkit("train", *folder(), *QUICK)
    for arguments in (["--help"], ["compare", "--by", "method"], ["plugins"]):
        done = subprocess.run(
            [sys.executable, "-X", "importtime", *COMMAND[1:], *arguments], capture_output=True, text=True
        )
        loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
        assert done.returncode == 0 and "typer" in loaded
        assert not loaded & {"torch", "sklearn"}
