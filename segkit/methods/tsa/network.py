"""TSA's small network: a linear layer, batch norm and ReLU three times over, and then unit rows."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from segkit.core.arrays import Floats, unit_rows

_WIDTH = 64
_EPSILON = 1e-5
_TEMPERATURE = 0.1


def drawn_layers(dims: int, rng: np.random.Generator) -> list[Floats]:
    """Random maps that keep angles as far as their shapes allow, which matters most when the network stays frozen."""
    layers: list[Floats] = []
    for inputs, outputs in pairwise([dims, _WIDTH, _WIDTH, _WIDTH]):
        basis = np.linalg.qr(rng.standard_normal((max(inputs, outputs), min(inputs, outputs))))[0]
        layers.append(np.ascontiguousarray(basis if inputs >= outputs else basis.T, np.float32))
    return layers


def embedding(layers: Sequence[Floats], rows: Floats) -> Floats:
    return unit_rows(_activations(layers, rows))


def similarities(layers: Sequence[Any], rows: Any) -> Any:
    """For torch's tensors: each row's distribution over all rows, by their embeddings' cosines."""
    import torch

    embedded = torch.nn.functional.normalize(_activations(layers, rows))
    return (embedded @ embedded.T / _TEMPERATURE).softmax(1)


def _activations(layers: Sequence[Any], rows: Any) -> Any:
    """Of arrays or tensors. Batch norm would cancel a bias, so there is none."""
    for weight in layers:
        rows = rows @ weight
        rows = rows - rows.mean(0)
        rows = (rows / ((rows * rows).mean(0) + _EPSILON) ** 0.5).clip(0, None)
    return rows
