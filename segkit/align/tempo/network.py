"""Tempo's input to its networks, and the embedding that it makes of their output."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch

from segkit.align.inputs import WIDTH, around, project
from segkit.align.tempo.progress import clock, monotonic
from segkit.align.tempo.sharing import SHARED, shared
from segkit.core.arrays import Floats, Ints, unit_rows
from segkit.core.learning import MLP

HIDDEN = 256
_CENTRES = np.linspace(0, 1, 16)
_LANDMARKS = np.linspace(0.05, 0.95, 19)
APPEARANCE = WIDTH - 1 - len(_CENTRES) - len(_LANDMARKS) - SHARED
_SHARED_WEIGHT = 0.7


def inputs(rows: Floats, frames: Ints, offsets: Ints) -> torch.Tensor:
    """Each frame against the recording's mean, and its neighbours against it. Its position is not among them."""
    changes = (around(rows, frames, offsets) - rows[frames, None]).reshape(len(frames), -1)
    return torch.from_numpy(np.column_stack([rows[frames] - rows.mean(axis=0), changes]))


@torch.no_grad()
def progress(networks: Sequence[MLP], seen: torch.Tensor, slack: float) -> Floats:
    return monotonic(torch.stack([network(seen).log_softmax(1) for network in networks]).mean(0).numpy(), slack)


@torch.no_grad()
def appearance(network: MLP, seen: torch.Tensor) -> Floats:
    return unit_rows(network(seen, layers=2).relu().numpy())


def embed(arrays: Mapping[str, np.ndarray], features: Floats) -> Floats:
    """Progress, as itself and as bumps; the share of the recording since each landmark; what the frame looks like.

    Then, in the last columns, what recordings share at that moment. A stored model may lack that part.
    """
    networks = [MLP.stored(arrays, name, torch.relu) for name in ("even", "odd")]
    seen = inputs(project(arrays, features), np.arange(len(features)), arrays["offsets"])
    along = progress(networks, seen, slack=0.1)[:, None]
    bumps = np.exp(-0.5 * np.square((along - _CENTRES) / 0.15)) / 2
    since = (clock(len(features))[:, None] - (along < _LANDMARKS).mean(axis=0)) / np.sqrt(len(_LANDMARKS))
    parts = [along, bumps, since, appearance(networks[0], seen) @ arrays["axes"] / 2]
    if "shared.axes" in arrays:
        parts.append(_SHARED_WEIGHT * shared(arrays, features))
    return np.column_stack(parts).astype(np.float32)
