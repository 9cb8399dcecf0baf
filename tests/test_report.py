from pathlib import Path

import numpy as np
import pytest
from helpers import QUICK, folder, segkit, segkit_json, write

from segkit.reports import report

NAME = "<img src=x onerror=alert(1)>"
LONG = "a class whose name is far too long to be cut short"


def opened(page, *arguments):
    segkit("report", *arguments, "-o", "report.html", "--force")
    page.goto(Path("report.html").absolute().as_uri())
    page.wait_for_selector(".recordings td")
    return page


def test_it_leads_from_the_comparison_to_any_recordings_timeline(page):
    names = [*"abcdefghijkl", NAME]
    data = folder(names=names, noise=3)
    for name in names:
        write(f"set/groundTruth/{name}", np.take(["x", "y", LONG], np.loadtxt(f"set/groundTruth/{name}", int)))
    segkit("sweep", *data, *QUICK, "--vary", "k=2,3")
    first = opened(page).locator("table").first
    assert "equal split" in first.inner_text() and page.evaluate("document.images[0].naturalWidth") > 0
    first.get_by_role("button", name="MoF").click()
    shown = [float(text) for text in first.locator("td[data-title=MoF]").all_inner_texts()]
    assert shown == sorted(shown)

    first.get_by_role("link", name="2").first.click()
    run = page.locator("section:target")
    worst = sorted(segkit_json("runs", "show", 2, "--per-recording"), key=lambda row: round(row["mof"], 1))
    assert run.locator("td[data-title=recording]").all_inner_texts() == [row["name"] for row in worst[:10]]
    run.locator("input").fill("img")
    assert (
        run.locator("td[data-title=recording]").all_inner_texts() == [NAME] and LONG in run.locator(".key").inner_text()
    )
    look = "one => [one.textContent, one.querySelector('rect').getAttribute('fill')]"
    looks = page.evaluate(f"[...document.querySelectorAll('.key span')].map({look})")
    assert len({tuple(one) for one in looks}) == len(dict(looks)) == len(set(dict(looks).values()))


@pytest.mark.parametrize(("width", "media"), [(360, "screen"), (700, "print"), (1000, "screen")])
def test_no_column_is_lost(page, width, media):
    segkit("sweep", *folder(names=["a" * 60, "b"], noise=3), "--method", "raw", "--vary", "k=2,3", "--seeds", 2)
    page.set_viewport_size({"width": width, "height": 800}), page.emulate_media(media=media)
    edges = opened(page).evaluate(
        "[...document.querySelectorAll('td, th, img')].map(one => one.getBoundingClientRect().right)"
    )
    assert max(edges) <= width and page.evaluate("document.documentElement.scrollWidth") <= width
    for title in ("IoU", "F1", "gap"):
        assert page.locator(f"td[data-title={title}]:not(:empty)").first.is_visible()


@pytest.mark.parametrize("clusterers", ["kmeans,spectral,finch,twfinch", "shared-steps,spectral", "twfinch"])
def test_the_table_of_recordings_fits_at_any_width(page, clusterers):
    segkit("train", *folder(names="ab", noise=3), "--method", "raw", "--k", 3, "--clusterers", clusterers)
    opened(page)
    for width in range(360, 1500, 20):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_failures_and_a_collapse_stand_at_the_top_and_are_not_compared(page):
    data = folder(names="abcd")
    brief = ("--method", "lav", "--set", "lav.updates=60")
    segkit("align", "train", *data, *brief)
    segkit("align", "train", *data, *brief, "--set", "lav.alpha=0", "--set", "lav.lr=0.05", "-o", "bad.model", code=1)
    assert not Path("bad.model").exists()
    write("set/groundTruth/a", [0, 1])
    segkit("train", *data, *QUICK, code=1)
    assert [run["status"] for run in segkit_json("runs", "list")] == ["complete", "collapsed", "partial"]
    assert {run for row in segkit_json("compare") for run in row["run_ids"]} == {1}

    alerts = opened(page).locator("#alerts").inner_text()
    assert "Run 2: Collapsed" in alerts and "Run 3: Partial" in alerts and "has collapsed" in alerts
    aligned = page.locator("#run-1")
    assert aligned.locator("figure").count() == 2
    for text in ("Activity all", "2 trained on and scored", "clock knows only", "path from"):
        assert text in aligned.inner_text()
    assert "run 1's names, other contents" in page.locator("#run-3").inner_text()


def test_a_large_report_holds_the_worst_timelines_and_every_score(page, monkeypatch):
    monkeypatch.setattr(report, "MOST_TIMELINES", 20)
    segkit("sweep", *folder(names=list("abcdefghijkl"), noise=3), *QUICK, "--vary", "k=2,3")
    run = opened(page).locator("#run-1")
    run.get_by_role("button", name="twfinch MoF").click()
    assert run.get_by_text("segkit report 1").count() == 2 and run.locator(".band").count() == 2
    opened(page, 1).get_by_role("button", name="twfinch MoF").click()
    assert page.locator(".band").count() == 6
