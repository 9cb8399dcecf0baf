"""The training loop that LAV and TCC share."""

from collections.abc import Sequence

import numpy as np
import torch

from segkit.align.lav import LAV, PairTraining
from segkit.align.lav.context import ContextEncoder
from segkit.align.lav.pixels import PixelEncoder
from segkit.align.models import Model
from segkit.core.learning import Adam, choose_device
from segkit.core.pooling import one_from_each
from segkit.core.recording import Series

_POINTS_OF_CURVE = 40


@torch.enable_grad()
def train(options: PairTraining, many: Sequence[Series], seed: int) -> Model:
    rng, device = np.random.default_rng(seed), choose_device(options.device)
    encoder: ContextEncoder | PixelEncoder
    if options.backbone:
        encoder = PixelEncoder(many, options.backbone, options.context, options.gap, device, rng)
    else:
        encoder = ContextEncoder(many, options.context, options.gap, device, rng)
    optimiser, shape, losses = Adam(encoder.parameters, weight_decay=1e-5), (2, options.pairs, -1), []
    for _ in range(options.updates):
        first = rng.integers(len(many), size=options.pairs)
        second = (first + rng.integers(1, max(2, len(many)), options.pairs)) % len(many)
        chosen = [(i, one_from_each(len(many[i]), options.frames, rng)) for i in [*first, *second]]
        frames = torch.tensor(np.array([many[i].frames[rows] for i, rows in chosen]), device=device).view(shape)
        lengths = torch.tensor([many[i].frames[-1] + 1 for i, _ in chosen], device=device).view(shape)
        loss = options.loss(encoder(chosen).view(*frames.shape, -1), frames, lengths)
        loss.backward()
        optimiser.step(options.lr)
        losses.append(loss.item())
    curve = [float(part.mean()) for part in np.array_split(np.array(losses), min(len(losses), _POINTS_OF_CURVE))]
    arrays = encoder.arrays() | {"unit": np.array(isinstance(options, LAV))}
    return Model(encoder.kind, many[0].features.shape[1], arrays, curve)
