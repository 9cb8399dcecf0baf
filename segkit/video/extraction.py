"""A video's features: sampled to a budget, encoded while the next frames are decoded, and cached."""

import dataclasses
import hashlib
import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from segkit.core.arrays import as_features
from segkit.core.contracts import Encoder
from segkit.core.errors import InputError, SegkitError
from segkit.core.notes import note
from segkit.core.progress import advance
from segkit.core.recording import Recording, Series
from segkit.core.source import source_digest
from segkit.formats.files import digest, existing, reading, replacing
from segkit.video.decoding import clock_of, count_frames, frames_of

_BATCH = 32
_CACHE_VERSION = 1  # goes up whenever features change through code outside the encoder's own module


def video_recording(path: Path, encoder: Encoder, budget: int) -> Recording:
    """Every frame's features or, past `budget` frames, those of evenly spaced ones."""
    entry = cache_folder() / f"{_key(path if path.is_dir() else existing(path), encoder, budget)}.npz"
    held = None
    with suppress(InputError), reading(entry, "a cache entry"), np.load(entry) as archive:
        held = {name: archive[name] for name in ("features", "frames", "seconds")}
    if held is None:
        held = _extract(path, encoder, budget)
        try:
            with replacing(entry) as scratch:
                np.savez(scratch, **held)
        except OSError as error:
            note(f"features are not cached ({error}). Set SEGKIT_CACHE to a folder that can be written")
    series, seconds = Series(held["features"], held["frames"]), held["seconds"]
    if len(series) < len(seconds):
        note(f"{len(series):,} of {len(seconds):,} frames were sampled; --budget changes that")
    return Recording(path.name if path.is_dir() else path.stem, series, length=len(seconds), clock=clock_of(seconds))


def cache_folder() -> Path:
    from platformdirs import user_cache_path

    return Path(os.environ.get("SEGKIT_CACHE") or user_cache_path("segkit"))


def _key(path: Path, encoder: Any, budget: int) -> str:
    options = (
        dataclasses.asdict(encoder)
        if dataclasses.is_dataclass(encoder) and not isinstance(encoder, type)
        else vars(encoder)
    )
    settings = [
        type(encoder).__module__,
        type(encoder).__qualname__,
        source_digest(type(encoder).__module__),
        {k: v for k, v in options.items() if k != "device"},
    ]
    return hashlib.sha256(
        repr([_CACHE_VERSION, digest(path), settings, getattr(encoder, "fingerprint", ""), budget]).encode()
    ).hexdigest()


def _extract(path: Path, encoder: Encoder, budget: int) -> dict[str, Any]:
    total = count_frames(path)
    step, seconds, parts = max(1, -(-total // budget)), list[float](), []
    batches = _batches(path, encoder.size, step, seconds)
    with ThreadPoolExecutor(1) as decoder:
        ahead = decoder.submit(next, batches, None)
        while (batch := ahead.result()) is not None:
            ahead = decoder.submit(next, batches, None)
            parts.append(np.asarray(encoder.encode(*batch)))
            if len(parts[-1]) != len(batch[0]):
                raise SegkitError(f"the encoder gave {len(parts[-1])} rows for {len(batch[0])} frames")
            advance(f"frames of {path.name}", min(len(seconds), total), total)
    features = getattr(encoder, "finish", np.asarray)(np.concatenate(parts))
    if features.dtype != np.uint8:  # pixels stay bytes
        features = as_features(features.astype(np.float32), f"the features of {path}")
    return {"features": features, "frames": np.arange(0, len(seconds), step), "seconds": np.array(seconds)}


def _batches(path: Path, size: int, step: int, seconds: list[float]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Every `step`-th frame with the one just before it, the first with itself. Fills `seconds` for all frames."""
    pairs, before = [], None
    for index, frame in enumerate(frames_of(path)):
        seconds.append(frame.seconds)
        if index % step in (0, step - 1):
            pixels = frame.pixels((size, size))
            if index % step == 0:
                pairs.append((pixels, pixels if before is None else before))
            before = pixels
        if len(pairs) == _BATCH:
            yield np.stack([now for now, _ in pairs]), np.stack([then for _, then in pairs])
            pairs = []
    if pairs:
        yield np.stack([now for now, _ in pairs]), np.stack([then for _, then in pairs])
