"""From the parameters that a user gives to a setting that is checked, complete and ready to run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from annotated_types import Ge, Lt

from segkit.core.errors import UsageError
from segkit.core.notes import note
from segkit.datasets.survey import locate, select
from segkit.experiments.data import Data, list_entries
from segkit.experiments.tasks import TASKS, Plan
from segkit.reading import encoder_params
from segkit.registry.building import Builder, Component, Params, coerce, refuse_unknown
from segkit.registry.catalogue import Registry
from segkit.registry.discovery import installed

SELECTION = ("activity", "videos", "exclude")
_GENERAL = ("task", "dataset", "seed", "root", "device", *SELECTION)
_SEED = Annotated[int, Ge(0), Lt(2**32)]


@dataclass(frozen=True)
class Setting:
    params: Params
    """Everything that decides the result, defaults included."""
    data: Data
    method: Component
    plan: Plan
    versions: dict[str, str]


def resolve(cases: Sequence[Mapping[str, Any]]) -> list[Setting]:
    """One setting a case. Every name and value is checked before any file is looked at."""
    registry = installed()
    drafts = [_Draft(given, registry) for given in cases]
    for key in dict.fromkeys(key for draft in drafts for key in draft.unused):
        if not any(key in task.defaults for task in TASKS.values()):
            refuse_unknown(registry, key, [*dict.fromkeys([*_GENERAL, *drafts[0].params])])
        if all(key in draft.unused for draft in drafts if key in draft.given):
            note(f"{key} is ignored: no component in use has it")
    for device in {str(given.get("device", "auto")) for given in cases} - {"auto", "cpu"}:
        from segkit.core.learning import choose_device

        choose_device(device)
    shared: dict[str, Data] = {}
    return [draft.complete(shared) for draft in drafts]


class _Draft:
    """A setting whose components are built, before its recordings are listed."""

    def __init__(self, given: Mapping[str, Any], registry: Registry) -> None:
        if "dataset" not in given:
            raise UsageError(f"no dataset given. Pass --dataset with one of: {', '.join(registry.names('dataset'))}")
        self.given = given = {**given, **(encoder_params(given["encoder"]) if "encoder" in given else {})}
        task = coerce("task", Literal[tuple(TASKS)], given.get("task", "segment"))
        self.builder = builder = Builder(registry, given, str(given.get("device", "auto")))
        self.dataset = builder.build("dataset", given["dataset"])
        builder.defaults = getattr(self.dataset.instance, "defaults", {})
        chosen = {key: given.get(key, builder.defaults.get(key, value)) for key, value in TASKS[task].defaults.items()}
        self.method = builder.build("method", chosen["method"])
        self.plan = TASKS[task].plan(builder, self.method, chosen)
        self.selection = {key: _patterns(given[key]) for key in SELECTION if given.get(key)}

        self.params: Params = {"task": task, "dataset": self.dataset.name, **self.dataset.options}
        self.params |= {key: ",".join(patterns) for key, patterns in self.selection.items()}
        self.params |= {"method": self.method.name, **self.method.options}
        self.params |= self.plan.params
        self.params["seed"] = coerce("seed", _SEED, given.get("seed", 0))
        self.unused = [key for key in given if key not in {*builder.used, *chosen, *_GENERAL}]

    def complete(self, shared: dict[str, Data]) -> Setting:
        root = locate(self.dataset.name, self.given.get("root"))
        key = repr((self.dataset.key, root, self.selection))
        if key not in shared:
            patterns = (self.selection.get(name, []) for name in SELECTION)
            shared[key] = Data(self.dataset, root, select(list_entries(self.dataset, root), *patterns))
        data = shared[key]
        if self.params.get("k", 1) is None:
            self.params["k"] = "truth" if data.labelled else "auto"
        if (k := self.params.get("k")) in ("truth", "mean", "total") and not data.labelled:
            raise UsageError(f"--k {k} needs labels, and {root} has none. Pass --k auto, or a number")
        if "encoder" in self.params and not any("video" in entry.files for entry in data.entries):
            self.params = {key: value for key, value in self.params.items() if key not in encoding(self.params)}
        return Setting(self.params, data, self.method, self.plan, self.builder.versions)


def encoding(params: Params) -> Params:
    """Those of a run's parameters that say how videos become features."""
    own = ("encoder", f"{params['dataset']}.budget")
    return {key: value for key, value in params.items() if key in own or key.startswith(f"{params.get('encoder')}.")}


def _patterns(value: Any) -> list[str]:
    items = value if isinstance(value, list | tuple) else str(value).split(",")
    return [str(item).strip() for item in items if str(item).strip()]
