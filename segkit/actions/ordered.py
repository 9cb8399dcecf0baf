"""Finding steps that come in a known order, once or over and over, when no times are given."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from segkit.actions.actions import Actions
from segkit.actions.chain import Chain
from segkit.actions.counting import MOST_PIECES
from segkit.actions.cutting import Tile
from segkit.actions.discovery import Discovery
from segkit.actions.grouping import Cutter, Pieces
from segkit.actions.rows import spread_out, squared_norms
from segkit.actions.settings import Settings
from segkit.core.arrays import Floats, Ints
from segkit.core.errors import InputError
from segkit.core.viterbi import viterbi

_EXAMPLES = 5
_SKIP = 6  # changes of step


def skips(k: int) -> Floats:
    """[from, to]: the steps that are left out between two, where the first follows the last."""
    steps = np.arange(k)
    return ((steps - steps[:, None] - 1) % k).astype(np.float64)


def in_order(chain: Chain, settings: Settings) -> Chain:
    """The chain, with its states as steps that follow each other, of which each may be left out at a price."""
    k = len(chain.first)
    moves = -settings.change - settings.skipped * skips(k)
    np.fill_diagonal(moves, -np.inf)
    steps = settings.skipped * np.arange(k)
    return replace(chain, first=-steps, moves=moves, last=-steps[::-1])


def ordered_actions(search: Discovery, k: int) -> Actions:
    """The `k` steps in the tiles of a search, numbered in the order in which they come.

    Any `k` consecutive pieces may be one round of the steps. Each of some such guesses labels all pieces and is
    improved in turn, and the one that explains them best is kept.
    """
    tiles, evidence, settings = search.tiles, search.evidence, search.evidence.settings
    starts_anywhere = len(tiles) > 1 and not search.whole
    if not starts_anywhere and evidence.clarity > settings.clean and search.k < k:
        raise InputError(
            f"only {search.k} actions can be told apart, so it is not known which of the {k} steps are missing. "
            "Add a recording that has them all, or label a moment of each step"
        )
    count = min(MOST_PIECES, max((6 if starts_anywhere else 3) * k, evidence.cuts + 1))
    cutter = Cutter(tiles, evidence, search.shortest, count)
    pieces = cutter.into([count] * len(tiles))
    unit = max(evidence.price, settings.return_price * float(evidence.curve[: k - 1].sum()) / k)
    tried = (_improved(pieces, means, unit, starts_anywhere) for means in _guesses(cutter, k, starts_anywhere))
    worth, labels = max(tried, key=lambda guess: guess[0], default=(-np.inf, np.empty(0, np.int64)))
    if worth == -np.inf:
        raise InputError(f"the recordings have no room for {k} steps")
    price = max(evidence.price_of(count), evidence.price)
    actions = Actions.fit(tiles, pieces.by_row(labels), price, settings)
    return replace(actions, chain=in_order(actions.chain, settings))


def from_the_start(actions: Actions, recordings: Sequence[Tile]) -> Actions:
    """The same cycle of steps, numbered from the one with which most recordings start."""
    opening = max(1, round(actions.chain.typical.min() / 2))
    first = np.bincount([actions.scores(tile)[:opening].sum(axis=0).argmax() for tile in recordings]).argmax()
    order = np.roll(np.arange(len(actions.biases)), -first)
    chain = replace(actions.chain, typical=actions.chain.typical[order], spread=actions.chain.spread[order])
    return Actions(actions.weights[:, order], actions.biases[order], chain)


def _guesses(cutter: Cutter, k: int, starts_anywhere: bool) -> Iterator[Floats]:
    """The means of `k` consecutive pieces, from some tiles that are cut more or less finely."""
    partial = int(starts_anywhere)  # such a tile starts and ends in the middle of a step
    counts = np.geomspace(k + partial, max(cutter.most, k + partial), 6).round().astype(int).tolist()
    for count in sorted({*counts, max(k + partial, cutter.evidence.cuts + 1)}):
        pieces = cutter.into([count] * len(cutter.tiles))
        means = pieces.sums / pieces.sizes[:, None]
        for tile in spread_out(len(cutter.tiles), _EXAMPLES):
            own = means[pieces.owners == tile]
            yield from [own[partial * (len(own) - k) // 2 :][:k]] if len(own) >= k else []


def _improved(pieces: Pieces, means: Floats, unit: float, starts_anywhere: bool) -> tuple[float, Ints]:
    """Label the pieces with the steps and learn the steps again, in turn. Gives the worth and the labels."""
    k, owners = len(means), pieces.owners
    moves = -unit * (1 + _SKIP * skips(k))
    np.fill_diagonal(moves, 0)
    is_first = np.append(True, np.diff(owners) != 0)
    for _ in range(5):
        scores = 2 * pieces.sums @ means.T - pieces.sizes[:, None] * squared_norms(means)
        scores[is_first] -= 0 if starts_anywhere else 2 * unit * np.arange(k)
        labels = np.concatenate([viterbi(scores[owners == tile], moves) for tile in range(len(pieces.cuts))])
        members = labels == np.arange(k)[:, None]
        if not members.any(axis=1).all():
            return -np.inf, labels
        means = members @ pieces.sums / (members @ pieces.sizes)[:, None]
    paid = moves[labels[:-1], labels[1:]][~is_first[1:]].sum()
    return float(scores[np.arange(len(labels)), labels].sum() + paid), labels
