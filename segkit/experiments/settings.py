"""From the parameters that a user gives to a setting that is checked, complete and ready to run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from annotated_types import Ge, Le, Lt

from segkit.core.contracts import scope_of, shares_labels
from segkit.core.errors import UsageError
from segkit.core.notes import note
from segkit.core.options import Count
from segkit.datasets.survey import locate, select
from segkit.experiments.data import Data, list_entries
from segkit.metrics.protocols import protocol
from segkit.reading import encoder_params
from segkit.registry.building import Builder, Component, Params, coerce, listed, refuse_unknown
from segkit.registry.catalogue import Registry
from segkit.registry.discovery import installed

SELECTION = ("activity", "videos", "exclude")
_DEFAULTS: dict[str, Params] = {
    "segment": {"method": "tsa", "clusterers": "kmeans,spectral,finch,twfinch", "k": None, "protocol": "tsa"},
    "align": {"method": "tempo", "stride": 2, "protocol": "tcc"},
}
_GENERAL = ("task", "dataset", "seed", "root", "device", *SELECTION)
_K = Annotated[int, Ge(1), Le(10_000)] | Literal["truth", "mean", "total", "auto"]
_SEED = Annotated[int, Ge(0), Lt(2**32)]


@dataclass(frozen=True)
class Setting:
    params: Params
    """Everything that decides the result, defaults included."""
    data: Data
    method: Component
    clusterers: list[Component]
    versions: dict[str, str]

    @property
    def by_activity(self) -> bool:
        together = any(shares_labels(clusterer.instance) for clusterer in self.clusterers)
        return together or scope_of(self.method.instance) == "activity" or self.params["task"] == "align"


def resolve(cases: Sequence[Mapping[str, Any]]) -> list[Setting]:
    """One setting a case. Every name and value is checked before any file is looked at."""
    registry = installed()
    drafts = [_Draft(given, registry) for given in cases]
    for key in dict.fromkeys(key for draft in drafts for key in draft.unused):
        if not any(key in defaults for defaults in _DEFAULTS.values()):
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
        task = coerce("task", Literal[tuple(_DEFAULTS)], given.get("task", "segment"))
        self.builder = builder = Builder(registry, given, str(given.get("device", "auto")))
        self.dataset = builder.build("dataset", given["dataset"])
        builder.defaults = getattr(self.dataset.instance, "defaults", {})
        chosen = {key: given.get(key, builder.defaults.get(key, value)) for key, value in _DEFAULTS[task].items()}
        self.method = builder.build("method", chosen["method"])
        names = listed("clusterers", chosen["clusterers"]) if "clusterers" in chosen else []
        self.clusterers = [builder.build("clusterer", name) for name in names]
        self.selection = {key: _patterns(given[key]) for key in SELECTION if given.get(key)}

        self.params: Params = {"task": task, "dataset": self.dataset.name, **self.dataset.options}
        self.params |= {key: ",".join(patterns) for key, patterns in self.selection.items()}
        self.params |= {"method": self.method.name, **self.method.options}
        self.params |= self._of_segmentation(chosen) if task == "segment" else self._of_alignment(chosen)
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
        return Setting(self.params, data, self.method, self.clusterers, self.builder.versions)

    def _of_segmentation(self, chosen: Params) -> Params:
        together = [clusterer.name for clusterer in self.clusterers if shares_labels(clusterer.instance)]
        if together:
            self._refuse_own_spaces(f"{together[0]} cannot share labels between them. Pass --method raw")
        protocol(name := str(chosen["protocol"]).lower())
        return {
            "clusterers": ",".join(clusterer.name for clusterer in self.clusterers),
            **{key: value for clusterer in self.clusterers for key, value in clusterer.options.items()},
            "k": None if chosen["k"] is None else coerce("k", _K, chosen["k"]),
            "protocol": name,
        }

    def _of_alignment(self, chosen: Params) -> Params:
        self._refuse_own_spaces("they cannot be aligned. Pass --method tempo, lav or tcc")
        name = coerce("protocol", Literal["tcc"], chosen["protocol"])
        return {"stride": coerce("stride", Count, chosen["stride"]), "protocol": name}

    def _refuse_own_spaces(self, consequence: str) -> None:
        if scope_of(self.method.instance) == "recording":
            raise UsageError(f"method {self.method.name} embeds each recording in a space of its own, so {consequence}")


def encoding(params: Params) -> Params:
    """Those of a run's parameters that say how videos become features."""
    own = ("encoder", f"{params['dataset']}.budget")
    return {key: value for key, value in params.items() if key in own or key.startswith(f"{params.get('encoder')}.")}


def _patterns(value: Any) -> list[str]:
    items = value if isinstance(value, list | tuple) else str(value).split(",")
    return [str(item).strip() for item in items if str(item).strip()]
