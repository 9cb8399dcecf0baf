"""Fitting ASOT to an activity."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import torch
from torch.nn.functional import normalize

from segkit.clusterers.asot.solver import solve
from segkit.clusterers.kmeans import KMeans
from segkit.core.arrays import Floats, Ints, z_scored
from segkit.core.learning import MLP, Adam
from segkit.core.pooling import one_from_each
from segkit.core.recording import Series, same_dims

if TYPE_CHECKING:
    from segkit.clusterers.asot import ASOT

_SAMPLED = 256
_BATCH = 2


def train_and_label(options: ASOT, many: Sequence[Series], k: int, seed: int) -> list[Ints]:
    rng, dims = np.random.default_rng(seed), same_dims(many)
    network = MLP.drawn([dims, options.hidden, options.width], torch.relu, rng)

    def embed(features: Floats) -> torch.Tensor:
        rows = z_scored(features) / np.float32(np.sqrt(dims)) if options.standardise else features.astype(np.float32)
        return normalize(network(torch.from_numpy(rows)))

    def sampled(series: Series) -> Floats:
        return series.features[one_from_each(len(series), _SAMPLED, rng)] if len(series) > _SAMPLED else series.features

    def plan(cosines: torch.Tensor, smoothing: float, balance: float, entropy: float) -> Floats:
        out_of_order = np.abs(np.arange(len(cosines))[:, None] / len(cosines) - np.arange(k) / k)
        cost = 1 - cosines.detach().numpy() + options.order * out_of_order
        return solve(cost, smoothing, options.radius, balance, entropy)

    untrained = torch.cat([embed(sampled(series)) for series in many])
    clusters = torch.from_numpy(KMeans(restarts=1).cluster(Series.of(untrained.numpy()), k, seed)).long()
    prototypes = torch.zeros(k, options.width).index_add_(0, clusters, untrained)
    optimiser = Adam([*network.parameters, prototypes], weight_decay=1e-4)
    for _ in range(options.epochs):
        for batch in np.array_split(rng.permutation(len(many)), -(-len(many) // _BATCH)):
            prototypes.data = normalize(prototypes.data)
            for i in batch:
                cosines = embed(sampled(many[i])) @ prototypes.T
                targets = torch.from_numpy(plan(cosines, options.smoothing, options.balance, 0.07)).float()
                (-(targets * (cosines / 0.1).log_softmax(1)).sum() / (_SAMPLED * len(batch))).backward()
            optimiser.step(1e-3)
    with torch.no_grad():
        everything = (embed(series.features) @ normalize(prototypes).T for series in many)
        return [plan(cosines, options.final_smoothing, 0.01, 0.04).argmax(axis=1) for cosines in everything]
