"""The components on offer, by kind and name."""

import re
from dataclasses import dataclass
from pkgutil import resolve_name

from segkit.core.errors import SegkitError, UsageError, describe, unknown

KINDS = ("dataset", "distance", "kernel", "method", "clusterer", "learner", "encoder", "reader")


@dataclass(frozen=True)
class Listing:
    """One registered component, and the distribution that it came from."""

    kind: str
    name: str
    target: type | str
    package: str
    version: str

    def load(self) -> type:
        try:
            return resolve_name(self.target) if isinstance(self.target, str) else self.target
        except Exception as error:
            problem = f"{self.kind} '{self.name}' of {self.package} cannot be imported ({describe(error)})"
            raise SegkitError(f"{problem}. Repair or uninstall that package") from error


class Registry:
    """What a plugin's `segkit_register` hook is given."""

    def __init__(self, package: str = "", version: str = "") -> None:
        self.package, self.version = package, version
        self.listings: dict[tuple[str, str], Listing] = {}
        self.skipped: dict[str, str] = {}
        """Why each broken plugin was left out."""

    def add(self, kind: str, name: str, component: type | str) -> None:
        """Offer a class, or the "module:Class" to import when it is first used."""
        if kind not in KINDS:
            raise unknown("kind of component", kind, KINDS)
        if not isinstance(component, type | str):
            raise UsageError(f"{kind} '{name}' must be a class or a 'module:Class' string, not an instance")
        if not name or set(name) & set(" ,.+="):
            raise UsageError(f"the {kind} name '{name}' must not be empty or hold a space or any of , . + =")
        self._refuse_taken(kind, name.lower())
        self.listings[kind, name.lower()] = Listing(kind, name.lower(), component, self.package, self.version)

    def absorb(self, other: Registry) -> None:
        """Take all of another's components, or none if a name is taken."""
        for kind, name in other.listings:
            self._refuse_taken(kind, name)
        self.listings.update(other.listings)

    def names(self, kind: str) -> list[str]:
        return [name for of_kind, name in self.listings if of_kind == kind]

    def modules(self, package: str) -> list[str]:
        """The top-level modules that hold a distribution's components."""
        targets = (one.target for one in self.listings.values() if one.package == package)
        return [re.split("[.:]", target if isinstance(target, str) else target.__module__)[0] for target in targets]

    def find(self, kind: str, name: object) -> Listing:
        if (listing := self.listings.get((kind, str(name).strip().lower()))) is None:
            raise unknown(kind, name, self.names(kind))
        return listing

    def _refuse_taken(self, kind: str, name: str) -> None:
        if (taken := self.listings.get((kind, name))) is not None:
            raise UsageError(f"{kind} '{name}' is already registered by {taken.package}")
