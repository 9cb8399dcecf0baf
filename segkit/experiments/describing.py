"""How the data of runs differs, in words."""

from collections.abc import Sequence

from segkit.store.records import Run
from segkit.store.store import Store

_NAMED = 3


def data_in_words(store: Store, runs: Sequence[Run]) -> dict[str, str]:
    """By fingerprint: the number of recordings and, for each but a dataset's first, how it differs from that."""
    first_runs = {run.fingerprint: run for run in reversed(runs)}
    held = {fingerprint: store.activities(fingerprint) for fingerprint in first_runs}
    references: dict[str, Run] = {}
    words: dict[str, str] = {}
    for run in sorted(first_runs.values(), key=lambda run: run.id):
        reference, own = references.setdefault(run.params["dataset"], run), held[run.fingerprint]
        text = f"{len(own):,} recording{'s' * (len(own) != 1)}"
        if run is not reference:
            text += f": {_difference(run, own, reference, held[reference.fingerprint])}"
            text += f", as in run {run.id}" * (text in words.values())
        words[run.fingerprint] = text
    return words


def _difference(run: Run, own: dict[str, str], reference: Run, theirs: dict[str, str]) -> str:
    lacking, added = [name for name in theirs if name not in own], [name for name in own if name not in theirs]
    if len(lacking) == len(theirs):
        return f"others than run {reference.id}'s" + f", from {run.root}" * bool(run.root)
    changes = [f"{word} {_some(names)}" for word, names in (("without", lacking), ("with", added)) if names]
    if changes:
        return f"run {reference.id}'s " + ", ".join(changes)
    what = "other contents" if own == theirs else "other activities"
    return f"run {reference.id}'s names, {what}" + f", from {run.root}" * (run.root != reference.root)


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:_NAMED]) + f" and {len(names) - _NAMED} more" * (len(names) > _NAMED)
