"""Labels that the user gave, as the model needs them. They are one integer a frame or row, with -1 for unknown."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from segkit.actions.rows import cut_gains
from segkit.core.arrays import Floats, Ints

_FORBIDDEN = -1e3  # nats, more than any other evidence
_MOMENT_ROWS = 2
_UNSEEN_ENDS = 5


def typical_duration(known: Sequence[Ints]) -> float:
    """The mean frames in a segment: the labelled stretches over the changes of label in them."""
    frames = segments = 0.0
    for labels in known:
        places = np.flatnonzero(labels >= 0)
        if len(places):
            # A long gap between two labelled stretches holds segments that nobody counted.
            gaps = np.diff(places)
            is_dense = len(places) > 10 * (1 + np.count_nonzero(gaps > 1))
            frames += len(places) if is_dense else gaps.sum() + np.median(gaps) if len(gaps) else len(labels)
            segments += 1 + np.count_nonzero((np.diff(labels[places]) != 0) | (is_dense & (gaps > 1)))
    # Recordings of one action each say nothing about how long it lasts elsewhere; too short a guess does less harm.
    is_one_each = segments == sum(labels.max() >= 0 for labels in known)
    return max(frames / segments / (_UNSEEN_ENDS if is_one_each else 1), 2.0)


def by_row(known: Ints, edges: Ints) -> Ints:
    """For each row, the label of its known frame that is nearest to its middle."""
    places = np.flatnonzero(known >= 0)
    if not len(places):
        return np.full(len(edges) - 1, -1)
    nearest = _nearest(places, (edges[:-1] + edges[1:] - 1) / 2)
    return np.where((edges[:-1] <= nearest) & (nearest < edges[1:]), known[nearest], -1)


def spread(known: Ints, rows: Floats, duration: float, sharpness: float) -> tuple[Ints, Floats]:
    """Labels with single moments spread to the rows around them, and how sure each row's label is, from 0 to 1.

    Between two moments the label changes where the rows do. Elsewhere a moment speaks for a fifth of a segment.

    Args:
        known: A label for each row.
        rows: Their description.
        duration: The rows in a typical segment.
        sharpness: The log-odds of the best cut between two moments against one that gains nothing.
    """
    places = np.flatnonzero(known >= 0)
    if not len(places):
        return known, np.zeros(len(known))
    nearest = _nearest(places, np.arange(len(known)))
    runs = np.cumsum(np.append(True, np.diff(known) != 0))
    is_moment, away = np.bincount(runs)[runs] <= _MOMENT_ROWS, np.abs(np.arange(len(known)) - nearest)
    reached = away <= 2 * duration * is_moment[nearest]
    labels = np.where(reached, known[nearest], -1)
    weights = reached * np.exp(-0.5 * np.minimum(np.square(5 * away / duration), 100))
    for first, last in pairwise(places[is_moment[places]]):
        if 1 < last - first <= 4 * duration and known[first] != known[last] and known[first + 1 : last].max() < 0:
            gains = cut_gains(rows[None, first : last + 1])[0]
            odds = np.exp(sharpness * gains / (gains.max() + 1e-30))
            changed = np.cumsum(odds)[:-1] / odds.sum()
            labels[first + 1 : last] = np.where(changed > 0.5, known[last], known[first])
            weights[first + 1 : last] = np.square(2 * changed - 1)
    return labels, weights


def constraints(known: Ints, k: int) -> Floats:
    """Rows x labels: what is added to the scores, so that a known row can have no other label."""
    return _FORBIDDEN * ((known[:, None] >= 0) & (known[:, None] != np.arange(k)))


def kept_exactly(labels: Ints, bounds: Ints, known: Ints, reach: int) -> Ints:
    """A label for each frame, from segments with those labels and bounds, with every known frame as it was given.

    A boundary that is up to `reach` frames on the wrong side of a known frame moves past it, and leaves no sliver.
    """
    frames = np.repeat(labels, np.diff(bounds))
    for before, after, bound in zip(labels[:-1], labels[1:], bounds[1:-1], strict=True):
        first = max(0, bound - reach)
        late, early = (
            np.flatnonzero(known[bound : bound + reach] == before),
            np.flatnonzero(known[first:bound] == after),
        )
        if len(late):
            frames[bound : bound + late[-1]] = before
        elif len(early):
            frames[first + early[0] : bound] = after
    return np.where(known >= 0, known, frames)


def _nearest(places: Ints, positions: np.ndarray) -> Ints:
    """The one of the sorted `places` that is nearest to each position."""
    return places[np.searchsorted((places[:-1] + places[1:]) / 2, positions)]
