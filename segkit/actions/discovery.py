"""Finding the actions in described recordings, without labels."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from segkit.actions.actions import Actions
from segkit.actions.counting import MOST_PIECES, Evidence
from segkit.actions.cutting import Tile
from segkit.actions.grouping import Cutter, Pieces, k_actions, natural_actions
from segkit.actions.sharing import Matching, needs_centring
from segkit.core.arrays import Ints, renumber


@dataclass(frozen=True, eq=False)
class Discovery:
    """The search for actions in some tiles.

    Attributes:
        tiles: Spans of the recordings.
        evidence: For cuts in them.
        alike: Whether each tile shows much the same actions, performed anew: it is a recording or a cycle.
        whole: Whether each is a whole recording, so that they may share an order.
        shortest: The fewest rows in a segment.
        blur: The rows over which the description spreads a sudden change.
        most: The most actions.
        expected: The segments in a tile, if the user knows their typical duration.
    """

    tiles: Sequence[Tile]
    evidence: Evidence
    alike: bool
    whole: bool
    shortest: int
    blur: float
    most: int
    expected: float | None = None

    @cached_property
    def _count(self) -> int:
        """The pieces in an average tile: those that the evidence shows, or nearly as many as are expected."""
        found = self.evidence.cuts + 1
        return max(1, round(np.clip(found, 0.8 * self.expected, 1.25 * self.expected))) if self.expected else found

    @cached_property
    def _natural(self) -> tuple[Pieces, Ints]:
        cutter = Cutter(self.tiles, self.evidence, self.shortest, self._count if len(self.tiles) == 1 else MOST_PIECES)
        return natural_actions(cutter, self.blur, self.most, self._count if self.expected else None)

    @cached_property
    def all_actions_match(self) -> bool:
        """Whether joining alike pieces is enough to find each action in the other tiles, as with clean signals."""
        if not self.alike:
            return True
        is_clean = self.evidence.clarity > self.evidence.settings.clean
        return is_clean and self._natural[1].max() + 1 <= min(0.75 * sum(self._each), 2 * np.percentile(self._each, 75))

    @cached_property
    def _each(self) -> list[int]:
        alone = (replace(self.evidence, gains=[gains]) for gains in self.evidence.gains)
        searches = (replace(self, tiles=[tile], evidence=one) for tile, one in zip(self.tiles, alone, strict=True))
        return [int(search._natural[1].max()) + 1 for search in searches]

    @cached_property
    def k(self) -> int:
        """The number of actions that can be told apart.

        Where people or scenes differ more than actions do, it follows from the number that each recording has alone.
        """
        if self.all_actions_match:
            return int(self._natural[1].max()) + 1
        return round(self.evidence.settings.union * np.percentile(self._each, 75))

    def needs_centring(self, k: int | None) -> bool:
        """Whether the tiles are recordings in which `k` actions are better found without each one's mean."""
        is_unsettled = self.whole and (k is not None or not self.all_actions_match)
        return is_unsettled and needs_centring(self.tiles, self.evidence.settings)

    def actions(self, k: int | None, finer: bool = False) -> Actions:
        """That many actions, or as many as can be told apart. With `finer`, no real cut is left out."""
        settings = self.evidence.settings
        if k is None and self.all_actions_match:
            pieces, labels = self._natural
        elif self.alike and (k or self.k) > 1:
            pieces, labels = self._matched(k or self.k)
        else:
            pieces, labels = self._grouped(k or self.k, finer)
        price = self.evidence.price_of(len(pieces) / len(self.tiles))
        row_labels = pieces.by_row(renumber(labels))
        actions = Actions.fit(self.tiles, row_labels, price, settings)
        for _ in range(3):  # an action that was asked for must be worth its changes, however weak it is
            if not (k and self._loses_some(actions)):
                break
            price /= 3
            actions = Actions.fit(self.tiles, row_labels, price, settings)
        return actions

    def _loses_some(self, actions: Actions) -> bool:
        unseen = set(range(len(actions.biases)))
        for tile in self.tiles:
            unseen -= set(actions.decode(tile, self.shortest).tolist())
            if not unseen:
                break
        return bool(unseen)

    def _grouped(self, k: int, finer: bool) -> tuple[Pieces, Ints]:
        most = min(MOST_PIECES, max(3 * k + 2, self._count))
        fewest = self._count if finer or self.expected or len(self.tiles) > 1 else 1
        return k_actions(Cutter(self.tiles, self.evidence, self.shortest, most), k, fewest)

    def _matched(self, k: int) -> tuple[Pieces, Ints]:
        settings = self.evidence.settings
        count = min(MOST_PIECES, max(round(settings.pieces * k), self._count))
        pieces = Cutter(self.tiles, self.evidence, self.shortest, count).into([count] * len(self.tiles))
        matching = Matching.of(pieces, k, settings)
        return pieces, matching.labels(k) if self.whole else matching.in_any_order(k, timed=False)
