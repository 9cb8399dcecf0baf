"""Fitting TSA to one recording. A step sees only a B x B block of each kernel."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from segkit.core.arrays import Floats, Ints, unit_rows
from segkit.core.errors import InputError
from segkit.core.recording import Series
from segkit.kernels.averaging import average, distributions, for_k
from segkit.methods.tsa.network import drawn_layers, embedding, similarities
from segkit.methods.tsa.triplets import select, triplet_loss

if TYPE_CHECKING:
    from segkit.methods.tsa import TSA

_WEIGHT_DECAY = 1e-3
_NETWORK_LR = 1e-3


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


def train(options: TSA, original: Series, k: int, seed: int) -> Fitted:
    rng = np.random.default_rng(seed)
    series = _reduced(original, options.pca, seed)
    frames, dims = series.features.shape
    if frames < 3:  # no triplet exists
        return Fitted(original, series.directions, [])

    kernels = [for_k(kernel, k) for kernel in options.kernels]
    averages = np.stack([average(kernel, series, series.directions) for kernel in kernels])
    layers = drawn_layers(dims, rng)
    logits = np.zeros((len(kernels), frames), np.float32)
    logits[0] = rng.random(frames)
    mix_optimiser, network_optimisers = _Adam(logits), list(map(_Adam, layers))

    size = min(options.batch, frames)
    losses: list[float] = []
    while len(losses) < options.epochs and not settled(losses, options.tolerance):
        decay = math.exp(-0.3 * len(losses))
        batches = rng.permutation(frames)[: frames // size * size].reshape(-1, size)
        total = 0.0
        for batch in batches:
            shares = _softmax(logits[:, batch])
            blocks = np.stack([distributions(kernel, series, batch) for kernel in kernels])
            rows = _mixed(shares, blocks)
            triplets = select(rows, rng)
            loss, by_rows = triplet_loss(rows, *triplets, options.loss, options.margin)
            by_shares = np.einsum("ij,kij->ki", by_rows, blocks)
            if options.network == "trained":
                inputs = averages[:, batch]
                more, by_inputs, by_layers = _network_loss(layers, _mixed(shares, inputs), triplets, options)
                loss, by_shares = loss + more, by_shares + np.einsum("ij,kij->ki", by_inputs, inputs)
                for optimiser, gradient in zip(network_optimisers, by_layers, strict=True):
                    optimiser.step(gradient, _NETWORK_LR * decay)
            by_logits = np.zeros_like(logits)
            by_logits[:, batch] = shares * (by_shares - (shares * by_shares).sum(axis=0))
            mix_optimiser.step(by_logits, options.lr * decay)
            total += loss
        losses.append(total / len(batches))
    return Fitted(original, embedding(layers, _mixed(_softmax(logits), averages)), losses)


def settled(losses: Sequence[float], tolerance: float) -> bool:
    """Whether the loss has three times moved by less than `tolerance`: from the fourth epoch, never twice running."""
    calm: list[int] = []
    for epoch in range(3, len(losses)):
        if abs(losses[epoch] - losses[epoch - 1]) < tolerance and epoch - 1 not in calm:
            calm.append(epoch)
    return len(calm) >= 3


def _softmax(logits: Floats) -> Floats:
    odds = np.exp(logits - logits.max(axis=0))
    return odds / odds.sum(axis=0)


def _mixed(shares: Floats, each_kernel: Floats) -> Floats:
    """Each frame's row, from kernels x frames shares of kernels x frames x columns."""
    return np.einsum("ki,kij->ij", shares, each_kernel)


def _network_loss(
    layers: Sequence[Floats], inputs: Floats, triplets: tuple[Ints, Ints], options: TSA
) -> tuple[float, Floats, list[Floats]]:
    """The triplet loss of the network's similarities, and its gradients by the inputs and by the layers."""
    import torch

    leaves = [torch.tensor(array, requires_grad=True) for array in (inputs, *layers)]
    rows = similarities(leaves[1:], leaves[0])
    loss, by_rows = triplet_loss(rows.detach().numpy(), *triplets, options.loss, options.margin)
    by_inputs, *by_layers = (one.numpy() for one in torch.autograd.grad(rows, leaves, torch.from_numpy(by_rows)))
    return loss, by_inputs, by_layers


class _Adam:
    """Adam (Kingma and Ba, 2015) with weight decay, on one NumPy array, which it changes in place."""

    def __init__(self, values: Floats) -> None:
        self._values, self._mean, self._square, self._steps = values, np.zeros_like(values), np.zeros_like(values), 0

    def step(self, gradient: Floats, lr: float) -> None:
        self._steps += 1
        gradient = gradient + _WEIGHT_DECAY * self._values
        self._mean += 0.1 * (gradient - self._mean)
        self._square += 0.001 * (gradient * gradient - self._square)
        spread = np.sqrt(self._square / (1 - 0.999**self._steps)) + 1e-8
        self._values -= lr / (1 - 0.9**self._steps) * self._mean / spread


def _reduced(series: Series, dims: int | None, seed: int) -> Series:
    if dims is None or dims >= min(series.features.shape):
        return series
    from sklearn.decomposition import PCA

    return Series(unit_rows(PCA(dims, random_state=seed).fit_transform(series.features)), series.frames)
