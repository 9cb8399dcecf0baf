"""Fitting CTE to an activity."""

from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
import torch
from scipy.linalg import solve_triangular
from sklearn.cluster import MiniBatchKMeans

from segkit.core.arrays import Floats, Ints, z_scored
from segkit.core.learning import MLP, Adam
from segkit.core.recording import Series, same_dims
from segkit.core.segmentation import NO_LABEL
from segkit.core.viterbi import viterbi

if TYPE_CHECKING:
    from segkit.clusterers.cte import CTE


def train_and_label(options: CTE, many: Sequence[Series], k: int, seed: int) -> list[Ints]:
    same_dims(many)
    rows = np.concatenate([z_scored(s.features) if options.standardise else s.features for s in many], dtype=np.float32)
    times = np.concatenate([np.arange(len(series)) / len(series) for series in many], dtype=np.float32)
    embedding = _embed(options, torch.from_numpy(rows), torch.from_numpy(times), np.random.default_rng(seed))
    fitted = slice(None, None, 2 if options.background else 1)
    points, times = embedding[fitted], times[fitted]
    clusters = MiniBatchKMeans(min(k, len(points)), batch_size=50, n_init=3, random_state=seed).fit_predict(points)
    by_time = sorted(set(clusters.tolist()), key=lambda cluster: times[clusters == cluster].mean())
    densities = np.column_stack([_log_density(embedding, points[clusters == cluster]) for cluster in by_time])

    labels = np.full(len(rows), NO_LABEL)
    floors = np.quantile(densities, options.background, axis=0) if options.background else -np.inf
    active = (densities - floors).max(axis=1) > 0
    edges = np.cumsum([0, *map(len, many)])
    for start, stop in pairwise(edges):
        frames = start + np.flatnonzero(active[start:stop])
        labels[frames] = in_order(densities[frames])
    return np.split(labels, edges[1:-1])


def in_order(scores: Floats) -> Ints:
    """The best labelling that visits every state once, in order; the first few states if there are too few frames."""
    frames, k = scores.shape
    if frames <= k:
        return np.arange(frames)
    scores = scores.copy()
    scores[0, 1:] = scores[-1, :-1] = -np.inf
    return viterbi(scores, np.where(np.eye(k) + np.eye(k, k=1), 0, -np.inf))


def _embed(options: CTE, rows: torch.Tensor, times: torch.Tensor, rng: np.random.Generator) -> Floats:
    sizes = [rows.shape[1], 2 * options.width, options.width, 1]
    weights = [torch.from_numpy(rng.normal(0, 0.01, shape)).float() for shape in pairwise(sizes)]
    network = MLP(weights, [torch.zeros(size) for size in sizes[1:]], torch.sigmoid)
    optimiser = Adam(network.parameters, weight_decay=1e-4)
    for epoch in range(options.epochs):
        for batch in torch.from_numpy(rng.permutation(len(rows))).split(256):
            (network(rows[batch])[:, 0] - times[batch]).square().sum().backward()
            optimiser.step(options.lr * 0.1 ** (epoch // 30))
    with torch.no_grad():
        return network(rows, layers=2).double().numpy()


def _log_density(points: Floats, members: Floats) -> Floats:
    """Under the Gaussian fitted to `members`, up to a constant."""
    centred = members - members.mean(axis=0)
    root = np.linalg.cholesky(centred.T @ centred / len(members) + 1e-4 * np.eye(points.shape[1]))
    distances = np.square(solve_triangular(root, (points - members.mean(axis=0)).T, lower=True)).sum(axis=0)
    return -distances / 2 - np.log(root.diagonal()).sum()
