"""Adds the clusterer `ruptures`: segkit train --dataset NAME --method raw --clusterers ruptures."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

import segkit


@dataclass(frozen=True)
class KernelChangePoints:
    """The best K consecutive segments under a kernel cost, by ruptures' KernelCPD. Time is quadratic in frames."""

    kernel: Literal["cosine", "linear", "rbf"] = "cosine"
    min_size: int = 2

    def cluster(self, series: segkit.Series, k: int, seed: int) -> np.ndarray:
        from ruptures import KernelCPD  # here, so that registering stays cheap

        cuts = min(k, len(series) // self.min_size) - 1
        if cuts < 1:
            return np.zeros(len(series), int)
        signal = series.features.astype(np.float64)
        signal[~signal.any(axis=1)] = 1e-9  # an all-zero row has no cosine
        ends = KernelCPD(self.kernel, min_size=self.min_size).fit_predict(signal, n_bkps=cuts)
        return np.searchsorted(ends, np.arange(len(series)), side="right")


@segkit.hookimpl
def segkit_register(registry: Any) -> None:
    registry.add("clusterer", "ruptures", KernelChangePoints)
