"""The editor's server, its file of edits, and refitting."""

import http.client
import json
import os
from itertools import pairwise
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import pytest
from editing import numbered_film, served, session_of
from helpers import segkit, steps, write

from segkit.core.errors import SegkitError
from segkit.editor.drafts import DraftSegment, segmentation_of
from segkit.editor.refitting import refitted
from segkit.editor.session import Change
from segkit.label_files import labels_of
from segkit.reports.exports import KINDS

pytestmark = pytest.mark.filterwarnings("ignore::segkit.core.notes.SegkitWarning")
WHOLE = Change(recording=0, index=0, removed=99, inserted=[DraftSegment(start=0, end=150, label="all")])


def ask(address, path="", body=None, **headers):
    parts = urlsplit(address)
    connection = http.client.HTTPConnection(parts.netloc)
    target = path if path.startswith("/") else parts.path + path
    connection.request("POST" if body else "GET", target, body and json.dumps(body), headers)
    response = connection.getresponse()
    return response.status, response.read()


def test_only_the_page_itself_is_answered_and_only_with_its_own_files():
    write("secret.txt", "secret")
    with served(numbered_film("take.mp4"), k=1) as server:
        address, kept = server.address, Path("edits.json").read_text()
        change = {"revision": 0, "changes": [WHOLE.model_dump()]}
        assert urlsplit(address).hostname == server._socket.getsockname()[0] == "127.0.0.1"
        assert ask(address, "videos/0", Range="bytes=4-7") == (206, b"ftyp")
        for path in ("/", "/state", "/wrong/state", "/%C3%A9/state", "/take.mp4"):
            assert ask(address, path)[0] == 403
        for headers in ({"Host": "example.com"}, {"Origin": "http://example.com"}, {"Origin": "null"}):
            assert ask(address, "state", change, **headers)[0] == ask(address, "videos/0", **headers)[0] == 403
        for path in ("secret.txt", "videos/../secret.txt", "videos/1", "videos/-1", "recordings/1"):
            assert ask(address, path)[0] == 404
        gap = WHOLE.model_copy(update={"inserted": [DraftSegment(start=5, end=150, label="a")]})
        for path, body in [
            ("state", {"changes": [gap.model_dump()]}),
            ("state", {"changes": 1}),
            ("export", {"kind": "../x"}),
        ]:
            assert ask(address, path, {"revision": 0} | body)[0] == 400
        assert Path("edits.json").read_text() == kept
        assert [ask(address, "state", change)[0] for _ in range(2)] == [200, 409]
        assert [ask(server.invitation)[0] for _ in range(2)] == [307, 403]


def test_a_failed_write_and_another_program_lose_nothing(monkeypatch):
    session = session_of(write("take.npy", steps()[0]))
    kept = Path("edits.json").read_text()
    with monkeypatch.context() as patch, pytest.raises(OSError, match="full"):
        patch.setattr(os, "fsync", lambda _: (_ for _ in ()).throw(OSError("the disk is full")))
        session.apply(0, [WHOLE])
    assert Path("edits.json").read_text() == kept and session.state[0] == 0

    session_of("take.npy"), session.apply(0, [])  # only looking at it disturbs nobody
    session_of("take.npy", write("more.npy", steps(seed=1)[0])).apply(0, [WHOLE])
    with pytest.raises(SegkitError, match="another program"):
        session.apply(1, [WHOLE])
    assert len(session_of("take.npy").state[1][0]) == 1
    assert [record["name"] for record in json.loads(Path("edits.json").read_text())] == ["take", "more"]


def test_edits_never_replace_another_file():
    write("take.npy", steps()[0]), write("notes.json", '{"mine": 1}')
    segkit("segment", write("short/take.npy", steps()[0][:99]), "-o", "short.json")
    for arguments, message in [
        (("-o", "notes.json"), "another file"),
        (("-o", "short.json"), "do not cover its 150 frames"),
        (("-o", "short.json", "--labels", "short.json"), "also an input"),
    ]:
        assert message in segkit("edit", "take.npy", *arguments, "--no-browser", code=1).stderr


def test_it_starts_from_labels_and_exports_every_type():
    (a, _), (b, labels) = steps(), steps((70, 30, 40), seed=1)
    write("in/a.npy", a), write("in/b.npy", b), write("known/a.csv", "start,end,label\n0,40,x\n40,100,y\n105,150,z\n")
    session = session_of("in", labels="known", reading={"fps": 25})
    first, second = session.state[1]
    assert [(one.label, one.confirmed) for one in first] == [("x", True), ("y", True), ("unknown", False), ("z", True)]
    assert segmentation_of(second, None).labels.tolist() == labels.tolist() and not second[0].confirmed
    for kind in KINDS:
        path = min(session.export(kind).glob("b.*"))
        assert path.stat().st_size > 50
        assert kind in ("png", "pdf", "svg", "html") or labels_of(path).bounds.tolist() == [0, 70, 100, 140]
    assert session.export("csv").name == "edits-csv-2"


@pytest.mark.parametrize("seed", range(6))
def test_a_refit_never_changes_confirmed_work(seed):
    rng = np.random.default_rng(seed)
    features = steps([200] * 12, [0, 1, 2] * 4, seed=seed)[0]
    features[1000:1100] = np.nan
    session = session_of(write("take.npy", features))
    bounds = np.union1d(rng.integers(2400, size=25), [0, 2400]).tolist()
    draft = [
        DraftSegment(
            start=start, end=end, label=rng.choice(list("abc")), confirmed=i % 3 < seed % 2 + 1, pinned=i % 4 == 1
        )
        for i, (start, end) in enumerate(pairwise(bounds))
    ]
    (after,) = refitted(session.recordings, [draft])
    assert [one for one in after if one.confirmed] == [one for one in draft if one.confirmed] and after != draft
    assert {one.start for one in draft if one.pinned} == {one.start for one in after if one.pinned}
    assert [one.start for one in after] == [0, *(one.end for one in after[:-1])] and after[-1].end == 2400
    assert all(one.label == "missing" for one in after if 1000 <= one.start < 1100 and not one.confirmed)


@pytest.mark.parametrize("cycles", [3, 100])
def test_one_correction_mends_every_recurrence_and_nothing_else(cycles):
    features, truth = steps([40] * 4 * cycles, [0, 1, 2, 3] * cycles)
    session = session_of(write("take.npy", features))
    draft = [DraftSegment(start=40 * i, end=40 * i + 40, label="abbd"[i % 4]) for i in range(4 * cycles)]
    draft[2] = DraftSegment(start=80, end=120, label="c", confirmed=True)
    (after,) = refitted(session.recordings, [draft])
    assert np.mean(segmentation_of(after, None).labels == truth) > 0.99
