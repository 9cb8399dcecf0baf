"""Segmentations and per-recording scores in the form that the tables hold."""

from typing import Any

import numpy as np

from segkit.core.clock import Clock
from segkit.core.segmentation import Segmentation
from segkit.metrics.values import Values


def pack_segments(segmentation: Segmentation) -> dict[str, Any]:
    clock, confidence = segmentation.clock, segmentation.confidence
    optional = {
        "names": segmentation.names,
        "confidence": None if confidence is None else confidence.round(3).tolist(),
        "fps": clock and clock.fps,
        "seconds": clock.seconds(segmentation.bounds).tolist() if clock and clock.edges is not None else None,
    }
    held = {name: value for name, value in optional.items() if value is not None}
    return {"bounds": segmentation.bounds.tolist(), "ids": segmentation.ids.tolist(), **held}


def unpack_segments(held: dict[str, Any]) -> Segmentation:
    bounds, even = np.array(held["bounds"]), Clock(held["fps"]) if "fps" in held else None
    return Segmentation(
        bounds,
        np.array(held["ids"]),
        tuple(held["names"]) if "names" in held else None,
        np.array(held["confidence"]) if "confidence" in held else None,
        Clock.from_marks(bounds, held["seconds"]) if "seconds" in held else even,
    )


def pack_values(values: Values) -> dict[str, bytes | None]:
    weights = None if np.allclose(values.weights, 1, rtol=0) else values.weights.astype("<f4").tobytes()
    return {"values": values.values.astype("<f4").tobytes(), "weights": weights}


def unpack_values(values: bytes, weights: bytes | None) -> Values:
    found = np.frombuffer(values, "<f4")
    return Values(found, np.ones_like(found) if weights is None else np.frombuffer(weights, "<f4"))
