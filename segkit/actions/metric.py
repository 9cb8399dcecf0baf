"""A distance between rows that is learned from the recordings: what varies within a short lag counts for little."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from segkit.actions.rows import as_noise, lag_differences, spread_out, squared_norms
from segkit.core.arrays import Floats

_MOST_DIFFERENCES = 1024
_MEDIAN_SQUARE = 0.455  # of a standard normal variable
_HEAVY = 4.0  # times the variance that the median implies
_UNTAMED = 0.4  # of the mean squared length: scaling up the rows near the centre would only scale up their noise


@dataclass(frozen=True, eq=False)
class Whitening:
    """Division by the square root of a covariance, shrunk towards a multiple of the identity.

    Attributes:
        axes: Columns x rank: the covariance's eigenvectors.
        factors: From 0 to 1, the share of each axis that is taken away.
    """

    axes: Floats
    factors: Floats

    @classmethod
    def fit(cls, noise: Floats, shrinkage: float) -> Whitening:
        """From samples of the noise. `shrinkage` times their mean variance is added in every direction."""
        noise = noise[spread_out(len(noise), _MOST_DIFFERENCES)].astype(np.float64)
        floor = shrinkage * np.square(noise).sum() / noise.shape[1] + 1e-12
        if noise.shape[1] <= len(noise):
            variances, axes = np.linalg.eigh(noise.T @ noise)
        else:  # the same eigenvectors, from the smaller product
            variances, mixtures = np.linalg.eigh(noise @ noise.T)
            axes = noise.T @ (mixtures / np.sqrt(np.maximum(variances, 1e-6 * floor)))
        # Along an axis on which only a few samples are large, those are changes of action, and must stay large.
        typical = len(noise) * np.median(np.square(axes.T @ noise.T), axis=1) / _MEDIAN_SQUARE
        factors = 1 - np.sqrt(floor / (np.clip(variances, 0, _HEAVY * typical) + floor))
        kept = factors > 1e-3
        return cls(axes[:, kept].astype(np.float32), factors[kept].astype(np.float32))

    def apply(self, rows: Floats) -> Floats:
        """The whitened rows, up to a constant factor."""
        return rows - (rows @ self.axes * self.factors) @ self.axes.T


@dataclass(frozen=True, eq=False)
class Metric:
    """The transform of one kind of description, after which squared distance tells actions apart.

    Attributes:
        centre: The mean row.
        scale: A factor for each column.
        whitening: Of the short-lag differences.
        floor: The squared length below which rows are not tamed.
        taming: The power of its squared length by which a row is divided, so that large values do not decide alone.
        weight: A factor for the result.
    """

    centre: Floats
    scale: Floats
    whitening: Whitening
    floor: float
    taming: float
    weight: float = 1.0

    @classmethod
    def fit(
        cls, many: Sequence[Floats], lag: int, width: int, shrinkage: float, equalise: bool, taming: float
    ) -> tuple[Metric, float]:
        """Learn from the rows of some tiles.

        Args:
            many: Rows x columns for each tile.
            lag: The distance in rows within which change is noise.
            width: The rows that are averaged before differences are taken.
            shrinkage: See `Whitening.fit`.
            equalise: Whether all columns are first given the same noise. If not, quiet ones are raised a little.
            taming: See the attribute.

        Returns:
            The metric, and the smoothness of the whitened rows, as `Evidence` defines it.
        """
        centre = np.concatenate(many).mean(axis=0)
        noise = as_noise(np.concatenate([lag_differences(rows, lag, width) for rows in many]))
        variances = np.square(noise).mean(axis=0)
        scale = 1 / np.sqrt(variances + (0 if equalise else variances.mean()) + np.float32(1e-6))
        if not equalise:  # few differences say little about many directions, and would all end up equally long
            shrinkage *= max(1, noise.shape[1] / len(noise)) ** 2
        whitening = Whitening.fit(noise[:: 2 if equalise else 1] * scale, shrinkage)
        white = [whitening.apply((rows - centre) * scale) for rows in many]
        near, far = (
            np.median(np.concatenate([squared_norms(lag_differences(rows, apart)) for rows in white])) + 1e-9
            for apart in (1, 4)
        )
        length = float(np.concatenate([squared_norms(rows) for rows in white]).mean())
        return cls(centre, scale, whitening, _UNTAMED * length + 1e-12, taming), float(far / near)

    def apply(self, rows: Floats) -> Floats:
        """The rows in the metric's space."""
        white = self.whitening.apply((rows - self.centre) * self.scale)
        lengths = squared_norms(white) + np.float32(self.floor)
        return white * lengths[:, None] ** np.float32(-self.taming) * np.float32(self.weight)
