"""A video's features: sampled to a budget, encoded while the next frames are decoded, and cached."""

import dataclasses
import hashlib
import os
from collections.abc import Callable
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
from segkit.video.decoding import clock_of, count_frames, describe_losses, nominal_rate
from segkit.video.sampling import Sampler, nearest_in_shot

_BATCH = 32
_HASHED_ONCE_FROM = 1 << 25  # bytes
_LEAST_RATE = 5  # rows a second, which show a step of about a second
_CACHE_VERSION = 4  # goes up whenever features change through code outside the encoder's own module


def video_recording(path: Path, encoder: Encoder, budget: int) -> Recording:
    """Every frame's features or, past `budget` frames, those of evenly spaced ones.

    An encoder's `quick` features, which are its last columns, are still taken five times a second or more.
    """
    entry = cached_file(path, _settings(encoder, budget), ".npz")
    held = None
    with suppress(InputError), reading(entry, "a cache entry"), np.load(entry) as archive:
        held = {name: archive[name] for name in ("features", "frames", "seconds", "starts", "lost")}
    if held is None:
        held = _extract(path, encoder, budget)
        try:
            with replacing(entry) as scratch:
                np.savez(scratch, **held)
        except OSError as error:
            note(f"features are not cached ({error}). Set SEGKIT_CACHE to a folder that can be written")
    series, seconds = Series(held["features"], held["frames"]), held["seconds"]
    if len(series) < len(seconds):
        note(f"{len(series):,} of {len(seconds):,} frames were sampled; a higher --budget takes more")
    if losses := describe_losses(seconds, held["lost"]):
        note(f"{path}: {losses}")
    name = path.name if path.is_dir() else path.stem
    return Recording(name, series, length=len(seconds), video_clock=clock_of(seconds), edges=held["starts"])


def cache_folder() -> Path:
    from platformdirs import user_cache_path

    return Path(os.environ.get("SEGKIT_CACHE") or user_cache_path("segkit"))


def cached_file(video: Path, purpose: str, suffix: str) -> Path:
    """Where the cache keeps what is made from that video's content for that purpose."""
    key = hashlib.sha256(repr([_CACHE_VERSION, _remembered_digest(video), purpose]).encode()).hexdigest()
    return cache_folder() / f"{key}{suffix}"


def _remembered_digest(video: Path) -> str:
    """A large file is hashed again only if it may have changed: the time of its last change cannot be set back."""
    if video.is_dir() or (status := existing(video).stat()).st_size < _HASHED_ONCE_FROM:
        return digest(video)
    identity = [str(video.resolve()), status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns]
    entry = cache_folder() / f"{hashlib.sha256(repr(identity).encode()).hexdigest()}.digest"
    if entry.is_file():
        return entry.read_text()
    found = digest(video)
    with suppress(OSError), replacing(entry) as scratch:
        scratch.write_text(found)
    return found


def _settings(encoder: Any, budget: int) -> str:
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
    return repr([settings, getattr(encoder, "fingerprint", ""), budget])


def _extract(path: Path, encoder: Any, budget: int) -> dict[str, Any]:
    total, rate = count_frames(path), nominal_rate(path)
    step = costly_step = max(1, -(-total // budget))
    if rate and hasattr(encoder, "quick"):
        step = min(step, max(1, int(rate / _LEAST_RATE + 0.01)))
    every = -(-costly_step // step)  # rows from one that is encoded in full to the next
    sampler, full, quick = Sampler(path, encoder.size, step), [], []
    batches = sampler.batches(_BATCH * min(every, 8))
    with ThreadPoolExecutor(1) as decoder:
        ahead, done = decoder.submit(next, batches, None), 0
        while (batch := ahead.result()) is not None:
            ahead = decoder.submit(next, batches, None)
            chosen = [pixels[-done % every :: every] for pixels in batch]
            full += [_encoded(encoder.encode, *chosen)] if len(chosen[0]) else []
            quick += [_encoded(encoder.quick, *batch)] if every > 1 else []
            done += len(batch[0])
            advance(f"frames of {path.name}", min(len(sampler.seconds), total), total)
    features, starts = np.concatenate(full), np.array(sampler.starts)
    if quick:
        features = features[nearest_in_shot(len(starts), every, sampler.cuts)]
        features[:, features.shape[1] - quick[0].shape[1] :] = np.concatenate(quick)
    features = getattr(encoder, "finish", np.asarray)(features)
    if features.dtype != np.uint8:  # pixels stay bytes
        features = as_features(features.astype(np.float32), f"the features of {path}")
    seconds = np.array(sampler.seconds)
    frames, lost = np.arange(0, len(seconds), step), np.array(sampler.lost)
    return {"features": features, "frames": frames, "seconds": seconds, "starts": starts, "lost": lost}


def _encoded(encode: Callable[[np.ndarray, np.ndarray], Any], frames: np.ndarray, previous: np.ndarray) -> np.ndarray:
    rows = np.asarray(encode(frames, previous))
    if len(rows) != len(frames):
        raise SegkitError(f"the encoder gave {len(rows)} rows for {len(frames)} frames")
    return rows
