"""The editor in real browsers."""

import functools
import http.server
import json
import shutil
from pathlib import Path
from threading import Thread

import numpy as np
import pytest
from editing import command, enter, numbered_film, on_disk, point, press, served, shown, shows, visit
from helpers import segkit, steps, write

from segkit.label_files import labels_of

pytestmark = pytest.mark.filterwarnings("ignore::segkit.core.notes.SegkitWarning")
THIRDS = "start_frame,end_frame,label\n0,50,red\n50,100,green\n100,150,blue\n"
FOUND = [(0, 40, "0"), (40, 100, "1"), (100, 150, "2")]


def take_page(page):
    write("take.npy", steps()[0])
    segkit("segment", "take.npy", "--fps", 25, "-o", "take.html")
    visit(page, "take.html")


@pytest.mark.parametrize(
    ("name", "made", "reading"),
    [
        ("plain.mp4", {}, {}),
        ("rate.mp4", {}, {"fps": 30}),
        ("late.mp4", {"first": 35, "sound": True}, {}),
        ("slightly-late.mp4", {"first": 2, "sound": True}, {}),
        ("shifted.mp4", {"first": 35}, {}),
        ("uneven.mp4", {"uneven": True}, {}),
        ("shifted.webm", {"first": 35, "codec": "libvpx-vp9"}, {}),
        ("old.avi", {"codec": "mpeg4"}, {"fps": 30}),
    ],
)
def test_the_frame_that_is_shown_is_the_frame_that_is_saved(any_page, name, made, reading):
    with served(numbered_film(name, **made), reading=reading, labels=write("labels.csv", THIRDS)) as server:
        visit(any_page, server.address)
        for frame in (49, 99, 120):  # the first two come just before a keyframe
            enter(any_page, "frame", frame)
            assert shows(any_page, frame)
        press(any_page, "ArrowLeft", "s")
        assert shows(any_page, 119) and on_disk(any_page, "edits.json")[-1] == (119, 150, "blue")
        assert any_page.locator("#video-problem").is_hidden()
        press(any_page, "ArrowUp", "p")
        any_page.wait_for_function("!segkit.editor.player.playing && segkit.editor.player.frame === 118")
        assert shows(any_page, 118)


@pytest.mark.parametrize("codec", ["h264", "mpeg4"])
def test_a_page_alone_shows_edits_and_saves(page, codec):
    name, label = "<img src=x onerror=alert(1)> #1", "</script><b>pour</b>"
    video = numbered_film(f"{name}.mp4", codec=codec)
    segkit("segment", video, "--k", 1, "--fps", 30, "-o", "pages/edit.html", "--encoder", "light")
    visit(page, "pages/edit.html")
    assert page.locator("h1").inner_text() == name
    page.mouse.click(*point(page, 100.5))
    assert shows(page, 100)
    page.click("#split"), enter(page, "label", label)
    with page.expect_download() as download:
        page.click("#download")
    download.value.save_as("saved.json")
    saved = labels_of(Path("saved.json")).segments
    assert [(s.end, s.label, s.end_seconds) for s in saved] == [(100, "0", pytest.approx(10 / 3)), (150, label, 5)]


def test_every_edit_by_keyboard_is_undone_and_redone_in_order(any_page):
    page = any_page
    take_page(page)
    states = [shown(page)]
    for keys in (
        ["Shift+ArrowRight", "s"],
        ["l", *"Walk", "Enter"],
        ["ArrowRight", "["],
        ["ArrowDown", "Shift+ArrowRight", "]"],
        ["r", *"run", "Enter"],
        ["ArrowDown", "0"],
        ["Shift+J"],
    ):
        press(page, *keys)
        page.wait_for_function(f"segkit.editor.history.place === {len(states)}")
        states.append(shown(page))
    assert states[0] == FOUND and states[-2] == [(0, 11, "0"), (11, 40, "Walk"), (40, 51, "run"), (51, 150, "0")]
    page.click("#label")  # Ctrl+Z in a field is the editor's undo too, and not the field's own
    for key, expected in [*(("Control+z", one) for one in states[-2::-1]), *(("Control+y", one) for one in states[1:])]:
        press(page, key)
        assert shown(page) == expected
    page.reload(), page.wait_for_function("globalThis.segkit")
    assert shown(page) == states[-1]


