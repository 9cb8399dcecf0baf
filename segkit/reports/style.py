"""What all pictures share: colours that are safe for the colour-blind, and patterns that survive grey print."""

import base64
import io
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from segkit.core.segmentation import NO_ACTION, Segmentation
from segkit.formats.files import natural, replacing

if TYPE_CHECKING:
    from matplotlib.figure import Figure

COLOURS = ("#0072B2", "#E69F00", "#009E73", "#F0E442", "#D55E00", "#56B4E9", "#CC79A7", "#555555")  # Okabe and Ito's
PICTURE_SUFFIXES = (".png", ".pdf", ".svg")
_HATCHES = ("", "////", "....", "xxxx", "\\\\\\\\", "----")
_STYLE: Any = {
    "font.size": 8, "axes.titlesize": 9, "axes.spines.top": False, "axes.spines.right": False, "legend.frameon": False,
    "hatch.linewidth": 0.5, "text.parse_math": False, "pdf.fonttype": 42,
}  # fmt: skip


def colour(index: int) -> str:
    return COLOURS[index % len(COLOURS)]


def palette(results: Iterable[Segmentation]) -> dict[str, int]:
    """The index of each label's look, which does not depend on where the label comes first.

    A label that is a number takes that look. Names take theirs in alphabetical order, with those of no action last.
    """
    labels = {str(found.name(label)) for found in results for label in set(found.ids.tolist())}
    ordered = look_order(labels)
    if not all(label.isdecimal() or label in NO_ACTION for label in labels):
        return {label: index for index, label in enumerate(ordered)}
    return {label: int(label) if label.isdecimal() else len(COLOURS) - 1 for label in labels}


def look_order(labels: Iterable[str]) -> list[str]:
    """The order in which labels take their looks: actions by name, then whatever is none."""
    return sorted(
        labels,
        key=lambda one: (one.startswith(("unmatched ", "not scored")), one in NO_ACTION, natural(one.casefold())),
    )


def fill(index: int) -> dict[str, Any]:
    """A label's look: the colours come round again with another pattern."""
    hatch = _HATCHES[index // len(COLOURS) % len(_HATCHES)]
    return {"facecolor": colour(index), "hatch": hatch, "edgecolor": "white", "linewidth": 0}


@contextmanager
def canvas(width: float, height: float) -> Iterator[Figure]:
    """A figure of that many inches, to be drawn inside the block."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    with rc_context(_STYLE):
        yield Figure((width, height), layout="constrained")


def save(figure: Figure, path: Path) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(_rendered(figure, path.suffix.lower()[1:]))


def data_uri(figure: Figure) -> str:
    return "data:image/png;base64," + base64.b64encode(_rendered(figure, "png")).decode()


def _rendered(figure: Figure, kind: str) -> bytes:
    from matplotlib import rc_context

    output = io.BytesIO()
    with rc_context(_STYLE):
        figure.savefig(output, format=kind, dpi=150)
    return output.getvalue()
