import json
import os
import re
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from helpers import COMMAND, TROUBLE, calls, folder, plugin, segkit_json, trouble, wait_for, write

from segkit.core.errors import SegkitError
from segkit.core.notes import collect_notes
from segkit.experiments.workers import workers
from segkit.formats.files import digest

distributed = pytest.importorskip("distributed")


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
    address, running, env = cluster
    hold = write("hold", "")
    sweep = ["sweep", *map(str, folder(names="abcdef")), *trouble("hang", 125), "--scheduler", address]
    driver = subprocess.Popen([*COMMAND, *sweep], env=env, stdout=subprocess.DEVNULL)
    wait_for(lambda: 125 in dict(calls()))
    victim = next(worker for worker in running if worker.pid == dict(calls())[125])
    victim.kill(), victim.wait(), hold.unlink()
    assert driver.wait(120) == 0
    shown = segkit_json("runs", "show", 1)
    assert (shown["status"], shown["finished"]) == ("complete", 6)


@contextmanager
def worker_in(address, folder_name):
    """A worker that finds other files than the driver does, as the data's path is relative to its own folder."""
    worker = [sys.executable, "-m", "dask", "worker", address, "--nthreads", "1", "--no-nanny", "--no-dashboard"]
    with subprocess.Popen([*worker, "--host", "127.0.0.1"], cwd=folder_name, stderr=subprocess.DEVNULL) as started:
        try:
            yield started
        finally:
            started.kill()


def test_a_worker_with_other_files_is_named_and_gets_no_work(cluster):
    class Reading:
        """A job that reads the file `data`. As a local class, it is sent to the workers whole."""

        def __init__(self):
            self.digests = {Path("data"): digest(Path("data"))}

        def __call__(self):
            time.sleep(0.2)
            return Path("data").read_text()

        def lost(self, error):
            raise error

    address, good, _ = cluster
    write("data", "ours"), write("elsewhere/data", "theirs")
    with worker_in(address, "elsewhere"), workers(scheduler=address) as team, collect_notes() as notes:
        wait_for(lambda: team.count() == 3)
        assert [text for _, text in team.run(Reading() for _ in range(9))] == ["ours"] * 9
        assert re.fullmatch("the worker tcp://127.0.0.1:.* has other contents in data, so it gets no work", *notes)
        for worker in good:
            worker.kill()
        with pytest.raises(SegkitError, match="no worker has the data"):
            list(team.run([Reading()]))


def test_waiting_for_workers_and_losing_the_scheduler_are_told(cluster):
    address, running, _ = cluster
    for worker in running:
        worker.kill()
    with Path("log").open("w") as log:
        driver = subprocess.Popen([*COMMAND, "train", *map(str, folder()), "--scheduler", address], stderr=log)
    wait_for(lambda: "waiting for workers" in Path("log").read_text())
    with distributed.Client(address, set_as_default=False) as client:
        scheduler = client.run_on_scheduler(os.getpid)
    os.kill(scheduler, signal.SIGKILL)
    assert driver.wait(90) == 1
    assert "went away" in Path("log").read_text().splitlines()[-1]
