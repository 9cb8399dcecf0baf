"""Fitting the model to recordings of which some frames are labelled."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from segkit.actions.chain import Chain
from segkit.actions.channels import Channels
from segkit.actions.classifier import Classifier, Context, distances, novelty_threshold
from segkit.actions.description import Described, Description
from segkit.actions.known import by_row, constraints, spread, typical_duration
from segkit.actions.model import ActionModel, Observer
from segkit.actions.ordered import in_order
from segkit.actions.rows import spread_out
from segkit.actions.settings import Settings
from segkit.actions.sharing import needs_centring
from segkit.core.arrays import Floats, Ints
from segkit.core.segmentation import Segmentation

_ROWS_AN_ACTION = 10  # with fewer labelled rows, any kind seems to separate them
_SAME_SHARES = 2 / 3
_MOST_ROWS = 40_000  # to learn from; the labelled ones come first


def fit_guided(
    many: Sequence[Floats],
    known: Sequence[Ints],
    k: int,
    shortest: Sequence[int] = (),
    ordered: bool = False,
    settings: Settings | None = None,
) -> tuple[ActionModel, list[Segmentation]]:
    """Learn actions from labelled frames, and label the others.

    Args:
        many: Frames x dims features for each recording.
        known: For each recording, a label from 0 to K - 1 for each frame, or -1 where it is not known.
        k: The number of labels.
        shortest: For each recording, the fewest frames in a segment that is not given.
        ordered: Whether the labels are steps that come in the order of their numbers.
        settings: The constants.

    Returns:
        The model, and what it makes of each recording. Label K marks frames unlike every known action.
    """
    settings, frames = settings or Settings(), typical_duration(known)
    observer, signals, described = observed_with(many, known, k, frames, settings)
    rows = [by_row(labels, one.edges) for labels, one in zip(known, described, strict=True)]
    classifier = _learned(described, rows, k, frames / observer.description.pooling.frames_per_row, ordered, settings)
    model = ActionModel(observer, classifier, np.arange(k), 0.0)
    return model, list(map(model.segment, signals, described, shortest or [1] * len(many), known, strict=True))


def _hold_the_same(known: Sequence[Ints], k: int) -> bool:
    """Whether the labelled recordings hold the actions in much the same shares.

    If not, a recording's mean tells its actions rather than its person or scene, and must not be taken out.
    """
    counts = np.array([np.bincount(labels[labels >= 0], minlength=k) for labels in known if labels.max() >= 0])
    shares = counts / counts.sum(axis=1, keepdims=True)
    return bool(np.minimum(shares, shares.mean(axis=0)).sum(axis=1).mean() > _SAME_SHARES)


def observed_with(
    many: Sequence[Floats], known: Sequence[Ints], k: int, duration: float, settings: Settings
) -> tuple[Observer, list[Floats], list[Described]]:
    """The observer, and each recording's signal and rows. It is mostly the labels that say which kind matters."""
    shrinkage = settings.shared_shrinkage if len(many) > 1 else settings.level_shrinkage
    settings = replace(settings, evidence_floor=settings.guided_floor, level_shrinkage=shrinkage)
    channels = Channels.fit(many, settings)
    signals = [channels.apply(features) for features in many]
    span = min(settings.segments_a_span * duration, float(np.median([len(signal) for signal in signals])))
    description, described = Description.fit(signals, channels.axes, max(span, 8), settings)
    centred = len(many) > 1 and _hold_the_same(known, k) and needs_centring([one.tile() for one in described], settings)
    described = [one.centred() for one in described] if centred else described

    labels = [by_row(frames, one.edges) for frames, one in zip(known, described, strict=True)]
    rows = np.concatenate([one.rows[own >= 0] for one, own in zip(described, labels, strict=True)])
    if len(rows) > _ROWS_AN_ACTION * k:
        given = np.concatenate([own[own >= 0] for own in labels])
        kinds = np.hsplit(rows, np.cumsum(description.widths)[:-1])
        separations = np.array([_separation(columns, given) for columns in kinds])
        factors = np.sqrt(np.minimum(1, separations / (settings.useless * separations.max())))
        description, described = description.reweighed(factors.tolist(), described)
    return Observer(channels, False, description, centred, settings), signals, described


def _separation(rows: Floats, labels: Ints) -> float:
    """The variance between the labels' means over that within them (Fisher's criterion)."""
    within = sum(len(own) * own.var(axis=0).sum() for own in (rows[labels == label] for label in np.unique(labels)))
    return float((max(len(rows) * rows.var(axis=0).sum() - within, 0) + 1e-9) / (within + 1e-6))


