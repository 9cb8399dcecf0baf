"""Matching two recordings frame by frame."""

import os
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from pkgutil import resolve_name

import numpy as np

from segkit.align.chance import BY_CHANCE, match_of
from segkit.align.holding import with_held_ends
from segkit.align.models import Model
from segkit.align.paths import Ends, Search
from segkit.align.rows import Rows, common_rows
from segkit.align.warping.hard import Alignment
from segkit.core.arrays import Floats, Ints
from segkit.core.errors import UsageError
from segkit.core.recording import Recording

_LEARNED_STRICTNESS = 4.0  # a model's directions make other movements look like its action too, far above chance


@dataclass(frozen=True)
class Matching:
    """How recordings are matched.

    Attributes:
        model: From `align.fit` or `align.load`. Default: match the features themselves.
        band: The frames by which the path may leave the diagonal.
        subsequence: Whether to find the shorter recording within the longer.
        partial: Whether the recordings share only a part.
        min_match: The match below which a recording does not belong. Default: 0.5, which chance seldom reaches.
    """

    model: Model | None = None
    band: int | None = None
    subsequence: bool = False
    partial: bool = False
    min_match: float | None = None

    def __post_init__(self) -> None:
        if (self.band is not None) + self.subsequence + self.partial > 1:
            raise UsageError("pass only one of band, subsequence and partial: each says where the path may run")
        if self.band is not None and self.band < 0:
            raise UsageError(f"band must be a whole number of frames from 0, not {self.band!r}")
        if self.min_match is not None and not 0 <= self.min_match <= 1:
            raise UsageError(f"the least match must be from 0 to 1, not {self.min_match}")

    @property
    def threshold(self) -> float:
        """`min_match`, or its default. That is 0 for a model whose own recordings match no better than by chance."""
        if self.min_match is not None:
            return self.min_match
        return 0.0 if self.model and not self.model.tells_apart else BY_CHANCE

    def pair(self, first: Recording, second: Recording) -> Pairing:
        ours, theirs = common_rows([first, second], self.model)
        return self.pair_rows(ours, theirs)

    def pair_rows(self, first: Rows, second: Rows, kept: Ints | None = None) -> Pairing:
        """The same for recordings at one rate. Only the second's rows in `kept` are matched, by default all."""
        x, y = first.aligned, second.aligned if kept is None else second.aligned[kept]
        ends: Ends = "within" if self.subsequence else "partial" if self.partial else "whole"
        band = None if self.band is None else int(self.band * len(second.features) / second.edges[-1])
        search = Search(ends, band, first.rate, is_embedded=self.model is not None)
        if self.subsequence and len(x) > len(y):
            found, y, x = search.run(y, x)
            found = replace(found, path=found.path[:, ::-1])
        else:
            found, x, y = search.run(x, y)
        kept = np.arange(len(y)) if kept is None else kept
        return Pairing(first, second, found, (x, y), kept, self)


@dataclass(frozen=True, eq=False)
class Pairing:
    """Two recordings, matched. Read it by `match`, `belongs`, `mapping`, `path` and `cost`.

    Attributes:
        first: The first recording's rows.
        second: The second's.
        rows: The alignment between the two `spaces`.
        spaces: The rows as they were compared, in which squared distance is the cost.
        kept: The second's rows that its space holds.
        matching: How they were matched.
    """

    first: Rows
    second: Rows
    rows: Alignment
    spaces: tuple[Floats, Floats]
    kept: Ints
    matching: Matching

    def __repr__(self) -> str:
        return f"Pairing({self.first.recording.name!r}, {self.second.recording.name!r}, match={self.match})"

    @property
    def cost(self) -> float:
        """The summed squared distance along the path. Its units differ from pair to pair."""
        return self.rows.cost

    @cached_property
    def covering(self) -> Ints:
        """The path between rows, with the whole of any pose that is held at the ends of a subsequence."""
        (x, y), path, usual_cost = self.spaces, self.rows.path, self.cost / len(self.rows.path)
        if not self.matching.subsequence:
            return path
        if len(x) > len(y):
            return with_held_ends(x, y, path, usual_cost)
        return with_held_ends(y, x, path[:, ::-1], usual_cost)[:, ::-1]

    @cached_property
    def match(self) -> float:
        """From 0 to 1. Unrelated recordings seldom reach 0.5."""
        x, y = self.first.judged, self.second.judged[self.kept]
        tries = np.prod([len(x), len(y)] / (np.ptp(self.covering, axis=0) + 1)) ** 2  # places and paces of a part
        found, model = match_of(x, y, self.covering, Search().path, float(tries)), self.matching.model
        if model and model.shared_columns:
            x, y = (space[:, -model.shared_columns :] for space in self.spaces)
            learned = match_of(x, y, self.covering, Search(is_embedded=True).path, float(tries), _LEARNED_STRICTNESS)
            found = max(found, learned)
        return round(found, 3)

    @property
    def belongs(self) -> bool:
        """Whether the match reaches `min_match`."""
        return self.match >= self.matching.threshold

    @property
    def path(self) -> Ints:
        """(length, 2) matched frames, in each recording's own numbers."""
        rows, columns = self.rows.path.T
        return np.column_stack([self.first.frames_at(rows), self.second.frames_at(self.kept[columns])])

    @property
    def mapping(self) -> Ints:
        """For every frame of the first, its frame of the second.

        Before and after a subsequence, that is the nearest end. With `partial` it is a masked array, in which the
        frames without a counterpart are masked: all of them, if the two do not belong together.
        """
        frames, (top, bottom) = np.arange(self.first.edges[-1]), self.rows.path[[0, -1], 0]
        columns = np.interp(self.first.rows_at(frames), np.arange(top, bottom + 1), self.rows.mapping)
        mapping = self.second.frames_at(np.interp(columns, np.arange(len(self.kept)), self.kept))
        if not self.matching.partial:
            return mapping
        is_shared = (self.first.edges[top] <= frames) & (frames < self.first.edges[bottom + 1]) & self.belongs
        return np.ma.masked_array(mapping, ~is_shared)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the mapping as .csv or .json, a picture of the path, or an .mp4 of both videos in step."""
        resolve_name("segkit.reports.pairings:write_pairing")(self, Path(path))  # the writers lie above this layer

    def doubt(self) -> str:
        """The sentence that says that the two do not belong together."""
        names = [rows.recording.name for rows in (self.first, self.second)]
        return f"{names[0]} does not match {names[1]} (match {self.match:.2f}, below {self.matching.threshold:g})"
