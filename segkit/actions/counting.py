"""How many cuts are real: those that gain clearly more than the cuts that come after them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from segkit.actions.cutting import Partitions, Tile
from segkit.actions.rows import as_noise, lag_differences, spread_out
from segkit.actions.settings import Settings
from segkit.core.arrays import Floats

MOST_PIECES = 48
"""In a tile."""
_CERTAIN = 1.75  # times its price: a fall in gain to such a cut is no sign that the real ones have ended
_ROWS_A_CUT = 12  # in a short tile, chance is measured among fewer cuts, before the rows run out


@dataclass(frozen=True, eq=False)
class Evidence:
    """What the first, second, ... cut gains in some tiles, against what a cut gains by chance.

    Attributes:
        gains: For each tile, the gain of each further cut, largest first.
        variance: The mean squared error of a tile before it is cut.
        dimensions: The effective number of dimensions of the noise.
        rows: The mean number of rows in a tile.
        smoothness: The mean squared difference of rows four apart, over that of neighbours. It is 1 for white noise.
    """

    gains: Sequence[Floats]
    variance: float
    dimensions: float
    rows: float
    smoothness: float
    settings: Settings

    @classmethod
    def of(cls, tiles: Sequence[Tile], settings: Settings, smoothness: float = 1.0, coarse: bool = False) -> Evidence:
        """Measure the tiles; with `coarse`, at half the resolution, which is four times as fast."""
        rows, variance = float(np.mean([len(tile) for tile in tiles])), np.mean([tile.variance for tile in tiles])
        most, floor = MOST_PIECES, 1e-6 * variance + 1e-12
        gains = []
        for tile in tiles:
            searched = tile.halved() if coarse and len(tile) > 4 * most else tile
            found = np.sort(np.diff(Partitions(searched.gains, most + 1).totals))[::-1]
            gains.append(np.maximum(np.pad(found, (0, most - len(found))), floor))
        lag = settings.in_rows(settings.lag, rows)
        dimensions = np.mean([_dimensions(tiles[i].rows, lag) for i in spread_out(len(tiles), 4)])
        return cls(gains, float(variance), float(dimensions), rows, smoothness, settings)

    @property
    def luck(self) -> float:
        """From 1 up: how far chance gains exceed their mean, which they do more in few dimensions than in many."""
        return 1 + self.settings.luck / self.dimensions**0.5

    @cached_property
    def ranked(self) -> Floats:
        """All tiles' gains, largest first."""
        return np.sort(np.concatenate(self.gains))[::-1]

    @cached_property
    def curve(self) -> Floats:
        """The gain of each further cut in an average tile."""
        return self.ranked.reshape(-1, len(self.gains)).mean(axis=1)

    @cached_property
    def _chance_cuts(self) -> int:
        return max(2, min(self.settings.chance_cuts, int(self.rows) // _ROWS_A_CUT))

    @cached_property
    def chance(self) -> float:
        """What a cut gains once cuts far outnumber real changes."""
        return float(self.curve[self._chance_cuts - 1 : 2 * self._chance_cuts - 1].mean())

    @cached_property
    def margin(self) -> float:
        """How many times chance a cut must gain. Few dimensions and few rows each raise it."""
        settings = self.settings
        return settings.margin * self.luck * (1 + settings.short / self.rows)

    @property
    def least_price(self) -> float:
        """What any real cut must gain."""
        return self.margin * self.chance

    @cached_property
    def prices(self) -> Floats:
        """What the first, second, ... cut must gain: a margin over chance, and over the cuts that follow it."""
        count = np.arange(1, len(self.curve))
        totals = np.append(0, np.cumsum(self.curve))
        last = np.minimum(count + np.maximum(count, self._chance_cuts // 2), len(self.curve))
        following = (totals[last] - totals[count]) / (last - count)
        return self.margin * self.chance ** (1 - self.settings.local) * following**self.settings.local

    @cached_property
    def ratios(self) -> Floats:
        """Each cut's gain over its price."""
        return self.curve[:-1] / self.prices

    @cached_property
    def cuts(self) -> int:
        """The number of real cuts in an average tile."""
        gains, settings = self.curve[:-1], self.settings
        smooth = np.clip(self.smoothness / settings.smooth_from - 1, 0, 1)
        growth = 1 + np.arange(1, len(self.curve)) * (settings.growth + settings.smooth_price * smooth)
        prices = growth * self.prices
        falls = np.where(np.append(gains[1:] > _CERTAIN * prices[1:], False), 1, gains / self.curve[1:])
        worth = np.cumsum(np.log(gains / prices)) + settings.drop * np.log(falls)
        return int(np.append(settings.first, worth).argmax())

    @cached_property
    def price(self) -> float:
        """A gain that the real cuts exceed and the others do not."""
        if self.cuts == 0:
            return float(self.prices[0])
        return float(np.clip(self.prices[self.cuts - 1], self.curve[self.cuts], self.curve[self.cuts - 1]))

    def price_of(self, pieces: float) -> float:
        """A price at which a tile is best cut into that many pieces."""
        cuts = min(round(pieces) - 1, len(self.curve) - 1)
        last, following = self.curve[max(cuts - 1, 0)], self.curve[cuts]
        return float(min(np.sqrt(last * following), 10 * following))

    @property
    def clarity(self) -> float:
        """How many times its price a typical real cut gains; 0 if there is none."""
        return float(np.median(self.curve[: self.cuts]) / self.prices[self.cuts - 1]) if self.cuts else 0.0


def _dimensions(rows: Floats, lag: int) -> float:
    """The effective number of dimensions of the noise: the participation ratio of short-lag differences."""
    differences = as_noise(lag_differences(rows, lag, lag)[::2].astype(np.float64))
    products = differences @ differences.T if len(differences) < rows.shape[1] else differences.T @ differences
    return float((np.trace(products) ** 2 + 1e-30) / (np.square(products).sum() + 1e-30))
