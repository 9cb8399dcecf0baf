"""Fitting Tempo. Two networks each learn from half of the recordings and judge the other half, so that neither can
confirm its own mistakes by remembering a recording."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import torch

from segkit.align.inputs import fit_projection, project
from segkit.align.models import Model
from segkit.align.peers import agreed_weights, peer_paths
from segkit.align.tempo.network import APPEARANCE, HIDDEN, appearance, inputs, progress
from segkit.align.tempo.progress import STAGES, by_consensus, evened
from segkit.align.tempo.sharing import fit_sharing
from segkit.core.arrays import Floats, Ints
from segkit.core.learning import MLP, Adam
from segkit.core.recording import Series, same_dims
from segkit.core.retiming import retimed

if TYPE_CHECKING:
    from segkit.align.tempo import Tempo

_CONTEXT = np.array([-8, -4, -2, -1, 1, 2, 4, 8]) / 64  # as shares of a typical recording
_PAIRS = 400
_BATCH = 256
_FROM_EACH = 48
_NOISE = 0.3
_DROPOUT = 0.2


class _Student:
    def __init__(self, size: int, offsets: Ints, rng: np.random.Generator) -> None:
        self._offsets, self._rng = offsets, rng
        # Drawing these once and cutting a random stretch for each step is several times faster than drawing anew.
        self._noise = torch.from_numpy(rng.standard_normal((8 * _BATCH, size), np.float32) * np.float32(_NOISE))
        self._kept = torch.from_numpy(rng.random((8 * _BATCH, HIDDEN)) > _DROPOUT) / (1 - _DROPOUT)
        self.network = MLP.drawn([size, HIDDEN, HIDDEN, len(STAGES)], self._activation, rng)
        self._optimiser = Adam(self.network.parameters, weight_decay=1e-4)

    def learn(self, lessons: Sequence[tuple[Floats, Floats]], updates: int, decay: float) -> float:
        """Learn to tell progress from re-timed copies of (rows, progress) pairs, and return the mean loss."""
        seen, wanted, total = [], [], 0.0
        for i in self._rng.integers(len(lessons), size=min(2 * updates, 600)):
            rows, along = lessons[i]
            shown = retimed(len(rows), self._rng, shortest=0.5)
            frames = self._rng.integers(len(shown), size=_FROM_EACH)
            seen.append(inputs(rows[shown], frames, self._offsets))
            wanted.append(along[shown[frames]])
        apart = (np.concatenate(wanted)[:, None] - STAGES) * len(STAGES) / 1.5
        examples, targets = torch.cat(seen), torch.from_numpy(-np.square(apart) / 2).float().softmax(1)
        for step in range(updates):
            batch = torch.from_numpy(self._rng.integers(len(examples), size=_BATCH))
            guesses = self.network(examples[batch] + self._stretch(self._noise))
            loss = torch.nn.functional.cross_entropy(guesses, targets[batch])
            loss.backward()
            self._optimiser.step(2e-3 * (1 - decay * step / updates))
            total += loss.item()
        return total / updates

    def _activation(self, rows: torch.Tensor) -> torch.Tensor:
        return rows.relu() * self._stretch(self._kept) if torch.is_grad_enabled() else rows.relu()

    def _stretch(self, pool: torch.Tensor) -> torch.Tensor:
        return pool[self._rng.integers(len(pool) - _BATCH) :][:_BATCH]


@torch.enable_grad()
def train(options: Tempo, many: Sequence[Series], seed: int) -> Model:
    same_dims(many)
    rng, features = np.random.default_rng(seed), [series.features for series in many]
    paths = peer_paths(features, _PAIRS)
    weights = agreed_weights(features, paths)
    arrays = fit_projection(many, weights, 32) | fit_sharing(features, weights, paths)
    recordings = [project(arrays, series.features) for series in many]
    offsets = np.rint(_CONTEXT * np.median(list(map(len, many)))).astype(int)
    seen = [inputs(rows, np.arange(len(rows)), offsets) for rows in recordings]
    students = [_Student(seen[0].shape[1], offsets, rng) for _ in range(2)]
    lessons, losses = list(zip(recordings, by_consensus(recordings), strict=True)), []
    for _ in range(options.rounds):
        losses.append([s.learn(lessons[half::2] or lessons, options.updates, 0.5) for half, s in enumerate(students)])
        judged = [progress([students[1 - i % 2].network], one, slack=0.03) for i, one in enumerate(seen)]
        lessons = list(zip(recordings, evened(judged), strict=True))
    losses.append([student.learn(lessons, 3 * options.updates, 1.0) for student in students])

    looks = np.concatenate([appearance(students[0].network, one[:: -(-len(one) // 200)]) for one in seen])
    arrays |= {"offsets": offsets, "axes": np.linalg.eigh(looks.T @ looks)[1][:, -APPEARANCE:]}
    arrays |= students[0].network.arrays("even") | students[1].network.arrays("odd")
    return Model("tempo", many[0].features.shape[1], arrays, np.mean(losses, axis=1).tolist())
