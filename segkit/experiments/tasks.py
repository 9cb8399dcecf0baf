"""The tasks that a run can have. Each knows its parameters, its units of work, the work itself and its scores."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal

from annotated_types import Ge, Gt, Le

from segkit.core.contracts import scope_of, shares_labels
from segkit.core.errors import UsageError
from segkit.core.options import Count
from segkit.metrics.protocols import protocol
from segkit.registry.building import Builder, Component, Params, coerce, listed
from segkit.store.records import Outcome

if TYPE_CHECKING:
    from segkit.experiments.segmenting import Trial, Unit

Splits = Sequence[str | None]
_K = Annotated[int, Ge(1), Le(10_000)] | Literal["truth", "mean", "total", "auto"]


@dataclass(frozen=True)
class Plan:
    """What a task makes of a run's parameters.

    Attributes:
        variants: The components that are each run and scored.
        params: The task's own parameters, checked and complete.
        by_activity: Whether a unit of work is a whole activity, and not one recording.
    """

    variants: list[Component]
    params: Params
    by_activity: bool


class Task(ABC):
    """A kind of run."""

    defaults: ClassVar[Params]
    """Its parameters, `method` among them."""
    variant: ClassVar[str]
    """What a row of its scores is called."""
    headlines: ClassVar[tuple[str, ...]] = ("mof", "iou", "f1")
    """The scores that are shown first. Runs are ranked by the first."""
    explanation: ClassVar[str]
    """What the rows of its scores are, for a report."""
    gives_segments: ClassVar[bool] = True
    """Whether it stores segments, which any protocol can score again. Every recording then needs labels, or none."""

    @abstractmethod
    def plan(self, builder: Builder, method: Component, chosen: Params) -> Plan:
        """Check the `chosen` value of each of `defaults`, and build the components."""

    @abstractmethod
    def work(self, unit: Unit, splits: Splits, trial: Trial) -> list[Outcome]:
        """An outcome for each recording of the unit, whose splits are given."""


class Segmenting(Task):
    """Split recordings into actions without labels."""

    defaults: ClassVar = {"method": "tsa", "clusterers": "kmeans,spectral,finch,twfinch", "k": None, "protocol": "tsa"}
    variant = "clusterer"
    explanation = (
        "Each row is a clusterer on the method's output. The equal split cuts each recording into K equal parts."
    )

    def plan(self, builder: Builder, method: Component, chosen: Params) -> Plan:
        clusterers, params = _built(builder, "clusterer", chosen)
        together = [clusterer.name for clusterer in clusterers if shares_labels(clusterer.instance)]
        if together:
            _refuse_own_spaces(method, f"{together[0]} cannot share labels between them. Pass --method raw")
        protocol(name := str(chosen["protocol"]).lower())
        params |= {"k": None if chosen["k"] is None else coerce("k", _K, chosen["k"]), "protocol": name}
        return Plan(clusterers, params, bool(together) or scope_of(method.instance) == "activity")

    def work(self, unit: Unit, splits: Splits, trial: Trial) -> list[Outcome]:
        return unit.segment(trial)


class Guiding(Task):
    """Label the other frames of an activity, given some of its labels."""

    defaults: ClassVar = {
        "method": "raw", "learners": "guided", "supervision": "recordings", "amount": None, "protocol": "mstcn"
    }  # fmt: skip
    variant = "learner"
    explanation = "Each row is a learner, which was shown some labels."

    def plan(self, builder: Builder, method: Component, chosen: Params) -> Plan:
        _refuse_own_spaces(method, "labels cannot be carried between them. Pass --method raw")
        learners, params = _built(builder, "learner", chosen)
        protocol(name := str(chosen["protocol"]).lower())
        params |= {
            "supervision": coerce("supervision", Literal["recordings", "start", "moments"], chosen["supervision"]),
            "amount": coerce("amount", Annotated[float, Gt(0), Le(1)] | None, chosen["amount"]),
            "protocol": name,
        }
        return Plan(learners, params, by_activity=True)

    def work(self, unit: Unit, splits: Splits, trial: Trial) -> list[Outcome]:
        from segkit.experiments.guiding import guide

        return guide(unit, splits, trial)


class Aligning(Task):
    """Learn an embedding in which recordings of one action align."""

    defaults: ClassVar = {"method": "tempo", "stride": 2, "protocol": "tcc"}
    variant = "embedding"
    explanation = (
        "The row model is the learned embedding. It must beat two baselines: clock knows only each frame's share of "
        "the recording's length, and raw is the features as they are. Phase is the accuracy of a classifier on the "
        "embedding, also on re-timed clips, where the clock does not help."
    )
    headlines = ("phase_accuracy", "progress", "tau", "ap5", "retimed_accuracy")
    gives_segments = False

    def plan(self, builder: Builder, method: Component, chosen: Params) -> Plan:
        _refuse_own_spaces(method, "they cannot be aligned. Pass --method tempo, lav or tcc")
        name = coerce("protocol", Literal["tcc"], chosen["protocol"])
        return Plan([], {"stride": coerce("stride", Count, chosen["stride"]), "protocol": name}, by_activity=True)

    def work(self, unit: Unit, splits: Splits, trial: Trial) -> list[Outcome]:
        from segkit.experiments.aligning import align

        return align(unit, splits, trial)


TASKS: dict[str, Task] = {"segment": Segmenting(), "guided": Guiding(), "align": Aligning()}


def _built(builder: Builder, kind: str, chosen: Params) -> tuple[list[Component], dict[str, Any]]:
    """The components that the parameter `KINDs` lists, and the parameters that record them."""
    components = [builder.build(kind, name) for name in listed(f"{kind}s", chosen[f"{kind}s"])]
    options = {key: value for component in components for key, value in component.options.items()}
    return components, {f"{kind}s": ",".join(component.name for component in components), **options}


def _refuse_own_spaces(method: Component, consequence: str) -> None:
    if scope_of(method.instance) == "recording":
        raise UsageError(f"method {method.name} embeds each recording in a space of its own, so {consequence}")
