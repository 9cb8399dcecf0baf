"""Numbers, times and text in the cells of a table."""

import csv
import io
import re
from collections.abc import Iterable
from datetime import UTC, datetime

_NUMBER = r"[+-]?(?=\{mark}?\d)(\d*|[1-9]\d{{0,2}}([{group} '\u00a0\u202f]\d{{3}})+)(\{mark}\d*)?(e[+-]?\d+)?"
_WRITTEN_WITH = {mark: re.compile(_NUMBER.format(mark=mark, group=group), re.I) for mark, group in (".,", ",.")}
_PLAIN = {
    mark: str.maketrans({mark: ".", "\u2212": "-", **dict.fromkeys(group + " '\u00a0\u202f")})
    for mark, group in (".,", ",.")
}
_CLOCK_TIME = re.compile(r"(?:(\d+):)?(\d+):(\d\d(?:[.,]\d+)?)")
_PER_SECOND = {
    **dict.fromkeys(["s", "sec", "secs", "second", "seconds"], 1.0),
    **dict.fromkeys(["ms", "msec", "millis", "milliseconds"], 1e3),
    **dict.fromkeys(["us", "\u03bcs", "microseconds"], 1e6),
    **dict.fromkeys(["ns", "nanoseconds"], 1e9),
    **dict.fromkeys(["min", "minutes"], 1 / 60),
}


def is_number(cell: str, marks: str = ".,") -> bool:
    """Whether the cell is a number under one of the decimal marks. Digits may be grouped in threes."""
    return any(_WRITTEN_WITH[mark].fullmatch(cell.replace("\u2212", "-")) for mark in marks)


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The decimal mark that the numbers among `cells` use; None if, like 1,234, they read well either way."""
    numbers = list(filter(is_number, cells))
    if not any("," in cell for cell in numbers):
        return "."
    points, commas = (sum(is_number(cell, mark) for cell in numbers) for mark in ".,")
    return None if points == commas else "." if points > commas else ","


def number(cell: str, mark: str) -> float:
    """The cell's value, or ValueError."""
    if not is_number(cell.strip(), mark):
        raise ValueError(cell)
    return float(cell.translate(_PLAIN[mark]))


def moment(cell: str) -> float:
    """The seconds in a time of day, a duration such as 1:02.5 or an ISO date and time, or ValueError."""
    if match := _CLOCK_TIME.fullmatch(cell.strip()):
        hours, minutes, seconds = match.groups("0")
        return 3600 * float(hours) + 60 * float(minutes) + float(seconds.replace(",", "."))
    when = datetime.fromisoformat(cell.strip())
    return when.replace(tzinfo=when.tzinfo or UTC).timestamp()


def is_moment(cell: str) -> bool:
    try:
        moment(cell)
    except ValueError:
        return False
    return not is_number(cell)


def ticks_per_second(name: str) -> float | None:
    """What the unit in a column's `key` comes to, if it has one."""
    return next((_PER_SECOND[word] for word in reversed(name.split()) if word in _PER_SECOND), None)


def inert(text: str) -> str:
    """Text that a spreadsheet will not run as a formula. The label readers take the added quote off again."""
    return "'" + text if text.lstrip()[:1] in tuple("=+-@") and not is_number(text, ".") else text


def csv_text(rows: Iterable[Iterable[object]], delimiter: str = ",") -> str:
    """The rows as a table in which text stays text."""
    output = io.StringIO()
    cells = ([inert(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    csv.writer(output, delimiter=delimiter, lineterminator="\n").writerows(cells)
    return output.getvalue()
