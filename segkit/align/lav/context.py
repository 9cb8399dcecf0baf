"""The encoder for feature sequences: a small network over a frame and its neighbours."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch

from segkit.align.inputs import WIDTH, around, fit_projection, project
from segkit.align.peers import agreed_weights, peer_paths
from segkit.core.arrays import Floats, Ints, unit_rows
from segkit.core.learning import MLP
from segkit.core.recording import Series, same_dims

_JITTER = 0.3
_PAIRS = 100


class ContextEncoder:
    kind = "context"

    def __init__(self, many: Sequence[Series], context: int, gap: int, device: str, rng: np.random.Generator) -> None:
        same_dims(many)
        features = [series.features for series in many]
        weights = agreed_weights(features, peer_paths(features, _PAIRS))
        self._fixed = fit_projection(many, weights, 64) | {"offsets": gap * (np.arange(context) - context // 2)}
        self._rows, self._device = [project(self._fixed, series.features) for series in many], device
        self._rng = rng
        self._network = MLP.drawn([context * self._rows[0].shape[1], 256, 256, WIDTH], torch.relu, rng, device)
        self.parameters = self._network.parameters

    def __call__(self, chosen: Sequence[tuple[int, Ints]]) -> torch.Tensor:
        """The embeddings of those frames of those recordings, one after another, with noise on their input."""
        seen = np.concatenate([around(self._rows[i], frames, self._fixed["offsets"]) for i, frames in chosen])
        seen += _JITTER * self._rng.standard_normal(seen.shape, np.float32)
        return self._network(torch.from_numpy(seen).flatten(1).to(self._device))

    def arrays(self) -> dict[str, np.ndarray]:
        return self._fixed | self._network.arrays("network")


@torch.no_grad()
def embed(arrays: Mapping[str, np.ndarray], features: Floats) -> Floats:
    seen = around(project(arrays, features), np.arange(len(features)), arrays["offsets"])
    embedding = MLP.stored(arrays, "network", torch.relu)(torch.from_numpy(seen).flatten(1)).numpy()
    return unit_rows(embedding) if arrays["unit"] else embedding
