"""The paper's encoder, trained end to end: a ResNet-50 up to its last stage but one, then convolutions over time."""

import json
import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch import nn

from segkit.align.inputs import WIDTH, around
from segkit.core.arrays import Floats, Ints, unit_rows
from segkit.core.errors import UsageError
from segkit.core.learning import choose_device
from segkit.core.recording import Series
from segkit.video import extra
from segkit.video.pretrained import load_model, normalised


class _Network(nn.Module):
    def __init__(self, resnet: Any) -> None:
        super().__init__()
        stages = resnet.encoder.stages
        self.backbone = nn.Sequential(resnet.embedder, stages[0], stages[1], stages[2].layers[:3])
        widths = [resnet.config.hidden_sizes[2], 512]
        convolutions = ((nn.Conv3d(a, 512, 3, padding=1), nn.BatchNorm3d(512), nn.ReLU()) for a in widths)
        dense = ((nn.Dropout(0.1), nn.Linear(512, 512), nn.ReLU()) for _ in range(2))
        self.time = nn.Sequential(*(layer for layers in convolutions for layer in layers))
        self.head = nn.Sequential(*(layer for layers in dense for layer in layers), nn.Linear(512, WIDTH))

    def forward(self, seen: np.ndarray) -> torch.Tensor:
        """(frames, context, side, side, 3) values from 0 to 255 -> (frames, 128)."""
        maps = self.backbone(normalised(seen.reshape(-1, *seen.shape[2:]), self.head[1].weight.device))
        return self.head(self.time(maps.unflatten(0, seen.shape[:2]).transpose(1, 2)).amax((2, 3, 4)))


class PixelEncoder:
    kind = "pixels"

    def __init__(
        self, many: Sequence[Series], model: str, context: int, gap: int, device: str, rng: np.random.Generator
    ) -> None:
        if many[0].features.dtype != np.uint8:
            raise UsageError("a backbone is trained on pixels. Pass --encoder pixels")
        resnet = load_model(model)
        if resnet.config.model_type != "resnet":
            raise UsageError(f"the backbone must be a ResNet, such as microsoft/resnet-50, not {model}")
        torch.manual_seed(int(rng.integers(2**31)))  # torch's layers and dropout draw from its global state
        self._many, self._rng, self._offsets = many, rng, gap * np.arange(1 - context, 1)
        self._config = np.array(json.dumps(resnet.config.to_diff_dict()))
        self._network = _Network(resnet).to(device).train()
        self.parameters: list[torch.Tensor] = list(self._network.parameters())

    def __call__(self, chosen: Sequence[tuple[int, Ints]]) -> torch.Tensor:
        """The embeddings of those frames, each recording mirrored, brightened and contrasted at random."""
        clips = []
        for i, frames in chosen:
            seen = _seen(self._many[i].features, frames, self._offsets)
            seen = (seen - seen.mean()) * self._rng.uniform(0.5, 1.5) + seen.mean() + self._rng.uniform(-32, 32)
            clips.append(seen.clip(0, 255)[:, :, :, :: -1 if self._rng.random() < 0.5 else 1])
        return self._network(np.concatenate(clips, dtype=np.float32))

    def arrays(self) -> dict[str, np.ndarray]:
        weights = {f"network.{name}": tensor.cpu().numpy() for name, tensor in self._network.state_dict().items()}
        return weights | {"offsets": self._offsets, "config": self._config}


@torch.no_grad()
def embed(arrays: Mapping[str, np.ndarray], features: Floats) -> Floats:
    transformers = extra("transformers")
    network = _Network(transformers.ResNetModel(transformers.ResNetConfig(**json.loads(arrays["config"].item()))))
    network.load_state_dict({name[8:]: torch.tensor(array) for name, array in arrays.items() if name[:8] == "network."})
    network.to(choose_device("auto")).eval()
    batches = np.array_split(np.arange(len(features)), -(-len(features) // 16))
    embedding = torch.cat([network(_seen(features, frames, arrays["offsets"])) for frames in batches]).cpu().numpy()
    return unit_rows(embedding) if arrays["unit"] else embedding


def _seen(pixels: Floats, frames: Ints, offsets: Ints) -> np.ndarray:
    side = math.isqrt(pixels.shape[1] // 3)
    return around(pixels, frames, offsets).reshape(len(frames), len(offsets), side, side, 3).astype(np.float32)
