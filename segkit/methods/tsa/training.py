"""Fitting TSA to one recording. A step sees only a B x B block of each kernel."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
import torch

from segkit.core.arrays import Floats, unit_rows
from segkit.core.errors import InputError
from segkit.core.learning import Adam
from segkit.core.recording import Series
from segkit.kernels.averaging import average, distributions, for_k
from segkit.methods.tsa.triplets import select, triplet_loss

if TYPE_CHECKING:
    from segkit.methods.tsa import TSA

_WIDTH = 64
_WEIGHT_DECAY = 1e-3
_NETWORK_LR = 1e-3
_NETWORK_TEMPERATURE = 0.1


@dataclass(frozen=True)
class Fitted:
    """The embedding of the one recording that TSA was fitted to, and the mean loss of each epoch."""

    series: Series
    embedding: Floats
    losses: list[float]

    def embed(self, series: Series) -> Floats:
        if not np.array_equal(series.features, self.series.features):
            raise InputError("TSA learns a mix for each frame, so it embeds only the recording that it was fitted to")
        return self.embedding


def train(options: "TSA", original: Series, k: int, seed: int) -> Fitted:
    rng = np.random.default_rng(seed)
    series = _reduced(original, options.pca, seed)
    frames, dims = series.features.shape
    if frames < 3:  # no triplet exists
        return Fitted(original, series.directions, [])

    kernels = [for_k(kernel, k) for kernel in options.kernels]
    averages = torch.from_numpy(np.stack([average(kernel, series, series.directions) for kernel in kernels]))
    layers = [_orthogonal(a, b, rng) for a, b in pairwise([dims, _WIDTH, _WIDTH, _WIDTH])]
    logits = torch.zeros(len(kernels), frames, 1)
    logits[0] = torch.from_numpy(rng.random((frames, 1)))
    mix_optimiser, network_optimiser = Adam([logits], _WEIGHT_DECAY), Adam(layers, _WEIGHT_DECAY)

    size = min(options.batch, frames)
    losses: list[float] = []
    while len(losses) < options.epochs and not settled(losses, options.tolerance):
        decay = math.exp(-0.3 * len(losses))
        batches = rng.permutation(frames)[: frames // size * size].reshape(-1, size)
        total = 0.0
        for batch in batches:
            index = torch.from_numpy(batch)
            shares = logits.index_select(1, index).softmax(0)
            blocks = torch.from_numpy(np.stack([distributions(kernel, series, batch) for kernel in kernels]))
            rows = (shares * blocks).sum(0)
            triplets = select(rows.detach().numpy(), rng)
            loss = triplet_loss(rows, *triplets, options.loss, options.margin)
            if options.network == "trained":
                embedded = _network(layers, (shares * averages[:, index]).sum(0))
                learned_rows = (embedded @ embedded.T / _NETWORK_TEMPERATURE).softmax(1)
                loss = loss + triplet_loss(learned_rows, *triplets, options.loss, options.margin)
            loss.backward()
            mix_optimiser.step(options.lr * decay)
            network_optimiser.step(_NETWORK_LR * decay)
            total += loss.item()
        losses.append(total / len(batches))

    with torch.no_grad():
        return Fitted(original, _network(layers, (logits.softmax(0) * averages).sum(0)).numpy(), losses)


def settled(losses: Sequence[float], tolerance: float) -> bool:
    """Whether the loss has three times moved by less than `tolerance`: from the fourth epoch, never twice running."""
    calm: list[int] = []
    for epoch in range(3, len(losses)):
        if abs(losses[epoch] - losses[epoch - 1]) < tolerance and epoch - 1 not in calm:
            calm.append(epoch)
    return len(calm) >= 3


def _orthogonal(inputs: int, outputs: int, rng: np.random.Generator) -> torch.Tensor:
    """A random map that keeps angles as far as its shape allows, which matters most when the network stays frozen."""
    basis = np.linalg.qr(rng.standard_normal((max(inputs, outputs), min(inputs, outputs))))[0]
    return torch.tensor(basis if inputs >= outputs else basis.T, dtype=torch.float32).contiguous()


def _network(layers: Sequence[torch.Tensor], rows: torch.Tensor) -> torch.Tensor:
    """Linear, batch norm and ReLU for each layer, then unit rows. Batch norm would cancel a bias, so there is none."""
    for weight in layers:
        rows = torch.nn.functional.batch_norm(rows @ weight, None, None, training=True).relu()
    return torch.nn.functional.normalize(rows)


def _reduced(series: Series, dims: int | None, seed: int) -> Series:
    if dims is None or dims >= min(series.features.shape):
        return series
    from sklearn.decomposition import PCA

    return Series(unit_rows(PCA(dims, random_state=seed).fit_transform(series.features)), series.frames)
