"""Adds the learner `mstcn`: segkit train --task guided --dataset NAME --learners guided,mstcn.

The multi-stage temporal convolutional network of Abu Farha and Gall (CVPR 2019), by default smaller than theirs of
4 stages, 10 layers and 64 channels. Frames without a label are left out of the classification loss.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

import segkit

_SMOOTHING = 0.15  # the paper's weight of the loss on changes between frames
_CLIP = 4.0  # and the change of a log-probability at which that loss is truncated


@dataclass(frozen=True)
class MSTCN:
    """Stages of dilated residual convolutions, each of which refines the last one's class probabilities."""

    stages: int = 2
    layers: int = 8
    channels: int = 32
    updates: int = 300
    lr: float = 0.002
    rows: int = 2000
    """Longer recordings are sampled to at most this many frames, all at one stride."""
    device: str = "auto"

    def learn(self, many: Sequence[segkit.Series], labels: Sequence[np.ndarray], seed: int) -> list[np.ndarray]:
        import torch  # here, so that registering stays cheap

        device = self.device if self.device != "auto" else "cuda" if torch.cuda.is_available() else "cpu"
        stride = -(-int(np.median([len(series) for series in many])) // self.rows)
        everything = np.concatenate([series.features[::stride] for series in many])
        mean, deviation = everything.mean(axis=0), everything.std(axis=0) + 1e-6
        inputs = [
            torch.tensor(((series.features[::stride] - mean) / deviation).T[None], dtype=torch.float32, device=device)
            for series in many
        ]
        targets = [torch.tensor(_sampled(one, stride), device=device) for one in labels]
        labelled = [i for i, target in enumerate(targets) if target.max() >= 0]
        with torch.random.fork_rng():
            torch.manual_seed(seed)
            stages = self._network(len(mean), 1 + max(int(one.max()) for one in labels)).to(device)
            optimiser = torch.optim.Adam(stages.parameters(), self.lr)
            for i in np.random.default_rng(seed).choice(labelled, self.updates):
                optimiser.zero_grad()
                sum(_loss(output, targets[i]) for output in _outputs(stages, inputs[i])).backward()
                optimiser.step()
        with torch.no_grad():
            found = [_outputs(stages.eval(), one)[-1].argmax(dim=0).cpu().numpy() for one in inputs]
        return [rows.repeat(stride)[: len(series)] for rows, series in zip(found, many, strict=True)]

    def _network(self, dims: int, classes: int) -> Any:
        from torch import nn

        def layer(dilation: int) -> nn.Module:
            dilated = nn.Conv1d(self.channels, self.channels, 3, padding=dilation, dilation=dilation)
            return nn.Sequential(dilated, nn.ReLU(), nn.Conv1d(self.channels, self.channels, 1), nn.Dropout(0.5))

        def stage(inputs: int) -> nn.Module:
            layers = [layer(2**depth) for depth in range(self.layers)]
            return nn.ModuleList([nn.Conv1d(inputs, self.channels, 1), *layers, nn.Conv1d(self.channels, classes, 1)])

        return nn.ModuleList(stage(classes if index else dims) for index in range(self.stages))


def _sampled(labels: np.ndarray, stride: int) -> np.ndarray:
    """A label for each run of `stride` frames that holds any, so that no labelled moment is lost."""
    return np.maximum.reduceat(labels, np.arange(0, len(labels), stride))


def _outputs(stages: Any, features: Any) -> list[Any]:
    """Each stage's classes x frames log-probabilities."""
    outputs = []
    for first, *layers, last in stages:
        hidden = first(features)
        for layer in layers:
            hidden = hidden + layer(hidden)
        outputs.append(last(hidden)[0].log_softmax(dim=0))
        features = outputs[-1].exp()[None]
    return outputs


def _loss(log_probabilities: Any, targets: Any) -> Any:
    from torch.nn.functional import nll_loss

    changes = (log_probabilities[:, 1:] - log_probabilities[:, :-1].detach()).square().clamp(max=_CLIP**2)
    return nll_loss(log_probabilities.T, targets, ignore_index=-1) + _SMOOTHING * changes.mean()


@segkit.hookimpl
def segkit_register(registry: Any) -> None:
    registry.add("learner", "mstcn", MSTCN)
