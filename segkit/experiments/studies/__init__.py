"""Studies: sweeps that are written down in a small TOML file."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from segkit.core.errors import UsageError, unknown
from segkit.experiments.config import flatten, read_toml, tidy_key
from segkit.experiments.grids import grid
from segkit.formats.files import read_text
from segkit.registry.building import Params, coerce

BUILT_IN = {path.stem: path for path in sorted(Path(__file__).parent.glob("*.toml"))}
_KEYS = ("title", "datasets", "seeds", "by", "params", "vary", "cases")


@dataclass(frozen=True)
class Study:
    """Each of `cases`, crossed with the values in `vary`, on top of `params`. Its table is grouped `by` those keys."""

    name: str
    title: str
    datasets: list[str]
    """Those that the study fits; empty for any."""
    seeds: int
    by: list[str]
    params: Params
    vary: dict[str, list[Any]]
    cases: list[Params]
    source: str

    def fits(self, dataset: object) -> bool:
        return not self.datasets or str(dataset).lower() in self.datasets

    def grid(self, given: Mapping[str, Any], seeds: int | None) -> list[Params]:
        """The study's parameter sets. What is `given` overrides its fixed parameters, but not those that it varies."""
        fixed = {**self.params, **given}
        if "dataset" in fixed and not self.fits(fixed["dataset"]):
            raise UsageError(f"study {self.name} fits only: {', '.join(self.datasets)}")
        count = self.seeds if seeds is None else seeds
        return [params for case in self.cases for params in grid({**fixed, **case}, self.vary, count)]


def find_studies(name: str, dataset: object) -> list[Study]:
    """A built-in study, the one in a TOML file, or for "all" the built-in ones that fit the dataset."""
    if name.lower() == "all":
        return [study for study in map(read_study, BUILT_IN.values()) if study.fits(dataset)]
    if name.lower() not in BUILT_IN and not Path(name).is_file():
        raise unknown("study", name, [*BUILT_IN, "all", "or the path of a TOML file"])
    return [read_study(BUILT_IN.get(name.lower(), Path(name)))]


def read_study(path: Path) -> Study:
    held = read_toml(path)
    if strange := [key for key in held if key not in _KEYS]:
        raise unknown(f"key in {path}:", strange[0], _KEYS)

    def get(key: str, annotation: Any, default: Any) -> Any:
        return coerce(f"{key} in {path}", annotation, held.get(key, default))

    varied = flatten(get("vary", dict[str, Any], {}))
    vary = {key: values if isinstance(values, list) else [values] for key, values in varied.items()}
    cases = [flatten(case) for case in get("cases", list[dict[str, Any]], [])] or [{}]
    by = [tidy_key(key) for key in get("by", list[str], list(vary) or ["method"])]
    datasets = [name.lower() for name in get("datasets", list[str], [])]
    params = flatten(get("params", dict[str, Any], {}))
    title, seeds = get("title", str, path.stem), get("seeds", int, 3)
    return Study(path.stem, title, datasets, seeds, by, params, vary, cases, read_text(path))
