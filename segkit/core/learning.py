"""Torch pieces for the small networks that segkit trains. None touches torch's global random state."""

from collections.abc import Iterable

import numpy as np
import torch
from torch.optim.adam import adam


def linear_weight(inputs: int, outputs: int, rng: np.random.Generator) -> torch.Tensor:
    """An (inputs, outputs) matrix drawn as `torch.nn.Linear` draws it."""
    return torch.from_numpy(rng.uniform(-1, 1, (inputs, outputs)) / np.sqrt(inputs)).float()


class Adam:
    """Torch's Adam update without `torch.optim.Adam`, whose first use spends seconds importing the compiler."""

    def __init__(self, parameters: Iterable[torch.Tensor], weight_decay: float = 0.0) -> None:
        self._state = [
            (p.requires_grad_(), torch.zeros_like(p), torch.zeros_like(p), torch.zeros((), device=p.device))
            for p in parameters
        ]
        self._weight_decay = weight_decay

    @torch.no_grad()
    def step(self, lr: float) -> None:
        """Update the parameters that have a gradient, and clear it."""
        live = [state for state in self._state if state[0].grad is not None]
        if not live:
            return
        parameters, means, squares, steps = map(list, zip(*live, strict=True))
        adam(
            parameters, [p.grad for p in parameters], means, squares, [], steps, fused=True, amsgrad=False,
            beta1=0.9, beta2=0.999, lr=lr, weight_decay=self._weight_decay, eps=1e-8, maximize=False,
        )  # fmt: skip
        for parameter in parameters:
            parameter.grad = None
