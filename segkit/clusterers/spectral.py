"""Spectral clustering from a low-rank factor of the affinity, in time and memory linear in frames."""

from dataclasses import dataclass

import numpy as np

from segkit.core.arrays import Floats, Ints, row_blocks, unit_rows
from segkit.core.options import Count, Positive
from segkit.core.pooling import even_bounds
from segkit.core.recording import Series


@dataclass(frozen=True)
class Spectral:
    """Normalised cuts on the affinity exp(-gamma |x - y|^2) between unit rows, with labels by discretisation.

    The affinity is reconstructed from its columns at `landmarks` evenly spaced frames, or 4 K if that is more.
    """

    gamma: Positive = 1.0
    landmarks: Count = 128

    def cluster(self, series: Series, k: int, seed: int) -> Ints:
        return discretise(self.eigenvectors(series, k), np.random.default_rng(seed))

    def eigenvectors(self, series: Series, k: int) -> Floats:
        """The leading eigenvectors of D^-1 A, at most `k`: fewer when the frames span fewer."""
        factor = self._factor(series.directions, min(len(series), max(self.landmarks, 4 * k)))
        # A frame is not its own neighbour, and its affinity with itself is 1.
        degree = np.maximum(factor @ factor.sum(axis=0) - 1, 1e-3)
        scale = degree[:, None] ** -0.5
        factor *= scale
        values, vectors = np.linalg.eigh((factor.T @ factor).astype(np.float64))
        leading = np.flatnonzero(values > 1e-7 * values[-1])[::-1][:k]
        return (factor @ vectors[:, leading].astype(np.float32)) * scale.astype(np.float64)

    def _factor(self, points: Floats, rank: int) -> Floats:
        """F with F F^T close to the affinity (Nystroem's method)."""
        edges = even_bounds(len(points), rank)
        landmarks = points[(edges[:-1] + edges[1:]) // 2].astype(np.float64)
        values, vectors = np.linalg.eigh(self._affinity(landmarks, landmarks))
        kept = values > 1e-9 * values[-1]
        whiten = vectors[:, kept] / np.sqrt(values[kept])
        blocks = (self._affinity(points[rows].astype(np.float64), landmarks) for rows in row_blocks(len(points), rank))
        return np.concatenate([(block @ whiten).astype(np.float32) for block in blocks])

    def _affinity(self, a: Floats, b: Floats) -> Floats:
        return np.exp(self.gamma * (2 * a @ b.T - (a * a).sum(axis=1)[:, None] - (b * b).sum(axis=1)))


def discretise(vectors: Floats, rng: np.random.Generator, passes: int = 30) -> Ints:
    """The partition closest to a rotation of the eigenvectors (Yu and Shi, 2003)."""
    rows = unit_rows(vectors / np.linalg.norm(vectors, axis=0))
    frames, k = rows.shape
    axes, overlap = [rows[rng.integers(frames)]], np.zeros(frames)
    while len(axes) < k:
        overlap += np.abs(rows @ axes[-1])
        axes.append(rows[overlap.argmin()])
    labels = (rows @ np.transpose(axes)).argmax(axis=1)
    for _ in range(passes):
        left, _, right = np.linalg.svd(np.eye(k, dtype=np.float32)[labels].T @ rows)
        labels, before = (rows @ (left @ right).T).argmax(axis=1), labels
        if np.array_equal(labels, before):
            break
    return labels
