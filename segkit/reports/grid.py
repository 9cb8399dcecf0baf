"""A table of results, and its forms: terminal, CSV, Markdown and LaTeX."""

import re
from dataclasses import dataclass, field
from itertools import groupby, zip_longest
from typing import TYPE_CHECKING, Any

from segkit.formats.cells import csv_text

if TYPE_CHECKING:
    from rich.console import RenderableType

WIDTHS = (*range(20, 140, 10), 1000)
_LATEX = {
    **{char: "\\" + char for char in "&%$#_{}"},
    **{char: f"{{{char}}}" for char in "[*"},  # after \\, these would be read as its arguments
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}",
    "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "±": r"$\pm$",
}  # fmt: skip


@dataclass(frozen=True)
class Figure:
    """A number as it is shown; the best of its column stands out."""

    text: str
    best: bool = False

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Grid:
    columns: list[str]
    rows: list[list[Any]]
    title: str = ""
    footnotes: list[str] = field(default_factory=list)
    groups: list[str] = field(default_factory=list)
    """For each column, a heading above its own, which it shares with its neighbours."""

    @property
    def headings(self) -> list[str]:
        """The columns' names, each after that of its group."""
        return [f"{group} {name}".strip() for group, name in zip_longest(self.groups, self.columns, fillvalue="")]

    def numeric_columns(self) -> list[bool]:
        return [self.is_numeric(i) for i in range(len(self.columns))]

    def narrowest(self) -> int:
        """The first of `WIDTHS`, in characters, at which a page can show all columns side by side."""
        words = (
            [word for row in [self.columns, *self.rows] for word in plain(row[i]).split()]
            for i in range(len(self.columns))
        )
        needed = sum(min(max(map(len, own), default=0), 20) + 3 for own in words)
        return next((width for width in WIDTHS if width >= needed), WIDTHS[-1])

    def is_numeric(self, column: int) -> bool:
        cells = [row[column] for row in self.rows if row[column] is not None]
        return bool(cells) and all(isinstance(cell, Figure | int | float) for cell in cells)

    def terminal(self) -> RenderableType:
        from rich import box, console, table, text

        shown = table.Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
        for i, name in enumerate(self.headings):
            shown.add_column(text.Text(plain(name)), justify="right" if self.is_numeric(i) else "left", overflow="fold")
        for row in self.rows:
            marked = (("* " * is_best(cell) + plain(cell), "bold" * is_best(cell)) for cell in row)
            shown.add_row(*(text.Text(*cell) for cell in marked))
        title = [text.Text(plain(self.title), "bold")] if self.title else []
        return console.Group(*title, shown, *(text.Text(plain(line), "dim") for line in self.footnotes))

    def csv(self) -> str:
        return csv_text([self.headings, *self.rows])

    def markdown(self) -> str:
        def escaped(cell: Any) -> str:
            text = (
                cell.text if isinstance(cell, Figure) else re.sub(r"([\\`*\[\]<>|&~$]|\b_|_\b)", r"\\\1", plain(cell))
            )
            return f"**{text}**" if is_best(cell) else text

        rule = ["---:" if self.is_numeric(i) else "---" for i in range(len(self.columns))]
        lines = [list(map(escaped, self.headings)), rule, *(list(map(escaped, row)) for row in self.rows)]
        body = "\n".join(f"| {' | '.join(line)} |" for line in lines)
        return "\n\n".join(filter(None, [escaped(self.title), body, " ".join(map(escaped, self.footnotes))])) + "\n"

    def latex(self) -> str:
        def escaped(cell: Any) -> str:
            text = plain(cell).translate(str.maketrans(_LATEX))
            return rf"\textbf{{{text}}}" if is_best(cell) else text

        head, *body = (" & ".join(map(escaped, row)) + r" \\" for row in [self.columns, *self.rows])
        alignment = "".join("r" if self.is_numeric(i) else "l" for i in range(len(self.columns)))
        comments = [f"% {escaped(line)}" for line in [self.title, *self.footnotes] if line]
        spans = [rf"\multicolumn{{{len(list(same))}}}{{c}}{{{escaped(group)}}}" for group, same in groupby(self.groups)]
        top = [rf"\begin{{tabular}}{{{alignment}}}", r"\hline", *[" & ".join(spans) + r" \\"] * bool(spans), head]
        return "\n".join([*comments, *top, r"\hline", *body, r"\hline", r"\end{tabular}"]) + "\n"


def is_best(cell: Any) -> bool:
    return isinstance(cell, Figure) and cell.best


def plain(cell: Any) -> str:
    """The cell on one line, without the control characters that a terminal would obey."""
    return "" if cell is None else re.sub(r"[\x00-\x1f\x7f-\x9f]+", " ", str(cell))
