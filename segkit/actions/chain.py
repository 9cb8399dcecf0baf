"""A semi-Markov chain of actions: which follows which, and how long each lasts. Decoding is linear in the rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from segkit.actions.settings import Settings
from segkit.core.arrays import Floats, Ints

_NEVER = -1e15  # finite, so that differences of it are numbers
_LONGEST = 256  # rows for which durations are tabulated; the log-probability of longer ones falls linearly


@dataclass(frozen=True, eq=False)
class Chain:
    """Log-probabilities, in nats, of the ways to pass through K states.

    Attributes:
        first: Of starting in each state.
        moves: [from, to]. A state cannot follow itself.
        last: Of ending in each state.
        typical: Each state's median duration, in rows.
        spread: How far the logarithm of a duration usually lies from that of the median.
    """

    first: Floats
    moves: Floats
    last: Floats
    typical: Floats
    spread: Floats

    @classmethod
    def fit(cls, paths: Sequence[tuple[Ints, Floats]], k: int, settings: Settings, sure: bool = False) -> Chain:
        """Count transitions and measure durations.

        Args:
            paths: For each recording, its segments' states and lengths.
            k: The number of states.
            settings: The constants.
            sure: Whether the paths are true ones, which then also tell how strictly the order is kept.
        """
        counts = np.zeros((k + 1, k + 1))  # state k stands for a recording's start and its end
        for states, _ in paths:
            np.add.at(counts, (np.append(k, states), np.append(states, k)), 1)
        counts += (_likeliest_unseen(counts, settings.unseen) if sure else settings.unseen) / k
        np.fill_diagonal(counts, 0)
        with np.errstate(divide="ignore"):
            moves = np.log(counts / counts.sum(axis=1, keepdims=True))

        states, lengths = (np.concatenate(part) for part in zip(*paths, strict=True))
        logs = np.log(np.maximum(lengths, 1))
        medians = np.array([np.median(logs[states == state]) if state in states else logs.mean() for state in range(k)])
        deviations = np.bincount(states, np.abs(logs - medians[states]), k)
        spread = (deviations + settings.duration_spread) / np.maximum(np.bincount(states, minlength=k), 1)
        spread = np.maximum(spread, settings.duration_floor)
        return cls(moves[k, :k], moves[:k, :k] - settings.change, moves[:k, k], np.exp(medians), spread)

    @classmethod
    def plain(cls, k: int, change: float) -> Chain:
        """The chain that has no preference but for few changes, each of which costs `change`."""
        moves = np.where(np.eye(k, dtype=bool), -np.inf, -change)
        return cls(np.zeros(k), moves, np.zeros(k), np.ones(k), np.full(k, np.inf))

    def durations(self, rows: int, shortest: int) -> tuple[Floats, Floats]:
        """The log-probability of lasting 1, 2, ... rows, up to a constant, and what each row beyond those adds."""
        longest = min(rows, max(shortest, min(_LONGEST, int(4 * self.typical.max()))))
        lengths = np.arange(1, longest + 1)[:, None]
        table = -np.abs(np.log(lengths / self.typical)) / self.spread
        table[: min(shortest, longest) - 1] = -np.inf
        return table, -1 / (self.spread * np.maximum(4 * longest, self.typical))

    def decode(self, scores: Floats, shortest: int = 1) -> Ints:
        """The state of each row on the `best_path`."""
        if len(self.first) == 1:
            return np.zeros(len(scores), np.int64)
        edges, states = self.best_path(scores, shortest)
        return np.repeat(states, np.diff(edges))

    def best_path(self, scores: Floats, shortest: int = 1) -> tuple[Ints, Ints]:
        """The most probable segments (Viterbi's algorithm).

        Args:
            scores: Rows x states: log-likelihoods.
            shortest: The fewest rows in a segment.

        Returns:
            The edges of the segments, and their states.
        """
        table, tail = self.durations(len(scores), shortest)
        totals, starts, ends = self._sweep(scores, shortest, np.maximum, _highest)
        edges, states = [len(scores)], [int((ends[-1] + self.last).argmax())]
        while True:
            end, state = edges[-1], states[-1]
            lengths = np.arange(min(end, len(table)), 0, -1)
            options = starts[end - lengths, state] + table[lengths - 1, state]
            if options.max() + totals[end, state] >= ends[end, state]:
                edges.append(end - int(lengths[options.argmax()]))
            else:  # the segment is longer than the table
                earlier = starts[: end - len(table), state]
                edges.append(int((earlier - tail[state] * np.arange(len(earlier))).argmax()))
            if edges[-1] == 0:
                return np.array(edges[::-1]), np.array(states[::-1])
            states.append(int((ends[edges[-1]] + self.moves[:, state]).argmax()))

    def posteriors(self, scores: Floats) -> Floats:
        """Rows x states: the probability of each state, given all `scores` (the forward-backward algorithm)."""
        backwards = replace(self, first=self.last, moves=self.moves.T, last=self.first)
        totals, starts, ends = self._sweep(scores, 1, np.logaddexp, _log_sum)
        back_totals, back_starts, back_ends = (
            one[::-1] for one in backwards._sweep(scores[::-1], 1, np.logaddexp, _log_sum)
        )
        evidence = _log_sum(ends[-1] + self.last)
        starting = np.exp((starts + totals + back_ends)[:-1] - evidence)
        ending = np.exp((ends + back_starts + back_totals)[:-1] - evidence)
        return np.cumsum(starting - ending, axis=0).clip(0, 1)

    def _sweep(
        self, scores: Floats, shortest: int, either: np.ufunc, any_of: Callable[[Floats], Floats]
    ) -> tuple[Floats, Floats, Floats]:
        """The forward recursion, in which `either` joins two alternatives and `any_of` those along the first axis.

        Returns:
            Three arrays of edges x states: the sum of the scores before each edge; the score of all that comes before
            a segment that starts there, less that sum; and the score of all up to a segment that ends there.
        """
        table, tail = self.durations(len(scores), shortest)
        longest, table = len(table), table[::-1].copy()
        totals = np.zeros((len(scores) + 1, len(tail)))
        np.cumsum(scores, axis=0, dtype=np.float64, out=totals[1:])
        starts = np.full((longest + len(totals), len(tail)), _NEVER)  # from `longest` rows before the first
        starts[longest] = self.first
        ends, overlong = np.full_like(totals, _NEVER), np.full(len(tail), _NEVER)
        for t in range(1, len(totals)):
            options = starts[t : t + longest] + table
            options[0] = overlong = either(overlong + tail, options[0])
            np.add(any_of(options), totals[t], out=ends[t])
            np.subtract(any_of(ends[t][:, None] + self.moves), totals[t], out=starts[longest + t])
        return totals, starts[longest:], ends


def _likeliest_unseen(counts: Floats, usual: float) -> float:
    """The pseudo-count under which each transition is best predicted from the others, with a weak prior on it."""
    candidates = usual * np.geomspace(1e-3, 1e3, 25)[:, None]
    seen, totals = counts[counts > 0], np.broadcast_to(counts.sum(axis=1, keepdims=True), counts.shape)[counts > 0]
    likelihoods = np.log((seen - 1 + candidates / len(counts)) / (totals - 1 + candidates)) @ seen
    return float(candidates[(likelihoods - np.square(np.log(candidates[:, 0] / usual)) / 32).argmax(), 0])


def _highest(options: Floats) -> Floats:
    return options.max(axis=0)


def _log_sum(options: Floats) -> Floats:
    highest = options.max(axis=0)
    return highest + np.log(np.exp(np.maximum(options - highest, -60), dtype=np.float32).sum(axis=0))
