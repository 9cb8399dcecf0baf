"""Numbers, times and text in the cells of a table."""

import csv
import io
import math
import re
from collections.abc import Iterable
from datetime import UTC, datetime

from segkit.core.errors import InputError

_NUMBER = r"[+-]?(?=\{mark}?\d)(\d*|[1-9]\d{{0,2}}([{group} '\u00a0\u202f]\d{{3}})+)(\{mark}\d*)?(e[+-]?\d+)?"
_WRITTEN_WITH = {mark: re.compile(_NUMBER.format(mark=mark, group=group), re.I) for mark, group in (".,", ",.")}
_PLAIN = {
    mark: str.maketrans({mark: ".", "\u2212": "-", **dict.fromkeys(group + " '\u00a0\u202f")})
    for mark, group in (".,", ",.")
}
_CLOCK_TIME = re.compile(r"(?:(\d+):)?(\d+):(\d\d(?:[.,]\d+)?)")
_TIME_OF_DAY = r"\d\d?:\d\d[\d:.,]*( ?[ap]m)?( ?(utc|gmt|z|[+-][\d:]+))?"
_DATE = r"\d\d?[./-]\d\d?[./-]\d\d(\d\d)?|\d{4}[./-]\d\d?[./-]\d\d?|\d\d?[ -][a-z]{3}[ -]\d{4}"
_WRITTEN_DATE = re.compile(rf"({_DATE})([ ,T]+{_TIME_OF_DAY})?|(\d+ days? )?{_TIME_OF_DAY}", re.I)
_TRUTH = {"true": 1.0, "false": 0.0}

MISSING = frozenset(
    ["", "-", "--", "?", "nan", "-nan", "inf", "-inf", "na", "n/a", "<na>", "nat", "null", "none", "err", "error"]
) | {"#n/a", "#div/0!", "#value!", "#num!", "#ref!"}
"""What stands for a missing value, in lower case."""

SECONDS_IN = {
    **dict.fromkeys(["s", "sec", "secs", "second", "seconds"], 1.0),
    **dict.fromkeys(["ms", "msec", "msecs", "millis", "millisec", "millisecond", "milliseconds"], 1e-3),
    **dict.fromkeys(["us", "\u03bcs", "usec", "micros", "microsec", "microsecond", "microseconds"], 1e-6),
    **dict.fromkeys(["ns", "nsec", "nanos", "nanosecond", "nanoseconds"], 1e-9),
    **dict.fromkeys(["min", "mins", "minute", "minutes"], 60.0),
    **dict.fromkeys(["h", "hr", "hrs", "hour", "hours"], 3600.0),
    **dict.fromkeys(["d", "day", "days"], 86_400.0),
}


def is_number(cell: str, marks: str = ".,") -> bool:
    """Whether the cell is a number under one of the decimal marks. Digits may be grouped in threes."""
    return any(_WRITTEN_WITH[mark].fullmatch(cell.replace("\u2212", "-")) for mark in marks)


def is_value(cell: str) -> bool:
    """Whether the cell is a number, a percentage, True or False, or a moment."""
    return is_number(cell.rstrip("% ")) or cell.casefold() in _TRUTH or is_moment(cell)


def decimal_mark(cells: Iterable[str], source: object) -> str | None:
    """The decimal mark of the numbers among `cells`; None if they have none. It is an error if both marks fit."""
    numbers = [bare for cell in cells if is_number(bare := cell.rstrip("% "))]
    if not any("," in cell for cell in numbers):
        return "." if any("." in cell for cell in numbers) else None
    points, commas = (sum(is_number(cell, mark) for cell in numbers) for mark in ".,")
    if points == commas:
        example = next(cell for cell in numbers if "," in cell)
        raise InputError(f"{source}: numbers such as {example} read two ways. Pass --decimal , or --decimal .")
    return "." if points > commas else ","


def value(cell: str, mark: str) -> float:
    """The number or percentage in the cell, 1 for True and 0 for False, or NaN."""
    bare = cell.rstrip("% ")
    return number(bare, mark) if is_number(bare, mark) else _TRUTH.get(cell.casefold(), math.nan)


def number(cell: str, mark: str) -> float:
    """The cell's value, or ValueError."""
    if not is_number(cell.strip(), mark):
        raise ValueError(cell)
    return float(cell.translate(_PLAIN[mark]))


def first_number(cell: str) -> float | None:
    """The value of a cell such as 25, 29,97 or 25.000;30.000, if it starts with one."""
    first = cell.partition(";")[0].strip()
    mark = "," if "," in first else "."
    return number(first, mark) if is_number(first, mark) else None


def moment(cell: str) -> float:
    """The seconds in a time of day, a duration such as 1:02.5 or an ISO date and time, or ValueError."""
    if match := _CLOCK_TIME.fullmatch(cell.strip()):
        hours, minutes, seconds = match.groups("0")
        return 3600 * float(hours) + 60 * float(minutes) + float(seconds.replace(",", "."))
    when = datetime.fromisoformat(cell.strip())
    return when.replace(tzinfo=when.tzinfo or UTC).timestamp()


def is_moment(cell: str) -> bool:
    """Whether the cell is a time of day, a duration or a date."""
    try:
        moment(cell)
    except ValueError:
        return bool(_WRITTEN_DATE.fullmatch(cell))
    return not is_number(cell)


def unit_in(name: str) -> str | None:
    """The unit of time in a column's `key`, if it has one."""
    if "ss" in name.split():  # as in ELAN's ss.msec
        return "s"
    return next((word for word in reversed(name.split()) if word in SECONDS_IN), None)


def inert(text: str) -> str:
    """Text that a spreadsheet will not run as a formula. The label readers take the added quote off again."""
    return "'" + text if text.lstrip()[:1] in tuple("=+-@") and not is_number(text, ".") else text


def plain_labels(names: list[str]) -> list[str]:
    """Whole numbers in one spelling, and text without the quote that `inert` adds."""
    spelling = {name: re.sub(r"^'(?=[=+\-@])", "", name) for name in set(names)}
    if all(is_number(name, ".") and number(name, ".") % 1 == 0 for name in spelling):
        spelling = {name: str(int(number(name, "."))) for name in spelling}
    return [spelling[name] for name in names]


def csv_text(rows: Iterable[Iterable[object]], delimiter: str = ",") -> str:
    """The rows as a table in which text stays text."""
    output = io.StringIO()
    cells = ([inert(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    csv.writer(output, delimiter=delimiter, lineterminator="\n").writerows(cells)
    return output.getvalue()
