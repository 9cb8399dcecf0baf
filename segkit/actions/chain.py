"""A semi-Markov chain of actions: which follows which, and how long each lasts. Decoding is linear in the rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from segkit.actions.settings import Settings
from segkit.core.arrays import Floats, Ints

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
    def fit(cls, paths: Sequence[tuple[Ints, Floats]], k: int, settings: Settings) -> "Chain":
        """Count transitions and measure durations in `paths`, each of which is its segments' states and lengths."""
        counts = np.zeros((k + 1, k + 1))  # state k stands for a recording's start and its end
        for states, _ in paths:
            np.add.at(counts, (np.append(k, states), np.append(states, k)), 1)
        counts += settings.unseen / k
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

    def durations(self, rows: int, shortest: int) -> tuple[Floats, Floats]:
        """The log-probability of lasting 1, 2, ... rows, up to a constant, and what each row beyond those adds."""
        longest = min(rows, max(shortest, min(_LONGEST, int(4 * self.typical.max()))))
        lengths = np.arange(1, longest + 1)[:, None]
        table = -np.abs(np.log(lengths / self.typical)) / self.spread
        table[: min(shortest, longest) - 1] = -np.inf
        return table, -1 / (self.spread * np.maximum(4 * longest, self.typical))

    def best_path(self, scores: Floats, shortest: int = 1, bonus: Floats | None = None) -> tuple[Ints, Ints]:
        """The most probable segments (Viterbi's algorithm).

        Args:
            scores: Rows x states: log-likelihoods.
            shortest: The fewest rows in a segment.
            bonus: For each edge between rows, a log-probability of a change there.

        Returns:
            The edges of the segments, and their states.
        """
        rows = len(scores)
        table, tail = self.durations(rows, shortest)
        longest, table = len(table), table[::-1].copy()
        totals = np.zeros((rows + 1, len(tail)))
        np.cumsum(scores, axis=0, dtype=np.float64, out=totals[1:])
        # starts[longest + t] is the best score of entering each state at row t, less that state's `totals` so far.
        starts = np.full((longest + rows + 1, len(tail)), -np.inf)
        starts[longest] = self.first
        ends, overlong = np.empty_like(totals), np.full(len(tail), -np.inf)
        for t in range(1, rows + 1):
            options = starts[t : t + longest] + table
            overlong = np.maximum(overlong + tail, options[0])
            options[0] = overlong
            np.add(options.max(axis=0), totals[t], out=ends[t])
            entering = (ends[t][:, None] + self.moves).max(axis=0)
            np.subtract(entering if bonus is None else entering + bonus[t], totals[t], out=starts[longest + t])

        edges, states = [rows], [int((ends[rows] + self.last).argmax())]
        while True:
            end, state = edges[-1], states[-1]
            options = starts[end : end + longest, state] + table[:, state]
            if options.max() + totals[end, state] >= ends[end, state]:
                edges.append(end - longest + int(options.argmax()))
            else:
                earlier = starts[longest:end, state]
                edges.append(int((earlier - tail[state] * np.arange(len(earlier))).argmax()))
            if edges[-1] == 0:
                return np.array(edges[::-1]), np.array(states[::-1])
            states.append(int((ends[edges[-1]] + self.moves[:, state]).argmax()))
