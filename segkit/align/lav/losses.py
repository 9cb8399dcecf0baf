"""The losses of LAV and TCC, on a batch of pairs."""

from typing import TYPE_CHECKING

import torch
from torch import Tensor
from torch.nn.functional import normalize

from segkit.align.warping.functions import SquaredDistances
from segkit.align.warping.soft import soft_dtw

if TYPE_CHECKING:
    from segkit.align.lav import LAV


def lav_loss(options: LAV, embedded: Tensor, frames: Tensor, lengths: Tensor) -> Tensor:
    embedded, count = normalize(embedded, dim=-1), embedded.shape[2]
    within = _distances(embedded, embedded)
    released = options.regulariser == "contrastive-idm-released"
    places = frames if released else torch.arange(count, device=embedded.device)
    apart = (places[..., None] - places[..., None, :]).abs()
    weights = 1 + (apart / lengths[..., None] if released else apart).square()
    if options.regulariser == "idm":
        terms = -weights * within
    else:
        terms = torch.where(
            apart > options.sigma, weights * (options.margin - within).relu(), within / (1 if released else weights)
        )
    return (soft_dtw(embedded[0], embedded[1], options.gamma) + options.alpha * terms.sum((0, 2, 3))).mean() / count


def tcc_loss(embedded: Tensor, times: Tensor) -> Tensor:
    others, temperature = embedded.flip(0), 0.1 * embedded.shape[-1]
    neighbours = (-_distances(embedded, others) / temperature).softmax(-1) @ others
    back = (-_distances(neighbours, embedded) / temperature).softmax(-1)
    mean = (back * times[..., None, :]).sum(-1)
    variance = (back * (times[..., None, :] - mean[..., None]).square()).sum(-1) + 1e-8
    return ((times - mean).square() / variance + 0.001 * variance.log()).mean()


def _distances(x: Tensor, y: Tensor) -> Tensor:
    return SquaredDistances.apply(x.flatten(0, 1), y.flatten(0, 1), x.dtype).unflatten(0, x.shape[:2])
