import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from helpers import REPO, TROUBLE, folder, plugin, process, steps, write

from segkit import testing
from segkit.registry.building import Builder
from segkit.registry.discovery import installed


@pytest.fixture(scope="module")
def with_examples(tmp_path_factory):
    site, packages = tmp_path_factory.mktemp("site"), sorted((REPO / "plugins").glob("segkit-*"))
    install = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--no-build-isolation", "--target", site]
    subprocess.run([*install, *packages], check=True)
    return {**os.environ, "PYTHONPATH": str(site)}


def test_the_ruptures_clusterer_runs(with_examples):
    options = ("--method", "raw", "--clusterers", "ruptures", "--set", "ruptures.kernel=linear", "--format", "json")
    found = json.loads(process("train", *folder(), *options, env=with_examples).stdout)
    assert found["scores"]["ruptures"]["mof"] > 95
    assert found["params"]["ruptures.kernel"] == "linear" and found["versions"]["segkit-ruptures"].startswith("0.1.0+")


def test_the_mstcn_learner_learns_and_keeps_its_contract(with_examples):
    options = ("--task", "guided", "--learners", "mstcn,nearest-mean", "--set", "mstcn.updates=60", "--format", "json")
    scores = json.loads(process("train", *folder(noise=0.5), *options, "--jobs", 1, env=with_examples).stdout)["scores"]
    assert min(scores["mstcn"]["mof"], scores["nearest-mean"]["mof"]) > 85
    check = "import segkit_mstcn as m, segkit.testing as t; t.check_learner(m.MSTCN(updates=3))"
    subprocess.run([sys.executable, "-c", check], env=with_examples, check=True)


def test_every_kind_in_the_template_runs_and_sweeps(with_examples):
    features, labels = steps()
    np.savez("one.npz", features=features, labels=labels)
    chosen = ("--dataset", "archives", "--root", ".", "--loss", "total-variation", "--kernels", "box,temporal,semantic")
    varied = ("--clusterers", "jumps", "--vary", "box.reach=2,30", "--vary", "method=tsa,principal", "--format", "json")
    rows = [
        row for row in json.loads(process("sweep", *chosen, *varied, env=with_examples).stdout) if not row["baseline"]
    ]
    assert {(row["method"], row["box.reach"]) for row in rows} == {("tsa", 2), ("tsa", 30), ("principal", None)}
    assert {row["params"].get("window") for row in rows} == {20, None}


def test_the_templates_own_test_passes(with_examples):
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-qp",
        "no:cacheprovider",
        REPO / "plugins/segkit-template/test_contracts.py",
    ]
    assert subprocess.run(command, env=with_examples).returncode == 0


def test_broken_plugins_are_named_and_skipped_whole():
    plugin("a_raises", "raise RuntimeError('no licence key')")
    plugin("b_clashes", TROUBLE.replace('"trouble"', '"half"') + '    registry.add("clusterer", "kmeans", Trouble)\n')
    plugin("c_lazy", TROUBLE.replace('"trouble", Trouble', '"ghost", "missing_module:Ghost"'))
    env = plugin("trouble", TROUBLE)
    done = process("plugins", "--format", "json", env=env)
    names = {record["name"]: record for record in json.loads(done.stdout)}
    assert "trouble" in names and "half" not in names and names["kmeans"]["package"] == "segkit-tas"
    assert "a_raises" in done.stderr and "no licence key" in done.stderr
    assert "b_clashes" in done.stderr and "already registered" in done.stderr
    assert "c_lazy" in process("train", *folder(), "--clusterers", "ghost", code=1, env=env).stderr


@pytest.mark.parametrize(
    ("kind", "name"),
    [key for key, one in installed().listings.items() if key[0] != "dataset" and "pretrained" not in one.target],
)
def test_built_in_components_keep_the_contracts(kind, name):
    quick = {f"{name}.updates": 3, f"{name}.epochs": 2}
    table = "start,end,label\n0,4.5,1\n4.5,9,2\n" if name == "spans" else "1\n1\n2\n2\n"
    write(*("take.npy", np.arange(9) // 3) if "array" in name else ("take.csv", table))
    folder = [Path()] * (kind == "reader")
    getattr(testing, f"check_{kind}")(Builder(installed(), quick).build(kind, name).instance, *folder)


def test_contract_checks_catch_breaches():
    @dataclass
    class Careless:
        def __call__(self, p, q):
            return (p * (p / q).log()).sum(-1)

        def block(self, series, rows, cols):
            return series.features[rows] @ series.features[cols].T

        def cluster(self, series, k, seed):
            return np.random.default_rng().integers(k, size=len(series))

    for kind, breach in {"distance": "finite", "kernel": "non-negative", "clusterer": "same seed"}.items():
        with pytest.raises(AssertionError, match=breach):
            getattr(testing, f"check_{kind}")(Careless())
