"""What actions look like, learned from labelled rows by kernel ridge regression.

A labelled action may have many looks, as "everything else" does, so it is not taken to be one Gaussian.
"""

from dataclasses import dataclass

import numpy as np

from segkit.actions.chain import Chain
from segkit.actions.cutting import Tile
from segkit.actions.rows import moving_mean, spread_out, squared_norms
from segkit.actions.settings import Settings
from segkit.core.arrays import Floats, principal_axes, row_blocks

_AXES = 128
_SAMPLE = 2000


@dataclass(frozen=True, eq=False)
class Context:
    """Rows on their principal axes, each beside the mean of the rows around it.

    Attributes:
        centre: The mean row.
        axes: Columns x components.
        width: The rows in that mean.
        weight: The factor that gives those means the variance of the rows.
    """

    centre: Floats
    axes: Floats
    width: int
    weight: float

    @classmethod
    def fit(cls, many: list[Floats], width: float) -> Context:
        """From the rows of each recording."""
        rows = np.concatenate([one[spread_out(len(one), _SAMPLE // len(many) + 1)] for one in many])
        centre = rows.mean(axis=0)
        axes = (
            principal_axes(rows - centre, _AXES) if rows.shape[1] > _AXES else np.eye(rows.shape[1], dtype=np.float32)
        )
        odd = int(width) // 2 * 2 + 1
        own, around = np.hsplit(cls(centre, axes, odd, 1.0).apply(max(many, key=len)), 2)
        return cls(centre, axes, odd, float(np.sqrt(own.var() / (around.var() + 1e-12))))

    def apply(self, rows: Floats) -> Floats:
        """Rows x twice the components."""
        own = (rows - self.centre) @ self.axes
        return np.hstack([own, np.float32(self.weight) * moving_mean(own, self.width)])


def distances(points: Floats, landmarks: Floats) -> Floats:
    """Points x landmarks: squared distances."""
    return np.maximum(squared_norms(points)[:, None] + squared_norms(landmarks) - 2 * points @ landmarks.T, 0)


@dataclass(frozen=True, eq=False)
class Classifier:
    """Scores rows for each labelled action, and holds the chain that the actions follow.

    Attributes:
        context: From rows to points.
        landmarks: The points at which Gaussian kernels sit.
        bandwidth: Their squared width.
        weights: Landmarks x actions.
        biases: Each action's share of the training weight.
        trust: The power to which a row's class probabilities are raised: neighbouring rows say much the same.
        familiar: The surroundings of some labelled rows.
        novelty: The squared distance from all of those beyond which a row is unlike every known action.
        chain: The actions' transitions and durations.
    """

    context: Context
    landmarks: Floats
    bandwidth: float
    weights: Floats
    biases: Floats
    trust: float
    familiar: Floats
    novelty: float
    chain: Chain

    def kernels(self, points: Floats) -> Floats:
        """Points x landmarks."""
        return np.exp(distances(points, self.landmarks) / np.float32(-self.bandwidth))

    def scores(self, tile: Tile) -> Floats:
        """Rows x actions: log-likelihoods."""
        points = self.context.apply(tile.rows)
        blocks = row_blocks(len(points), len(self.landmarks))
        return self.scores_of(np.concatenate([self.kernels(points[block]) @ self.weights for block in blocks]))

    def scores_of(self, outputs: Floats) -> Floats:
        """The same from the regression's outputs, which estimate class probabilities less their means."""
        return self.trust * np.log(np.maximum(outputs + self.biases, 0) + 0.1)

    def unfamiliar(self, tile: Tile) -> np.ndarray:
        """For each row, whether most of the rows around it are unlike every known action."""
        around = np.hsplit(self.context.apply(tile.rows), 2)[1]
        blocks = row_blocks(len(around), len(self.familiar))
        far = np.concatenate([distances(around[block], self.familiar).min(axis=1) for block in blocks]) > self.novelty
        return moving_mean(far[:, None].astype(np.float32), self.context.width + 2)[:, 0] > 0.5


def novelty_threshold(around: Floats, labelled: np.ndarray, gap: float, settings: Settings) -> tuple[Floats, float]:
    """The `familiar` and `novelty` of a classifier.

    Args:
        around: The surroundings of all rows.
        labelled: Which rows have a label.
        gap: Rows nearer in time than this are no fair test of each other.
        settings: The constants.
    """
    known, unknown = np.flatnonzero(labelled), np.flatnonzero(~labelled)
    kept, tested = known[spread_out(len(known), settings.landmarks)], known[spread_out(len(known), _SAMPLE)]
    apart = np.where(np.abs(tested[:, None] - kept) > gap, distances(around[tested], around[kept]), np.inf).min(axis=1)
    usual = float(np.quantile(apart[np.isfinite(apart)], 0.75)) if np.isfinite(apart).any() else np.inf
    if len(unknown):  # other people and scenes are all somewhat unfamiliar
        others = distances(around[unknown[spread_out(len(unknown), _SAMPLE)]], around[kept]).min(axis=1)
        usual = max(usual, float(np.quantile(others, 0.4)))
    return around[kept], min(settings.novelty * usual + 1e-6, 1e30)
