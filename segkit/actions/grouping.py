"""Cutting tiles into pieces, and giving one label to pieces that cannot be told apart."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from segkit.actions.counting import Evidence
from segkit.actions.cutting import Partitions, Tile
from segkit.actions.rows import squared_norms
from segkit.actions.settings import Settings
from segkit.core.arrays import Floats, Ints, renumber, squared_distances

_FEW_DIMENSIONS = 3
_NEGLIGIBLE = 0.15  # of the weakest real cut: in a clean signal a smaller difference makes no other action


@dataclass(frozen=True, eq=False)
class Pieces:
    """The segments of some tiles, in order.

    Attributes:
        cuts: For each tile, the edges of its pieces.
        sums: Each piece's weighted sum of rows.
        sizes: Each piece's length.
        halving: What cutting each piece in half gains: how far it differs from itself.
    """

    cuts: list[Ints]
    sums: Floats
    sizes: Floats
    halving: Floats

    @classmethod
    def of(cls, tiles: Sequence[Tile], cuts: list[Ints]) -> Pieces:
        """The pieces of the tiles between those edges."""
        pairs = list(zip(tiles, cuts, strict=True))
        return cls(
            cuts,
            np.concatenate([np.diff(tile.sums[edges], axis=0) for tile, edges in pairs]),
            np.concatenate([np.diff(tile.times[edges]) for tile, edges in pairs]),
            np.concatenate([tile.split_gains(e[:-1], (e[:-1] + e[1:]) // 2, e[1:]) for tile, e in pairs]),
        )

    def __len__(self) -> int:
        return len(self.sizes)

    @property
    def owners(self) -> Ints:
        """The tile of each piece."""
        return np.repeat(np.arange(len(self.cuts)), [len(edges) - 1 for edges in self.cuts])

    def by_row(self, labels: Ints) -> list[Ints]:
        """A label for each piece, as a label for each row of each tile."""
        owners = self.owners
        return [np.repeat(labels[owners == i], np.diff(edges)) for i, edges in enumerate(self.cuts)]


class Cutter:
    """Cuts tiles into any number of pieces, under weak priors for even lengths and sharp boundaries.

    Args:
        tiles: The rows to cut.
        evidence: Of those tiles.
        shortest: The fewest rows in a piece.
        most: The most pieces in a tile.
    """

    def __init__(self, tiles: Sequence[Tile], evidence: Evidence, shortest: int, most: int) -> None:
        self.tiles, self.evidence, self.most, settings = tiles, evidence, most, evidence.settings
        # The priors are measured in the gain of a typical segment, or less the cleaner the signal is.
        unit = min(float(evidence.curve[:7].sum()) / 8, settings.prior_cap * evidence.chance)
        unit /= max(1, evidence.clarity / (2 * settings.clean))
        self._partitions = [Partitions(_with_priors(tile, unit, shortest, settings), most) for tile in tiles]

    def at_real_cuts(self) -> Pieces:
        """The pieces between the cuts that are worth their price."""
        if len(self.tiles) == 1:
            return self.into([self.evidence.cuts + 1])
        return self.into([1 + int(np.count_nonzero(gains >= self.evidence.price)) for gains in self.evidence.gains])

    def into_total(self, total: int) -> Pieces:
        """That many pieces in all, with the cuts in the tiles where they gain most."""
        gains = np.array(self.evidence.gains)
        best = np.argsort(-gains, axis=None, kind="stable")[: max(0, total - len(gains))]
        return self.into(1 + np.bincount(best // gains.shape[1], minlength=len(gains)))

    def into(self, counts: Iterable[int]) -> Pieces:
        """Each tile in that many pieces, or as many as fit."""
        cuts = [one.cuts(min(count, len(one.totals))) for one, count in zip(self._partitions, counts, strict=True)]
        return Pieces.of(self.tiles, cuts)


def _with_priors(tile: Tile, unit: float, shortest: int, settings: Settings) -> Floats:
    contrast = tile.contrast(settings.in_rows(2 * settings.lag, len(tile)))
    sharpness = settings.sharpness * np.log(contrast / (contrast.mean() + 1e-30) + 0.1)
    lengths = (tile.times - tile.times[:, None]).astype(np.float32)
    evenness = np.float32(settings.evenness) * np.log(np.maximum(lengths, np.float32(0.1)))
    scores = tile.gains + np.float32(unit) * (evenness + sharpness.astype(np.float32))
    if shortest > 1:
        scores[np.tri(len(scores), k=min(shortest, len(tile)) - 1, dtype=bool)] = -np.inf
    return scores


def merge(
    pieces: Pieces, tolerance: float, floor: float, fewest: int = 1, most: int | None = None
) -> tuple[Ints, float]:
    """Join the two most alike groups of pieces, over and over.

    Two groups are alike if sharing a mean adds less squared error (Ward's criterion) than `tolerance` times what
    halving their pieces gains: they differ no more than a piece differs from itself.

    Args:
        pieces: What to group.
        tolerance: See above.
        floor: What halving a piece is taken to gain at least.
        fewest: Joining stops at this many groups.
        most: Groups that are not alike are joined too, while there are more than this many.

    Returns:
        A label for each piece, and by how much the joins of groups that were not alike exceeded the tolerance.
    """
    count, tiles = len(pieces), len(pieces.cuts)
    labels, excess = np.arange(count), 0.0
    if count <= fewest:
        return labels, excess
    sizes, members, alive = pieces.sizes.copy(), np.ones(count), np.ones(count, bool)
    distances = squared_distances(pieces.sums / sizes[:, None])
    halving = np.maximum(pieces.halving, floor)
    usual = np.median(halving)
    # A group's noise lies between its own and the usual one, as one halving says little. It is split over the pair.
    noise, rarity = (tolerance**2 * halving * usual) ** 0.25, 1 / sizes
    ratios = distances / (rarity + rarity[:, None]) / (noise * noise[:, None])
    np.fill_diagonal(ratios, np.inf)
    for left in range(count, fewest, -1):
        kept, gone = divmod(int(ratios.argmin()), count)
        if ratios[kept, gone] > 1:
            if most is None or left <= most:
                break
            excess += (ratios[kept, gone] - 1) * noise[kept] * noise[gone]
        share = sizes[gone] / (sizes[kept] + sizes[gone])
        joined = (1 - share) * distances[kept] + share * distances[gone] - share * (1 - share) * distances[kept, gone]
        distances[kept] = distances[:, kept] = joined
        halving[kept] += share * (halving[gone] - halving[kept])
        sizes[kept] += sizes[gone]
        members[kept] += members[gone]
        labels[labels == gone], alive[gone] = kept, False
        # Seeing an action again is only half as much evidence, and seeing it in another tile is none: otherwise a
        # longer recording of the same things would have more actions.
        rarity[kept] = (members[kept] * min(members[kept], tiles)) ** 0.5 / sizes[kept]
        noise[kept] = (tolerance**2 * halving[kept] * usual) ** 0.25
        fresh = np.where(alive, joined / (rarity + rarity[kept]) / (noise * noise[kept]), np.inf)
        fresh[kept] = np.inf
        ratios[kept] = ratios[:, kept] = fresh
        ratios[gone] = ratios[:, gone] = np.inf
    return renumber(labels), float(excess)


def natural_actions(cutter: Cutter, blur: float, most: int, count: int | None = None) -> tuple[Pieces, Ints]:
    """The pieces between the real cuts, and a label for each: as many labels as can be told apart.

    Args:
        cutter: Of the tiles.
        blur: A piece of fewer rows is only the change between its neighbours.
        most: The most labels.
        count: The pieces in an average tile, if that is not to be taken from the evidence.
    """
    evidence, tiles = cutter.evidence, len(cutter.tiles)
    pieces = cutter.into_total(tiles * count) if count else cutter.at_real_cuts()
    pieces = Pieces.of(cutter.tiles, [_without_slivers(edges, blur) for edges in pieces.cuts])
    # The more pieces there are, the further the oddest one lies from the others by chance.
    tolerance = (1 + evidence.settings.same / evidence.dimensions**0.5) * (1 + np.log(tiles) / 2)
    negligible = _NEGLIGIBLE * evidence.curve[max(0, evidence.cuts - 1)] / tolerance
    return pieces, merge(pieces, tolerance, max(_least_halving(evidence), negligible), most=most)[0]


def k_actions(cutter: Cutter, k: int, fewest: int) -> tuple[Pieces, Ints]:
    """Pieces with `k` labels. There are more pieces than labels only where an action clearly returns.

    Args:
        cutter: Of the tiles.
        k: The number of actions.
        fewest: The fewest pieces in an average tile.
    """
    evidence, tiles, settings = cutter.evidence, len(cutter.tiles), cutter.evidence.settings
    least, most = max(k + tiles - 1, fewest * tiles), cutter.most * tiles
    totals = np.geomspace(least, max(least, most), 7 if tiles == 1 else 3).round().astype(int).tolist()
    if tiles == 1:
        totals += [least + 1, least + 2, max(least, evidence.cuts + 1)]
    typical = float(evidence.curve[: max(1, k - 1)].sum()) / k
    change = max(min(settings.return_price * typical, 1.5 * evidence.price), 2 * _least_halving(evidence))
    tolerance = settings.same_given * (1 + _FEW_DIMENSIONS / evidence.dimensions)

    def judged(total: int) -> tuple[float, Pieces, Ints]:
        pieces = cutter.into_total(total)
        labels, excess = merge(pieces, tolerance, _least_halving(evidence), k, k)
        starts = np.flatnonzero(np.append(True, (np.diff(labels) != 0) | (np.diff(pieces.owners) != 0)))
        gain = (squared_norms(np.add.reduceat(pieces.sums, starts)) / np.add.reduceat(pieces.sizes, starts)).sum()
        return gain - settings.mismatch * excess - change * len(starts), pieces, labels

    return max(map(judged, sorted(set(totals))), key=lambda candidate: candidate[0])[1:]


def _without_slivers(edges: Ints, shortest: float) -> Ints:
    """The edges, with each run of those that are closer than `shortest` joined at its middle, or at the tile's end."""
    runs = np.split(edges, 1 + np.flatnonzero(np.diff(edges) >= shortest))
    inner = [(run[0] + run[-1]) // 2 for run in runs[1:-1]]
    return np.array([edges[0], *inner, edges[-1]])


def _least_halving(evidence: Evidence) -> float:
    """In few dimensions a halving often gains next to nothing by luck, and chance is the better guide."""
    return 2 * evidence.chance * _FEW_DIMENSIONS / (_FEW_DIMENSIONS + evidence.dimensions)
