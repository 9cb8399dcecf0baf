import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from helpers import REPO, film, folder, process, segkit, steps, tiny_resnet, write

from segkit import Segmentation
from segkit.video import pretrained

PAGES = [REPO / "README.md", *sorted((REPO / "docs").glob("*.md"))]


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(), re.M | re.S)


def write_named_files(page):
    """Saves each block whose first line is a comment with a file's name."""
    for _, code in blocks(page):
        if named := re.match(r"# (\S+\.(?:toml|py))\n", code):
            write(named[1], code)


@pytest.fixture
def samples(monkeypatch):
    """The files that the examples speak of. A tiny model stands in for the download."""
    (a, labels), (b, _) = steps(), steps((70, 30, 40), seed=1)
    for name, content in {
        "a.npy": a,
        "b.npy": b,
        "a.txt": labels,
        "take.csv": a,
        "recordings/a.npy": a,
        "recordings/b.npy": b,
    }.items():
        write(name, content)
    write("predictions/a.txt", np.roll(labels, 3)), write("groundTruth/a", labels)
    folder("data/breakfast", ["P03_cam01_P03_tea", "P04_cam01_P04_tea"]), folder("swings")
    for name in ("P03_cam01_P03_tea", "P04_cam01_P04_tea"):
        write(f"theirs/{name}.txt", Path(f"data/breakfast/groundTruth/{name}").read_text())
    rounds, order = steps([40, 30, 50] * 8, [0, 1, 2] * 8)[0], Segmentation.from_labels(labels).segments
    write("assembly.npy", rounds), write("mouse.npy", rounds), write("people/a.npy", a), write("people/b.npy", b)
    write("bouts.csv", "start,end,label\n40,70,freezing\n160,190,freezing\n280,310,freezing\n")
    write("labelled/a.csv", "start,end,label\n" + "".join(f"{s.start},{s.end},{'abc'[s.label]}\n" for s in order))
    film("lecture.mp4"), film("a.mp4"), film("b.mp4", (30, 10, 30))
    model, load = str(tiny_resnet()), pretrained.load_model
    monkeypatch.setattr(pretrained, "load_model", lambda name: load(model))
    monkeypatch.delenv("SEGKIT_DATA", raising=False)
    pretrained._prepared.cache_clear()
    yield
    pretrained._prepared.cache_clear()


@pytest.mark.parametrize("page", [p for p in PAGES if {"sh", "python"} & dict(blocks(p)).keys()], ids=lambda p: p.name)
def test_examples_run(page, samples):
    write_named_files(page)
    for language, code in blocks(page):
        if language == "python":
            exec(code, {})
        for line in code.splitlines() if language == "sh" else ():
            program, *arguments = shlex.split(line, comments=True)
            assert program == "segkit"
            segkit(*arguments)


def test_the_plugin_page_gives_a_package_that_installs_and_sweeps():
    page = REPO / "docs/plugins.md"
    write_named_files(page)
    subprocess.run(
        [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--no-build-isolation", "--target", "site", "."],
        check=True,
    )
    Path("segkit_threshold.py").unlink()
    env = {**os.environ, "PYTHONPATH": str(Path("site").absolute())}
    assert "threshold.channel" in process(*shlex.split(dict(blocks(page))["console"])[1:], env=env).stdout
    subprocess.run([sys.executable, "-c", dict(blocks(page))["py"] + "test_contracts()"], env=env, check=True)


def test_the_api_page_is_current():
    generated = subprocess.run(
        [sys.executable, REPO / "docs/api.py"], capture_output=True, encoding="utf-8", check=True
    )
    assert generated.stdout == (REPO / "docs/api.md").read_text(), "run: make generated"


def test_the_command_reference_is_current():
    generate = [sys.executable, "-m", "typer", "segkit.cli", "utils", "docs", "--name", "segkit", "--title", "Commands"]
    subprocess.run([*generate, "--output", "cli.md"], check=True)
    options = [
        set(re.findall(r"`(segkit[a-z ]*|--[\w-]+)", path.read_text()))
        for path in (Path("cli.md"), REPO / "docs/cli.md")
    ]
    assert options[0] == options[1], "run: make generated"


@pytest.mark.parametrize("page", PAGES, ids=lambda p: p.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
