"""A frame's pixels as a viewer sees them: upright, in their true shape, and in standard dynamic range."""

from pathlib import Path
from typing import Any

import numpy as np

from segkit.core.errors import InputError
from segkit.formats.files import reading

MAX_PIXELS = 8192 * 8192
_PQ, _HLG = 16, 18  # the transfer functions of HDR, as H.273 numbers them
_REFERENCE_WHITE = 203  # cd/m^2, from BT.2408
_BT2020_TO_BT709 = np.array([[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]], "f4")


def check_resolution(path: Path, width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise InputError(f"{path}: {width} x {height} is past the limit of {MAX_PIXELS:,} pixels. Scale it down")


def picture_pixels(path: Path, size: tuple[int, int] | None) -> np.ndarray:
    """(height, width, 3) RGB bytes of a picture file, stretched to `size` if that is given."""
    from PIL import Image, ImageOps

    with reading(path, "a picture"), Image.open(path) as picture:
        check_resolution(path, *picture.size)
        upright = ImageOps.exif_transpose(picture)
        if upright.mode.startswith("I"):  # 16 bits of grey, which a plain conversion would clip
            upright = Image.fromarray((np.asarray(upright).clip(0, 65535) >> 8).astype(np.uint8))
        coloured = upright.convert("RGB")
        return np.asarray(coloured.resize(size[::-1], Image.Resampling.BOX) if size else coloured)


def video_pixels(frame: Any, aspect: float, transfer: int | None, size: tuple[int, int] | None) -> np.ndarray:
    """The same for a PyAV frame, whose pixels are `aspect` times as wide as they are high, with that transfer."""
    turns = round(frame.rotation / 90)
    height, width = (size[::-1] if turns % 2 else size) if size else (frame.height, round(frame.width * aspect))
    is_hdr = transfer in (_PQ, _HLG)
    pixels = frame.to_ndarray(width=width, height=height, format="rgb48le" if is_hdr else "rgb24", interpolation="AREA")
    return np.rot90(_tone_mapped(pixels, transfer == _PQ) if is_hdr else pixels, turns)


def _tone_mapped(pixels: np.ndarray, is_pq: bool) -> np.ndarray:
    """Bytes for an ordinary screen, from 16-bit HDR levels: the formulas of BT.2100, then Reinhard's curve."""
    signal = np.linspace(0, 1, 4096, dtype=np.float32)
    if is_pq:
        root = signal ** (1 / 78.84375)
        luminance = 10_000 * (np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)) ** (1 / 0.1593017578)
    else:
        scene = np.where(signal <= 0.5, signal**2 / 3, (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12)
        luminance = 1000 * scene**1.2
    linear = np.maximum((luminance / _REFERENCE_WHITE)[pixels >> 4] @ _BT2020_TO_BT709.T, 0)
    brightest, peak = linear.max(axis=2, keepdims=True), 1000 / _REFERENCE_WHITE
    compressed = np.minimum(linear * (1 + brightest / peak**2) / (1 + brightest), 1)
    return np.rint(255 * compressed ** (1 / 2.2)).astype(np.uint8)
