"""Torch pieces for the small networks that segkit trains. None touches torch's global random state."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import pairwise

import numpy as np
import torch
from torch.optim.adam import adam

from segkit.core.errors import UsageError

Activation = Callable[[torch.Tensor], torch.Tensor]


def choose_device(name: str) -> str:
    """A device that works; for "auto", a CUDA GPU if there is one."""
    if name == "auto":
        return "cuda" if torch.cuda.is_available() else "cpu"
    try:
        torch.empty(1, device=name)
    except (RuntimeError, AssertionError) as error:
        raise UsageError(f"device '{name}' is not available here. Pass --device auto or cpu") from error
    return name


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
    def drawn(cls, sizes: Sequence[int], activation: Activation, rng: np.random.Generator, device: str = "cpu") -> MLP:
        """With parameters as `torch.nn.Linear` draws them."""
        drawn = (rng.uniform(-1, 1, (inputs + 1, outputs)) / np.sqrt(inputs) for inputs, outputs in pairwise(sizes))
        layers = [torch.tensor(layer, dtype=torch.float32, device=device) for layer in drawn]
        return cls([layer[1:].clone() for layer in layers], [layer[0].clone() for layer in layers], activation)

    @classmethod
    def stored(cls, arrays: Mapping[str, np.ndarray], name: str, activation: Activation) -> MLP:
        """The network whose `arrays` those are."""
        layers = range(sum(key.startswith(f"{name}.weight") for key in arrays))
        weights, biases = ([torch.tensor(arrays[f"{name}.{part}{i}"]) for i in layers] for part in ("weight", "bias"))
        return cls(weights, biases, activation)

    def arrays(self, name: str) -> dict[str, np.ndarray]:
        parts = {"weight": self.weights, "bias": self.biases}
        return {
            f"{name}.{part}{i}": t.detach().cpu().numpy() for part, each in parts.items() for i, t in enumerate(each)
        }

    @property
    def parameters(self) -> list[torch.Tensor]:
        return [*self.weights, *self.biases]

    def __call__(self, rows: torch.Tensor, layers: int | None = None) -> torch.Tensor:
        """The output of the last layer, or of the first `layers`, before any activation."""
        for i, (weight, bias) in enumerate(zip(self.weights[:layers], self.biases, strict=False)):
            rows = torch.addmm(bias, self._activation(rows) if i else rows, weight)
        return rows
