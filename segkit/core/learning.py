"""Torch pieces for the small networks that segkit trains. None touches torch's global random state."""

from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise

import numpy as np
import torch
from torch.optim.adam import adam

Activation = Callable[[torch.Tensor], torch.Tensor]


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


class MLP:
    """Linear layers of the given sizes, with `activation` between them."""

    def __init__(self, weights: Sequence[torch.Tensor], biases: Sequence[torch.Tensor], activation: Activation) -> None:
        self.weights, self.biases, self._activation = list(weights), list(biases), activation

    @classmethod
    def drawn(
        cls, sizes: Sequence[int], activation: Activation, rng: np.random.Generator, device: str = "cpu"
    ) -> "MLP":
        """With weights as `torch.nn.Linear` draws them, and zero biases."""
        weights = [rng.uniform(-1, 1, (inputs, outputs)) / np.sqrt(inputs) for inputs, outputs in pairwise(sizes)]
        tensors = [torch.tensor(weight, dtype=torch.float32, device=device) for weight in weights]
        return cls(tensors, [torch.zeros(size, device=device) for size in sizes[1:]], activation)

    @property
    def parameters(self) -> list[torch.Tensor]:
        return [*self.weights, *self.biases]

    def __call__(self, rows: torch.Tensor, layers: int | None = None) -> torch.Tensor:
        """The output of the last layer, or of the first `layers`, before any activation."""
        for i, (weight, bias) in enumerate(zip(self.weights[:layers], self.biases, strict=False)):
            rows = (self._activation(rows) if i else rows) @ weight + bias
        return rows
