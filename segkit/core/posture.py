"""Describing tracked points in the body's own frame, so that neither its place nor its heading matters."""

from dataclasses import dataclass

import numpy as np

from segkit.core.arrays import Floats, Ints
from segkit.core.errors import InputError
from segkit.core.gaps import Signal, interpolated
from segkit.core.notes import note

_SHAPE_FRAMES = 2000  # from which the mean shape is taken
_SLOWEST = 1e-3  # body sizes a frame; below this all speeds count as standing still


@dataclass(frozen=True, eq=False)
class Track:
    """The tracked points of one animal or person.

    Attributes:
        points: Rows x points x 2 or 3 coordinates, with NaN where a point was not found.
        names: The points' names, if they have any.
        likelihood: Rows x points, if the tracker gives it.
        least_likelihood: Below this, the tracker's own tools do not trust a point.
        frames: Each row's frame number, if rows are not simply frames.
        length: The number of frames, if that is more than the rows reach.
    """

    points: Floats
    names: tuple[str, ...] | None = None
    likelihood: Floats | None = None
    least_likelihood: float = 0.6
    frames: Ints | None = None
    length: int | None = None


def described(name: str, track: Track, min_likelihood: float | None) -> Signal:
    """Posture and movement, in units of the body's size.

    In each frame, the mean shape is fitted to the visible points by a shift and a rotation (Procrustes analysis).
    Posture is the points in that frame of reference; a hidden point is interpolated there. Movement is the body's
    velocity along its own axes, its rate of turning, and the logarithm of its points' mean speed, each as the
    median of three frames, so that a tracker's jump is no movement.
    A frame in which fewer than half of the points are visible is missing.
    """
    points = np.array(track.points, np.float64)
    visible: np.ndarray = np.asarray(np.isfinite(points).all(axis=2))
    if track.likelihood is not None:
        visible &= ~(track.likelihood < (track.least_likelihood if min_likelihood is None else min_likelihood))
    usable = 2 * visible.sum(axis=1) >= visible.any(axis=0).sum()
    usable &= visible.any(axis=1)
    if usable.sum() < 2:
        raise InputError(f"{name}: its points are missing or unlikely throughout. Lower --min-likelihood")
    if not visible.all():
        note(f"{name}: {1 - visible.mean():.1%} of the points are missing or unlikely")

    frames = (np.arange(len(points)) if track.frames is None else track.frames)[usable]
    visible = visible[usable]
    points = np.where(visible[..., None], points[usable], 0)
    sample = slice(None, None, len(points) // _SHAPE_FRAMES + 1)
    shape = _mean_shape(points[sample], visible[sample])
    size = np.sqrt(np.square(shape).sum(axis=1).mean()) or 1.0
    centres, rotations = _fitted(points, visible, shape)
    posture = (points - centres[:, None]) @ rotations
    for point, axis in np.ndindex(posture.shape[1:]):
        seen = visible[:, point]
        posture[:, point, axis] = interpolated(posture[:, point, axis], seen) if seen.any() else 0

    axes = "xyz"[: points.shape[2]]
    names = [f"{point}.{axis}" for point in track.names or range(points.shape[1]) for axis in axes]
    names += [*(f"velocity.{axis}" for axis in axes), "turning", "speed"]
    movement = _movement(posture / size, centres / size, rotations, frames)
    values = np.column_stack([posture.reshape(len(posture), -1) / size, movement])
    length = track.length or (len(track.points) if track.frames is None else int(track.frames[-1]) + 1)
    # Rounding keeps a channel that is constant, such as the sideways place of two points, exactly so.
    return Signal(values.round(6), tuple(names), frames, length=length)


def _movement(posture: Floats, centres: Floats, rotations: Floats, frames: Ints) -> Floats:
    elapsed = np.diff(frames)[:, None]
    velocity = np.einsum("ti,tij->tj", np.diff(centres, axis=0), rotations[1:]) / elapsed
    turned = np.einsum("tij,tij->t", rotations[1:], rotations[:-1])  # the trace of the rotation between two frames
    turning = np.arccos(np.clip((turned - centres.shape[1] + 2) / 2, -1, 1))[:, None] / elapsed
    in_the_arena = posture @ rotations.transpose(0, 2, 1) + centres[:, None]
    speed = np.linalg.norm(np.diff(in_the_arena, axis=0), axis=2).mean(axis=1, keepdims=True) / elapsed
    between_frames = np.column_stack([velocity, turning, np.log(speed + _SLOWEST)])
    padded = np.pad(between_frames, ((2, 1), (0, 0)), "reflect")
    return np.median([padded[:-2], padded[1:-1], padded[2:]], axis=0)


def _fitted(points: Floats, visible: np.ndarray, shape: Floats) -> tuple[Floats, Floats]:
    """For each frame, the centre and the rotation by which `(points - centre) @ rotation` is nearest to the shape."""
    weights = visible / visible.sum(axis=1, keepdims=True)
    own_middle, shape_middle = np.einsum("tp,tpi->ti", weights, points), weights @ shape
    covariance = ((points - own_middle[:, None]) * weights[..., None]).transpose(0, 2, 1) @ shape
    if points.shape[2] == 2:
        angle = np.arctan2(covariance[:, 0, 1] - covariance[:, 1, 0], covariance[:, 0, 0] + covariance[:, 1, 1])
        rotations = np.stack([np.cos(angle), np.sin(angle), -np.sin(angle), np.cos(angle)], axis=1).reshape(-1, 2, 2)
    else:  # Kabsch's algorithm
        left, _, right = np.linalg.svd(covariance)
        left[:, :, -1] *= np.linalg.det(left @ right)[:, None]
        rotations = left @ right
    return own_middle - np.einsum("tj,tij->ti", shape_middle, rotations), rotations


def _mean_shape(points: Floats, visible: np.ndarray) -> Floats:
    """The mean of the aligned frames, centred, with its x axis from the last point to the first."""
    fullest = visible.sum(axis=1).argmax()
    shape = np.where(visible[fullest, :, None], points[fullest] - points[fullest, visible[fullest]].mean(axis=0), 0)
    for _ in range(4):
        centres, rotations = _fitted(points, visible, shape)
        aligned = (points - centres[:, None]) @ rotations * visible[..., None]
        shape = aligned.sum(axis=0) / np.maximum(visible.sum(axis=0), 1)[:, None]
        shape -= shape.mean(axis=0)
    along, across = shape[0] - shape[-1], shape[len(shape) // 2] - shape[-1]
    axes, triangle = np.linalg.qr(np.column_stack([along, across]), mode="complete")
    axes[:, :2] *= np.where(triangle.diagonal() < 0, -1, 1)
    axes[:, -1] *= np.linalg.det(axes)  # a rotation, never a mirror image
    return shape @ axes
