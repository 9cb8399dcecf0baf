"""Two recordings' frames against each other, with the path that matches them."""

from typing import TYPE_CHECKING

import numpy as np

from segkit.align.pairs import Pairing
from segkit.reports.style import COLOURS, canvas

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_SHOWN = 500


def pair_figure(pairing: Pairing) -> Figure:
    from scipy.spatial.distance import cdist

    first, second = pairing.first.recording, pairing.second.recording
    distances = cdist(*(rows[:: -(-len(rows) // _MOST_SHOWN)] for rows in reversed(pairing.spaces)))
    with canvas(5.2, 4.2) as figure:
        axes = figure.subplots()
        extent = (-0.5, first.frames - 0.5, -0.5, second.frames - 0.5)
        image = axes.imshow(
            distances, cmap="gray_r", origin="lower", aspect="auto", extent=extent, vmax=1.3 * distances.max()
        )
        axes.plot(*np.transpose(pairing.path), color=COLOURS[4], linewidth=1.5)
        axes.set(xlabel=f"frame of {first.name}", ylabel=f"frame of {second.name}", title=f"match {pairing.match:.2f}")
        figure.colorbar(image, label="distance")
    return figure
