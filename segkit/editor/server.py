"""Serving the page to one user: on the loopback address, under a secret path, and with only their own videos."""

import secrets
import socket
from collections.abc import Awaitable, Callable
from pathlib import Path
from threading import Lock
from typing import Any

import uvicorn
from pydantic import BaseModel, ValidationError
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, HTMLResponse, JSONResponse, PlainTextResponse, RedirectResponse, Response
from starlette.routing import Mount, Route
from starlette.types import Receive, Scope, Send

from segkit.core.errors import SegkitError
from segkit.editor.drafts import ConflictError, as_records
from segkit.editor.refitting import refitted, share_changed
from segkit.editor.session import Change, Session
from segkit.reports.editor import details, editor_page, needs_copy, video_clock
from segkit.reports.exports import KINDS
from segkit.video.extraction import cached_file
from segkit.video.rendering import write_copy

_LOOPBACK = "127.0.0.1"
_MOST_BYTES = 1 << 28
_PAGE_HEADERS = {"Referrer-Policy": "same-origin", "X-Frame-Options": "DENY", "Cache-Control": "no-store"}


class _Message(BaseModel):
    revision: int
    changes: list[Change] = []
    kind: str = ""


class Server:
    """The page of a session. Its port is open from the start, so a browser may come before `run` is called.

    Args:
        session: What is being edited.
        port: Where to listen; 0 for any free port.

    Attributes:
        address: The page's address, which holds the secret.
        invitation: An address that leads there once. It may go on a browser's command line, which others can read.
    """

    def __init__(self, session: Session, port: int = 0) -> None:
        self._session, self._copying = session, Lock()
        self._socket = socket.create_server((_LOOPBACK, port))
        port, self._token, ticket = self._socket.getsockname()[1], secrets.token_urlsafe(24), secrets.token_urlsafe(24)
        self._hosts, self._tickets = (f"{_LOOPBACK}:{port}", f"localhost:{port}"), {ticket}
        self.address, self.invitation = (f"http://{self._hosts[0]}/{secret}/" for secret in (self._token, ticket))
        routes = [
            Route("/", self._page),
            Route("/state", self._state),
            Route("/state", _posted(self._save), methods=["POST"]),
            Route("/refit", _posted(self._refit), methods=["POST"]),
            Route("/export", _posted(self._export), methods=["POST"]),
            Route("/recordings/{index:int}", self._details),
            Route("/videos/{index:int}", self._video),
        ]
        faults = {ConflictError: 409, SegkitError: 400, ValidationError: 400, OSError: 507}
        handlers: Any = {kind: _reporting(status) for kind, status in faults.items()}
        self._app = Starlette(routes=[Mount(f"/{self._token}", routes=routes)], exception_handlers=handlers)
        config = uvicorn.Config(self, lifespan="off", log_level="error", timeout_graceful_shutdown=1)
        self._uvicorn = uvicorn.Server(config)

    def run(self) -> None:
        """Answer until interrupted or stopped."""
        self._uvicorn.run([self._socket])

    def stop(self) -> None:
        self._uvicorn.should_exit = True

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await (self._turned_away(scope) or self._app)(scope, receive, send)

    def _turned_away(self, scope: Scope) -> Response | None:
        """The answer to a request from another site, to another host name, or without the secret."""
        headers, secret = Headers(scope=scope), [*scope["path"].split("/"), ""][1]
        own_origin = f"http://{headers.get('host')}"
        if headers.get("host") not in self._hosts or headers.get("origin", own_origin) != own_origin:
            return PlainTextResponse("This page answers only to itself.", 403)
        if secret in self._tickets:
            self._tickets.clear()
            return RedirectResponse(self.address)
        if not secrets.compare_digest(secret.encode(), self._token.encode()):
            return PlainTextResponse("Open the address that segkit edit has printed.", 403)
        return None

    def _page(self, _: Request) -> Response:
        frames = {recording.name: recording.frames for recording in self._session.recordings}
        return HTMLResponse(editor_page(frames, KINDS), headers=_PAGE_HEADERS)

    def _state(self, _: Request) -> Response:
        revision, drafts = self._session.state
        return JSONResponse({"revision": revision, "state": list(map(as_records, drafts))}, headers=_PAGE_HEADERS)

    def _save(self, message: _Message) -> dict[str, Any]:
        return {"revision": self._session.apply(message.revision, message.changes)}

    def _refit(self, message: _Message) -> dict[str, Any]:
        """The new segments. The page saves them as any other change, so it can undo them."""
        before = self._session.drafts_at(message.revision)
        after = refitted(self._session.recordings, before)
        taught = sum(segment.confirmed for draft in before for segment in draft)
        summary = f"Refitted on {taught} confirmed segment{'s' * (taught > 1)}: {share_changed(before, after):.1%}"
        return {"state": list(map(as_records, after)), "summary": f"{summary} of the frames changed."}

    def _export(self, message: _Message) -> dict[str, Any]:
        self._session.drafts_at(message.revision)
        if message.kind not in KINDS:
            raise HTTPException(400, "no such type of file")
        return {"summary": f"Exported to {self._session.export(message.kind).absolute()}"}

    def _details(self, request: Request) -> Response:
        index = self._index(request)
        return JSONResponse(details(self._session.annotation(index), f"videos/{index}"))

    def _video(self, request: Request) -> Response:
        """The video itself or, if browsers cannot play that, a copy that is made once and cached."""
        annotation = self._session.annotation(self._index(request))
        if (media := annotation.media) is None:
            raise HTTPException(404)
        if not needs_copy(annotation, media):
            return FileResponse(media)
        clock = video_clock(annotation)
        copy: Path = cached_file(media, f"copy at {clock.fps}", ".mp4")
        with self._copying:
            if not copy.exists():
                write_copy(media, clock, annotation.segmentation.frames, copy, 480)
        return FileResponse(copy)

    def _index(self, request: Request) -> int:
        if request.path_params["index"] >= len(self._session.recordings):
            raise HTTPException(404)
        return request.path_params["index"]


def _posted(answer: Callable[[_Message], dict[str, Any]]) -> Callable[[Request], Awaitable[Response]]:
    async def endpoint(request: Request) -> Response:
        if not 0 < int(request.headers.get("content-length", 0)) <= _MOST_BYTES:
            raise HTTPException(413)
        return JSONResponse(await run_in_threadpool(answer, _Message.model_validate_json(await request.body())))

    return endpoint


def _reporting(status: int) -> Callable[[Request, Exception], Response]:
    return lambda _, error: PlainTextResponse(str(error), status)
