"""What each action looks like, learned from labelled rows, and how rows are labelled with that."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from segkit.actions.chain import Chain
from segkit.actions.cutting import Tile
from segkit.actions.metric import Whitening
from segkit.actions.rows import even_means
from segkit.actions.settings import Settings
from segkit.core.arrays import Floats, Ints
from segkit.core.segmentation import Segmentation


@dataclass(frozen=True, eq=False)
class Actions:
    """Gaussian actions with one shared covariance, whose log-likelihoods are linear in a row, and their chain.

    Attributes:
        weights: Columns x actions.
        biases: One for each action.
        chain: Their transitions and durations.
    """

    weights: Floats
    biases: Floats
    chain: Chain

    @classmethod
    def fit(cls, tiles: Sequence[Tile], labels: Sequence[Ints], price: float, settings: Settings) -> Actions:
        """Learn from a label for each row.

        Args:
            tiles: The rows.
            labels: For each tile, its rows' labels, which are 0 to K - 1 with none left out.
            price: The squared error that a change of action must save.
            settings: The constants.
        """
        k = 1 + max(int(one.max()) for one in labels)
        sums, sizes = np.zeros((k, tiles[0].rows.shape[1])), np.zeros((k, 1))
        for tile, one in zip(tiles, labels, strict=True):
            members = (one == np.arange(k)[:, None]) * tile.sizes
            sums += members @ tile.rows
            sizes += members.sum(axis=1, keepdims=True)
        means = directions = (sums / sizes).astype(np.float32)
        if len(tiles) > 1:
            # Linear discriminant analysis: how one action's performances differ from each other counts for little.
            residuals = [
                even_means(tile.rows - means[one], -(-len(tile) // 4)) for tile, one in zip(tiles, labels, strict=True)
            ]
            whitening = Whitening.fit(np.concatenate(residuals), settings.within)
            directions = whitening.apply(whitening.apply(means))
            directions *= np.square(means).sum() / ((directions * means).sum() + 1e-30)
        runs = map(Segmentation.from_labels, labels)
        chain = Chain.fit([(one.ids, np.diff(one.bounds)) for one in runs], k, settings)
        nats = np.float32(settings.nats / price)
        return cls(2 * nats * directions.T, -nats * (directions * means).sum(axis=1), chain)

    def scores(self, tile: Tile) -> Floats:
        """Rows x actions: log-likelihoods."""
        return (tile.rows @ self.weights + self.biases) * tile.sizes[:, None]

    def decode(self, tile: Tile, shortest: int = 1) -> Ints:
        """The most probable label of each row, with no segment of fewer than `shortest` rows."""
        return self.chain.decode(self.scores(tile), shortest)