def _learned(
    described: Sequence[Described], known: Sequence[Ints], k: int, duration: float, ordered: bool, settings: Settings
) -> Classifier:
    """The classifier of the labelled rows, trained again with what it makes of the others. `duration` is in rows."""
    context = Context.fit([one.rows for one in described], settings.context * duration)
    points = np.concatenate([context.apply(one.rows) for one in described])
    nearest, weights = zip(
        *(spread(rows, one.rows, duration, settings.moment) for rows, one in zip(known, described, strict=True)),
        strict=True,
    )
    given, weight = np.concatenate(known) >= 0, np.concatenate(weights)
    targets = (np.concatenate(nearest)[:, None] == np.arange(k)).astype(np.float32)

    chain = _chain(nearest, k, ordered, settings)
    draft, ridge = untrained(context, points, weight > 0.5, chain, duration, settings)
    first = regressed(draft, points, targets, weight * (weight > 0.01), ridge, settings)
    if given.all():
        return first
    others = points[~given][spread_out(int(np.count_nonzero(~given)), settings.landmarks)]
    doubt = (1 - np.median((first.kernels(others) @ first.weights + first.biases).max(axis=1))) * k / (k - 1)
    first = replace(
        first, trust=first.trust * settings.doubt / float(np.clip(doubt, settings.doubt / 5, settings.doubt))
    )
    beliefs = [
        first.chain.posteriors(first.scores(one.tile()) + constraints(rows, k))
        for one, rows in zip(described, known, strict=True)
    ]
    targets = np.concatenate(beliefs).astype(np.float32)
    return regressed(first, points, targets, np.where(given, 1, settings.unlabelled), ridge, settings)


def untrained(
    context: Context, points: Floats, is_sure: np.ndarray, chain: Chain, duration: float, settings: Settings
) -> tuple[Classifier, Floats]:
    """A classifier without weights, half of whose kernels sit on sure points, and the penalty for those weights."""
    sure, half = np.flatnonzero(is_sure), settings.landmarks // 2
    landmarks = points[np.union1d(sure[spread_out(len(sure), half)], spread_out(len(points), half))]
    bandwidth = settings.bandwidth * float(np.median(distances(landmarks, landmarks))) + 1e-9
    familiar, novelty = novelty_threshold(np.hsplit(points, 2)[1], is_sure, context.width, settings)
    nothing, trust = np.empty(0, np.float32), settings.trust / duration
    draft = Classifier(context, landmarks, bandwidth, nothing, nothing, trust, familiar, novelty, chain)
    gram = draft.kernels(landmarks).astype(np.float64)
    return draft, settings.ridge * duration * (gram + 1e-4 * np.eye(len(landmarks)))


def _chain(nearest: Sequence[Ints], k: int, ordered: bool, settings: Settings) -> Chain:
    runs = map(Segmentation.from_labels, nearest)
    paths = [(one.ids[one.ids >= 0], np.diff(one.bounds)[one.ids >= 0]) for one in runs if one.k]
    # Labelled durations are surer than found ones, unless no label shows an action's end.
    shows_ends = any(len(states) > 1 for states, _ in paths)
    sure = replace(settings, change=0, duration_spread=settings.duration_spread * (0.5 if shows_ends else 10))
    chain = Chain.fit(paths, k, sure, sure=True)
    if not any(labels[-1] >= 0 for labels in nearest):  # no label shows how a recording ends
        chain = replace(chain, last=np.zeros(k))
    if not any(labels[0] >= 0 for labels in nearest):
        chain = replace(chain, first=np.zeros(k))
    return in_order(chain, settings) if ordered else chain


def regressed(
    classifier: Classifier, points: Floats, targets: Floats, weights: Floats, ridge: Floats, settings: Settings
) -> Classifier:
    """The classifier with weights that fit the targets. Rare actions weigh more: the chain knows their rarity."""
    used = np.flatnonzero(weights)
    if len(used) > _MOST_ROWS:
        sure = used[weights[used] == 1]
        used = np.union1d(sure[spread_out(len(sure), _MOST_ROWS // 2)], used[spread_out(len(used), _MOST_ROWS // 2)])
    targets, weights = targets[used], weights[used]
    shares = weights @ targets / weights.sum() + 1e-6
    weights = weights * (targets @ (shares * len(shares)) ** -settings.balance)
    biases, roots = weights @ targets / weights.sum(), np.sqrt(weights, dtype=np.float64)[:, None]
    kernels = classifier.kernels(points[used]) * roots  # in single precision, rounding would outweigh the ridge
    solution = np.linalg.solve(kernels.T @ kernels + ridge, kernels.T @ ((targets - biases) * roots))
    return replace(classifier, weights=solution.astype(np.float32), biases=biases.astype(np.float32))
