"""A file as readers get it, and the options that settle one which can be read in several ways."""

import json
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from segkit.core.errors import UsageError, unknown
from segkit.core.options import NonNegative, Positive
from segkit.formats.cells import SECONDS_IN
from segkit.formats.files import read_text, reading
from segkit.formats.table import Table
from segkit.formats.workbook import sheet_text


@dataclass(frozen=True, kw_only=True)
class LabelOptions:
    """Which labels of a file are meant.

    Attributes:
        tier: The tier of an ELAN file.
        subject: Whose behaviour, in a BORIS file or a table with such a column.
        category: The same for the behavioural category.
        unit: What whole numbers count, in a file that does not say.
        label_fps: The frame rate of a Label Studio project. Default: 24, as in Label Studio.
    """

    tier: str | None = None
    subject: str | None = None
    category: str | None = None
    unit: Literal["frames", "seconds"] | None = None
    label_fps: Positive | None = None

    def __post_init__(self) -> None:
        if self.unit not in (None, "frames", "seconds"):
            raise unknown("unit", self.unit, ["frames", "seconds"])


@dataclass(frozen=True, kw_only=True)
class FileOptions(LabelOptions):
    """How a recording's file is read.

    Attributes:
        reader: The name of the reader. Default: the first that recognises the file.
        columns: The channels, or the tracked points, by name or by position from 1.
        time_column: A name, a position from 1, or "none".
        time_unit: The unit of the time column, such as "ms", if its name gives none.
        decimal: The decimal mark, where numbers read both ways.
        key: The array, sheet or animal, in a file that holds several.
        transpose: Whether frames are the file's columns.
        max_gap: The most missing frames in a run that are bridged. Default: 50 or a second, at most a tenth of all.
        min_likelihood: Below this a tracked point is missing. Default: 0.6, and 0.2 for SLEAP.
    """

    reader: str | None = None
    columns: tuple[str, ...] | None = None
    time_column: str | None = None
    time_unit: str | None = None
    decimal: Literal[".", ","] | None = None
    key: str | None = None
    transpose: bool = False
    max_gap: NonNegative | None = None
    min_likelihood: NonNegative | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.decimal not in (None, ".", ","):
            raise unknown("decimal mark", self.decimal, ["'.'", "','"])
        if self.time_unit not in (None, *SECONDS_IN):
            raise unknown("unit of time", self.time_unit, ["ns", "us", "ms", "s", "min", "h", "days"])
        if (self.max_gap or 0) < 0:
            raise UsageError(f"the longest gap must be 0 frames or more, not {self.max_gap}")
        if self.columns is not None:
            listed = self.columns.split(",") if isinstance(self.columns, str) else self.columns
            object.__setattr__(self, "columns", tuple(str(name).strip() for name in listed))


@dataclass(frozen=True)
class InputFile:
    """A file that is parsed at most once, however many readers look at it.

    Attributes:
        path: Where it is.
        options: What the user said of it.
    """

    path: Path
    options: FileOptions = field(default_factory=FileOptions)

    @property
    def suffix(self) -> str:
        """The extension in lower case."""
        return self.path.suffix.lower()

    @cached_property
    def text(self) -> str:
        return read_text(self.path)

    @cached_property
    def json(self) -> Any:
        with reading(self.path, "JSON"):
            return json.loads(self.text)

    @cached_property
    def table(self) -> Table:
        """The rows of a text file, or of a workbook's sheet."""
        if self.suffix == ".xlsx":
            return Table(self.path, sheet_text(self.path, self.options.key), "\t", is_sheet=True)
        return Table.of(self.path, self.text)
