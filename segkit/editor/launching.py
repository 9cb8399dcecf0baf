"""`segkit.edit`."""

import os
import webbrowser
from collections.abc import Callable, Sequence
from pathlib import Path
from threading import Thread
from typing import Any

from segkit.core.errors import UsageError
from segkit.core.segmentation import Segmentation
from segkit.editor.server import Server
from segkit.editor.session import open_session
from segkit.finding import find_inputs_and_labels
from segkit.formats.files import guard_outputs
from segkit.model import Model
from segkit.reading import loader_for, read_named
from segkit.request import split_options

Place = str | os.PathLike[str]


def edit(
    inputs: Place | Sequence[Place],
    output: Place | None = None,
    *,
    model: Model | None = None,
    confirmed: bool = True,
    port: int = 0,
    browser: bool = True,
    announce: Callable[[str], object] = print,
    **options: Any,
) -> dict[str, Segmentation]:
    """Correct segments in a browser, until interrupted with Ctrl+C.

    Args:
        inputs: Files of recordings, or folders of them.
        output: The JSON file in which every change is kept, and from which the next call continues.
            Default: NAME.segkit.json beside the first input.
        model: A fitted model whose result to start from. Default: a new fit, unless `labels` are given.
        confirmed: Whether given `labels` count as confirmed, so that a refit learns from them and keeps them.
        port: The port on this machine. Default: any free one.
        browser: Whether to open a browser.
        announce: Is given a line with the page's address.
        **options: As for `segkit.segment`. `labels` is a label file or a folder of them.

    Returns:
        The corrected segments of each recording, by name.
    """
    paths = [Path(inputs)] if isinstance(inputs, str | os.PathLike) else list(map(Path, inputs))
    request, reading = split_options(options)
    files, labels = find_inputs_and_labels(paths, request.labels and Path(request.labels))
    first = paths[0].resolve()
    path = Path(output or first.with_name(f"{first.name if first.is_dir() else first.stem}.segkit.json"))
    if path.suffix.lower() != ".json":
        raise UsageError(f"the edits are kept as .json, not as {path.name}. The page exports the other types")
    guard_outputs([path], True, [*files.values(), *labels])

    loader = loader_for(model.encoding if model else {}, reading)
    session = open_session(read_named(loader, files), path, request, loader.options, model, confirmed)
    server = Server(session, port)
    announce(f"{server.address}\nEvery change is saved in {path}. Press Ctrl+C to stop.")
    if browser:
        Thread(target=webbrowser.open, args=[server.invitation], daemon=True).start()
    try:
        server.run()
    except KeyboardInterrupt:
        announce(f"The segments are in {path}.")
    return {one.name: session.annotation(i).segmentation for i, one in enumerate(session.recordings)}
