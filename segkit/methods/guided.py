"""segkit's own model, as a learner for the guided task."""

from collections.abc import Sequence
from dataclasses import dataclass

from segkit.actions.guided import fit_guided
from segkit.core.arrays import Ints
from segkit.core.recording import Series, same_dims


@dataclass(frozen=True)
class Guided:
    """What `segment --labels` runs: kernel regression and a semi-Markov chain, helped by the unlabelled frames."""

    def learn(self, many: Sequence[Series], labels: Sequence[Ints], seed: int) -> list[Ints]:
        same_dims(many)
        k = 1 + max(int(one.max()) for one in labels)
        return [found.labels for found in fit_guided([series.features for series in many], labels, k)[1]]
