"""How scores are named and rounded for display."""

from collections.abc import Mapping, Sequence

from segkit.reports.grid import Figure, Grid

_TITLES = {
    "mof": "MoF", "iou": "IoU", "f1": "F1", "phase_accuracy": "phase", "ap5": "AP@5", "ap10": "AP@10", "ap15": "AP@15",
    "retimed_accuracy": "phase, re-timed", "phase_accuracy_10": "phase 10%", "phase_accuracy_50": "phase 50%",
}  # fmt: skip
EQUAL_SPLIT = "equal split"


def metric_title(metric: str) -> str:
    return _TITLES.get(metric, metric.replace("_", " ").replace("f1", "F1"))


def digits(metric: str) -> int:
    """Percentages get one decimal, and scores that end at 1 get three."""
    return 3 if metric in ("progress", "tau") else 1


def figure(metric: str, value: float | None, spread: float | None = None, best: bool = False) -> Figure | None:
    if value is None:
        return None
    places = digits(metric)
    return Figure(f"{value:.{places}f}" + ("" if spread is None else f" ± {spread:.{places}f}"), best)


def score_grid(
    first: str, scores: Mapping[str, Mapping[str, float | None]], metrics: Sequence[str], title: str
) -> Grid:
    rows = [[name, *(figure(metric, found.get(metric)) for metric in metrics)] for name, found in scores.items()]
    return Grid([first, *map(metric_title, metrics)], rows, title)
