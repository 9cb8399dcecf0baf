import json
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import COMMAND, TROUBLE, calls, folder, plugin, segkit_json, trouble, wait_for, write

pytest.importorskip("distributed")


@pytest.fixture
def cluster():
    """A scheduler and two workers on loopback: the address, the workers, and their environment."""
    env = plugin("trouble", TROUBLE) | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    dask, started = [sys.executable, "-m", "dask"], []
    local = [
        "--host",
        "127.0.0.1",
        "--no-dashboard",
        "--dashboard-address",
        "127.0.0.1:0",
        "--scheduler-file",
        "dask.json",
    ]
    try:
        for role in (["scheduler", "--port", "0"], *[["worker", "--nthreads", "1", "--no-nanny"]] * 2):
            started.append(subprocess.Popen([*dask, *role, *local], env=env, stderr=subprocess.DEVNULL))
            wait_for(lambda: Path("dask.json").exists() and Path("dask.json").read_text().rstrip().endswith("}"))
        yield json.loads(Path("dask.json").read_text())["address"], started[1:], env
    finally:
        for one in started:
            one.kill()
            one.wait()


def test_scores_equal_the_local_ones(cluster):
    data = folder(noise=3)
    assert segkit_json("train", *data, "--scheduler", cluster[0])["scores"] == segkit_json("train", *data)["scores"]


def test_killing_a_worker_loses_nothing(cluster):
    address, workers, env = cluster
    hold = write("hold", "")
    sweep = ["sweep", *map(str, folder(names="abcdef")), *trouble("hang", 125), "--scheduler", address]
    driver = subprocess.Popen([*COMMAND, *sweep], env=env, stdout=subprocess.DEVNULL)
    wait_for(lambda: 125 in dict(calls()))
    victim = next(worker for worker in workers if worker.pid == dict(calls())[125])
    victim.kill(), victim.wait(), hold.unlink()
    assert driver.wait(120) == 0
    shown = segkit_json("runs", "show", 1)
    assert (shown["status"], shown["finished"]) == ("complete", 6)