def test_slips_change_nothing_and_drags_move_the_boundary_that_was_meant(page):
    write("long.npy", steps([6000, 20, 5980, 6000], [0, 1, 2, 0])[0])
    labels = write("labels.csv", "start,end,label\n0,6000,a\n6000,6020,b\n6020,12000,c\n12000,18000,a\n")
    with served("long.npy", labels=labels) as server:
        visit(page, server.address)
        before, (x, y) = shown(page), point(page, 12_000)
        page.mouse.move(x + 3, y), page.mouse.down(), page.mouse.move(x + 4, y), page.mouse.up()
        page.click("#start"), page.mouse.wheel(0, 300)
        enter(page, "start", 99_999)
        assert shown(page) == before and "from 6021 to 17999" in page.inner_text("#message")
        enter(page, "frame", 18_000)
        assert "0 to 17999" in page.inner_text("#message")

        enter(page, "frame", 6010), press(page, *"+" * 8)
        page.mouse.move(*point(page, 6020)), page.mouse.down(), page.mouse.move(*point(page, 6031)), page.mouse.up()
        assert on_disk(page, "edits.json")[1] == (6000, 6031, "b")
        page.mouse.wheel(0, -3000)
        page.wait_for_function("segkit.editor.view.span === 12")


def test_typed_edges_and_digit_keys_keep_their_meaning(page):
    take_page(page)
    press(page, "ArrowDown"), enter(page, "start", 50), enter(page, "end", 90)
    assert shown(page) == [(0, 50, "0"), (50, 90, "1"), (90, 150, "2")]
    enter(page, "label", "pour"), page.get_by_role("button", name="pour").wait_for()
    press(page, "2", "ArrowUp", "3")
    assert [label for *_, label in shown(page)] == ["pour", "2", "2"]


def test_merging_asks_and_letter_case_makes_no_new_label(page):
    take_page(page)
    enter(page, "label", "Walk"), press(page, "ArrowDown"), enter(page, "label", " walk"), press(page, "ArrowDown")
    assert [label for *_, label in shown(page)] == ["Walk", "Walk", "2"]
    for answer, label in (("#cancel", "2"), ("#agree", "Walk")):
        page.click("#rename"), enter(page, "answer", "WALK")
        page.get_by_text("Merge").last.wait_for(), page.click(answer)
        page.wait_for_function(f"!question.open && segkit.editor.segments[2].label === '{label}'")


def test_typing_replaces_a_label_however_soon_after_a_move_it_starts(page):
    take_page(page)
    page.evaluate("""async () => {
        document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowDown", bubbles: true }));
        label.select();
        await new Promise(requestAnimationFrame);
    }""")
    page.keyboard.type("run\n")
    assert [label for *_, label in shown(page)] == ["0", "run", "2"]


def test_a_page_alone_keeps_its_edits_and_opens_a_saved_file(page):
    take_page(page)
    enter(page, "end", 55)
    page.reload(), page.wait_for_function("globalThis.segkit")
    assert shown(page)[0] == (0, 55, "0")
    page.fill("#end", "60"), page.goto(write("other.html", "<p>other").absolute().as_uri())
    page.evaluate("setTimeout(() => history.back(), 50)"), page.wait_for_function("globalThis.segkit")
    page.wait_for_function("end.value === `${segkit.editor.segments[0].end}`")

    for frames, text in ((99, "do not cover the 150 frames"), (150, "Opened")):
        saved = write(
            f"{frames}.json", json.dumps([{"name": "take", "segments": [{"start": 0, "end": frames, "label": 7}]}])
        )
        page.set_input_files("#saved-file", saved.absolute())
        page.get_by_text(text).wait_for()
    assert shown(page) == [(0, 150, "7")]


