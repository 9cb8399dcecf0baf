"""Every constant of the model of actions, with its reason. docs/benchmarks.md has what each part is worth."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    """The constants. Pass a changed copy to `segkit.fit` to try others.

    Most are stated in *rows*, or as shares of a *span*. A span is the stretch of a recording that holds a handful to a
    few dozen segments, and is pooled into `rows` rows, so the constants do not depend on the frame rate. Those marked
    "measured" were chosen on the development sources of docs/benchmarks.md; the others follow from their reason.
    """

    # From columns to rows.
    rows: int = 320
    """Rows in a span: about ten for each segment when there are thirty, and few enough for exact partitions."""
    wild: float = 5.0
    """A sample is a glitch if it leaves both neighbours this many times further than all but 1 % of samples do."""
    drift: float = 2.0
    """A slope that is common to all segments is removed if that saves the price of this many cuts."""
    jump: float = 3.0
    """A row's edge moves to a step whose square is this many times the usual change across an edge."""
    squash: float = 1.5
    """Levels are compressed by asinh from about 1 / squash deviations on, so that bursts do not decide (measured)."""
    squash_channels: int = 24
    """With fewer channels they are compressed less, as it is then size and not direction that tells actions apart."""

    # Movement.
    kinds: tuple[str, ...] = ("level", "energy", "shape")
    """The kinds of description that are weighed against each other."""
    components: int = 32
    """The principal components whose energy is measured. More cost time and gain nothing (measured)."""
    kernel_components: int = 8
    """The principal components that kernels read: enough for a six-axis sensor (measured)."""
    kernels: int = 64
    """Random kernels for each octave (measured)."""
    taps: int = 9
    """A kernel's length, as in MiniRocket."""
    support: float = 0.015
    """The longest kernel, as a share of a span. A longer one would blur boundaries (measured)."""
    smoothing: float = 0.003
    """The deviation over which energy and shape are smoothed, as a share of a span, to hide a rhythm's phase."""

    # The metric.
    lag: float = 0.0125
    """Change within this share of a span is noise: a tenth of a segment when there are eight (measured)."""
    level_shrinkage: float = 0.25
    """The multiple of the mean variance that is added before whitening, as a span has few rows (measured)."""
    shared_shrinkage: float = 0.75
    """The same across recordings, where a quiet direction often holds only the person or the scene (measured)."""
    movement_shrinkage: float = 4.0
    """The same for energy and shape, which have more columns than a span has rows (measured)."""
    taming: float = 0.25
    """Rows are divided by this power of their squared length, which takes them halfway to unit length (measured)."""
    evidence_from: float = 0.7
    """A cut counts towards its kind's weight from this share of its price on, so that weak kinds can be ranked."""
    evidence_floor: float = 0.0
    """Added to each kind's evidence."""
    evidence_power: float = 1.5
    """A kind's weight grows with this power of its evidence (measured)."""
    dimension_power: float = 0.75
    """And with this power of its dimensions; 1 would weigh each dimension alike, as a likelihood does (measured)."""

    # Counting cuts.
    chance_cuts: int = 20
    """The cuts from this one to twice as many are taken to gain by chance alone."""
    margin: float = 1.1
    """The least multiple of chance that a real cut gains (measured)."""
    luck: float = 2.0
    """The margin grows by this over the root of the dimensions, as the tail of a chi-squared variable does."""
    short: float = 35.0
    """And by this over the number of rows, so that a short recording of noise stays whole (measured)."""
    local: float = 0.65
    """The weight of the next few cuts' gains beside chance, in the geometric mean that a cut must beat (measured)."""
    first: float = 0.6
    """The log-ratio of gains to prices that any cutting must reach. It keeps white noise whole (measured)."""
    drop: float = 0.5
    """The weight, in that log-ratio, of the fall in gain after the last cut (measured)."""
    growth: float = 0.03
    """How much dearer each further cut is. Where gains fall without a clear drop, too few cuts do less harm."""
    smooth_from: float = 3.25
    """A random walk has a smoothness of 4. Beyond this, neighbouring rows are not separate evidence (measured)."""
    smooth_price: float = 0.25
    """How much dearer each further cut is at twice that smoothness (measured)."""

    # Placing cuts, and grouping the pieces.
    evenness: float = 0.1
    """The prior for segments of even length, in gains of a typical segment (measured)."""
    sharpness: float = 0.2
    """The prior for cuts at which the rows change quickly, likewise (measured)."""
    prior_cap: float = 30.0
    """That typical gain counts up to this many times chance, so that the priors do not move a clean cut."""
    same: float = 4.0
    """Pieces are one action if they differ as their halves do, plus this over the root of the dimensions."""
    same_given: float = 1.6
    """When K is given, the multiple of that difference that is free of charge (measured)."""
    mismatch: float = 10.0
    """The weight of any difference beyond it, against the gain of the further cuts that a return allows (measured)."""
    return_price: float = 0.15
    """What each change of action costs in that choice, in gains of a typical segment (measured)."""

    # The time scale.
    zoom: float = 2.5
    """The factor between the spans that are looked at. A span shows from 5 to 20 plateaus well."""
    shortest_span: int = 100
    """In frames. With fewer, plateaus cannot be told from noise."""
    plateau_cuts: int = 5
    """A closer look must show this many cuts, or it may just hold one of the wider look's boundaries."""
    plateau_clarity: float = 2.0
    """And they must gain this many times their price."""
    plateau_advantage: float = 8.0
    """Or this many times the surplus of the wider look's best cut, as a rhythm can have plateaus too (measured)."""
    abruptness: float = 0.7
    """And take this share of their step within three rows, which a smooth oscillation does not."""
    recurrence: float = 0.22
    """How much nearer than chance moments must recur for a recording to have a cycle, in variances (measured)."""
    cycle_share: float = 0.93
    """The share of that recurrence which one cycle holds."""
    shortest_cycle: int = 200
    """In frames. What repeats sooner is the rhythm of one action, such as steps or strokes."""

    # Matching recordings.
    pieces: float = 2.0
    """Each recording is cut into this many pieces for each action before they are matched (measured)."""
    clean: float = 4.0
    """A signal is clean if cuts gain this many times their price. Its pieces are matched by their means alone."""
    union: float = 1.25
    """Recordings together have this many times the actions that the fuller ones show alone (measured)."""
    centring: float = 0.97
    """Each recording's mean is removed if that brings stretches this much nearer to those of other recordings."""
    offsets: float = 0.02
    """And only if those means hold more than this share of the variance: less is chance."""
    contrast: float = 0.3
    """The shrinkage with which pieces are whitened, so that no single contrast decides all matches (measured)."""
    match_power: float = 4.0
    """A match's weight is this power of its cosine, which leaves only the good ones (measured)."""
    unmatched: float = 0.03
    """The weight of having no match in another recording, relative to the usual sum of matches (measured)."""
    same_time: float = 0.15
    """Pieces within about this share of their recordings are at the same time."""
    time_bonus: float = 1.5
    """What that adds to a match's weight (measured)."""
    order_likeness: float = 6.0
    """The weight of a piece's cosine to a step, against its squared distance in steps from that step's turn."""
    skip: float = 2.0
    """The cost of leaving out a step of the shared order, in the same units."""
    order_margin: float = 1.07
    """One shared order is given up if its misfit is this many times that of labels in any order (measured)."""

    # The chain.
    nats: float = 8.0
    """The log-likelihood of a gain that just pays for a change."""
    change: float = 4.0
    """The nats that any change costs. Transitions and durations make up the rest of that price."""
    unseen: float = 0.5
    """The count that is shared among all transitions from an action before any is seen."""
    duration_spread: float = 1.0
    """The spread of log-durations of an action that was seen once. It falls as the action is seen more often."""
    duration_floor: float = 0.3
    """And never below this."""
    within: float = 1.0
    """The shrinkage of the covariance within actions, where there are several spans to learn it from (measured)."""

    # Learning from labels and steps.
    segments_a_span: float = 12.0
    """The segments in a span, where their typical duration is given or shown by labels."""
    guided_floor: float = 100.0
    """The `evidence_floor` with labels, which say what matters: only a very clean kind outweighs the others."""
    useless: float = 0.15
    """A kind fades if it separates the labelled actions less than this share as well as the best does (measured)."""
    context: float = 0.3
    """A row is judged beside the mean over this share of a typical segment (measured)."""
    landmarks: int = 512
    """The kernels of the regression. With these a refit takes well under a second."""
    bandwidth: float = 1.3
    """Their squared width, in median squared distances between them (measured)."""
    ridge: float = 0.012
    """The regression's penalty, for each row of a typical segment (measured)."""
    balance: float = 0.7
    """An action's rows are weighed by this power of its rarity (measured)."""
    trust: float = 6.0
    """The independent observations that a typical segment is worth, against order and durations (measured)."""
    doubt: float = 0.4
    """That rises up to fivefold as the classifier's doubt about unlabelled rows falls below this share of a guess's."""
    moment: float = 5.0
    """The log-odds of the best cut between two labelled moments against one that gains nothing (measured)."""
    unlabelled: float = 0.3
    """The weight of an unlabelled row, with the labels that a first fit gives it, in the second fit (measured)."""
    novelty: float = 4.0
    """A row is unlike every known action at this many times the usual squared distance from labelled rows."""
    tempering: float = 0.65
    """The power that calibrates the chain's probabilities, which are too sure (measured)."""
    skipped: float = 3.0
    """The nats that it costs to leave out one of the given steps: about one in twenty is."""

    def in_rows(self, share: float, rows: float) -> int:
        """That share of a span, at least one row, for a tile of that many rows."""
        return max(1, round(share * min(rows, self.rows)))