def test_a_killed_server_loses_nothing(page):
    write("take.npy", steps()[0])
    with command("take.npy") as (process, address):
        visit(page, address), enter(page, "end", 55)
        assert on_disk(page, "take.segkit.json")[0] == (0, 55, "0")
        page.goto("about:blank"), page.go_back(), page.wait_for_function("globalThis.segkit")
        assert shown(page)[0] == (0, 55, "0")
        process.kill(), process.wait(), enter(page, "end", 60)
        page.get_by_text("segkit edit has stopped").wait_for()
        with page.expect_download() as download:
            press(page, "Control+s")
        download.value.save_as("rescued.json")
    with command("take.npy") as (_, address):
        visit(page, address)
        assert shown(page)[0] == (0, 55, "0")
        page.set_input_files("#saved-file", "rescued.json"), page.wait_for_function("end.value === '60'")
        assert on_disk(page, "take.segkit.json")[0] == (0, 60, "0")


def test_two_tabs_do_not_overwrite_each_other(page):
    with served(write("take.npy", steps()[0])) as server:
        other = page.context.new_page()
        visit(page, server.address), visit(other, server.address)
        enter(other, "end", 55), on_disk(other, "edits.json")
        enter(page, "end", 20)
        page.get_by_text("changed in another tab").wait_for()
        assert on_disk(other, "edits.json")[0] == (0, 55, "0")


def test_a_refit_reaches_the_other_recordings_and_is_undone(page):
    for seed, name in enumerate("ab"):
        write(f"in/{name}.npy", steps([40] * 12, [0, 1, 2] * 4, seed=seed)[0])
        write(f"found/{name}.txt", np.repeat(list("xyy" * 4), 40))
    with command("in", "--labels", "found", "--unconfirmed", "--fps", "25") as (_, address):
        visit(page, address), press(page, "t")
        page.get_by_text("Correct or confirm a segment first").wait_for()
        enter(page, "frame", 80), press(page, "s"), enter(page, "label", "z"), press(page, "t")
        page.get_by_text("Refitted on 1 confirmed segment").wait_for()
        starts, _, labels = zip(*on_disk(page, "in.segkit.json", 1), strict=True)
        assert starts == pytest.approx(range(0, 480, 40), abs=1) and "".join(labels) == "xyz" * 4
        press(page, "PageDown"), page.wait_for_function("segkit.editor.recording === 1")
        page.select_option("#export", "eaf"), page.get_by_text("Exported to").wait_for()
        assert labels_of(Path("in-eaf-1/b.eaf")).classes == set("xyz")
        press(page, "Control+z")
        assert len(on_disk(page, "in.segkit.json", 1)) == 8


def test_the_page_says_if_the_video_is_another_or_cannot_seek(page):
    segkit("segment", numbered_film("take.mp4"), "--k", 1, "-o", "take.html", "--encoder", "light")
    without_ranges = functools.partial(http.server.SimpleHTTPRequestHandler, directory=Path.cwd())
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), without_ranges) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        visit(page, f"http://127.0.0.1:{server.server_port}/take.html"), enter(page, "frame", 100)
        page.get_by_text("cannot seek").wait_for()
        server.shutdown()
    shutil.move("take.mp4", "moved.mp4"), numbered_film("take.mp4", 120), visit(page, "take.html")
    page.get_by_text("not the video that the page was made for").wait_for()
    page.set_input_files("#video-file", "moved.mp4"), enter(page, "frame", 140)
    assert shows(page, 140) and page.locator("#video-problem").is_hidden()


@pytest.mark.parametrize("size", [(1280, 800), (800, 600), (420, 800)])
@pytest.mark.parametrize("dims", [3, 200])
def test_everything_is_on_one_screen_with_the_signals(page, size, dims):
    page.set_viewport_size({"width": size[0], "height": size[1]})
    with served(write("take.npy", steps([30] * 20, dims=dims)[0]), k=20) as server:
        visit(page, server.address), press(page, "u")
        for part in ("#timeline", "#list", "#split", "#refit", "footer"):
            box = page.locator(part).bounding_box()
            assert box["x"] + box["width"] <= size[0] and box["y"] + box["height"] <= size[1]
        page.wait_for_selector("#by-uncertainty[aria-pressed=true]")
        doubts = page.locator(".row span:last-child").all_inner_texts()
        assert doubts == sorted(doubts, reverse=True) and len(set(doubts)) > 1
        inked = "new Set(timeline.getContext('2d').getImageData(0, 90, 300, 30).data).size"
        assert page.evaluate(inked) > 10
