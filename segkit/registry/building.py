"""Components from flat parameters: `window=50` and `tsa.lr=0.1` become dataclass fields."""

import dataclasses
import json
from collections.abc import Mapping
from dataclasses import Field, dataclass
from functools import cache
from typing import Any, get_origin, get_type_hints

from segkit.core.errors import SegkitError, UsageError, describe, unknown
from segkit.core.source import source_digest
from segkit.registry.catalogue import Listing, Registry
from segkit.registry.discovery import DISTRIBUTION, installed

Params = dict[str, Any]


@dataclass(frozen=True)
class Component:
    """An instance, with every option that it and its parts were built from."""

    name: str
    instance: Any
    options: Params

    @property
    def key(self) -> str:
        """Equal for components that do the same work."""
        return json.dumps([self.name, self.options], sort_keys=True)


class Builder:
    """Builds components from the `given` parameters, else the `defaults`, else their own defaults."""

    def __init__(self, registry: Registry, given: Mapping[str, Any], device: str = "auto") -> None:
        self._registry, self._given, self._device = registry, given, device
        self.defaults: Mapping[str, Any] = {}
        self.used: set[str] = set()
        self._releases: dict[str, str] = {}

    def build(self, kind: str, name: object) -> Component:
        listing = self._registry.find(kind, name)
        self._releases[listing.package] = listing.version
        cls = listing.load()
        arguments: Params = {}
        options: Params = {}
        for field in option_fields(cls):
            key = option_key(listing.name, field)
            spellings = (key, f"{listing.name}.{field.name}")
            found = [source[s] for source in (self._given, self.defaults) for s in spellings if s in source]
            self.used.update(spellings)
            if "kind" in field.metadata:
                arguments[field.name] = self._parts(key, field, found[0] if found else field.metadata["names"], options)
            elif found:
                arguments[field.name] = coerce(key, _hints(cls)[field.name], found[0])
        if dataclasses.is_dataclass(cls) and "device" in cls.__dataclass_fields__:
            arguments["device"] = self._device
            if self._device == "auto" and listing.package != DISTRIBUTION:  # segkit's own put off importing torch
                from segkit.core.learning import choose_device

                arguments["device"] = choose_device("auto")
        try:
            instance = cls(**arguments)
        except (TypeError, ValueError) as error:
            raise UsageError(f"{kind} '{listing.name}' cannot be made: {describe(error)}") from error
        for field in option_fields(cls):
            options.setdefault(option_key(listing.name, field), _storable(getattr(instance, field.name)))
        return Component(listing.name, instance, options)

    @property
    def versions(self) -> dict[str, str]:
        """Each package that was used, as VERSION+DIGEST of its source, since people edit without raising a version."""
        return {
            package: f"{version}+{source_digest(*self._registry.modules(package))}"
            for package, version in self._releases.items()
        }

    def _parts(self, key: str, field: Field[Any], names: Any, options: Params) -> Any:
        several = isinstance(field.metadata["names"], tuple)
        parts = [self.build(field.metadata["kind"], name) for name in (listed(key, names) if several else [names])]
        options[key] = ",".join(part.name for part in parts)
        for part in parts:
            options.update(part.options)
        return tuple(part.instance for part in parts) if several else parts[0].instance


def build(kind: str, name: object, options: Mapping[str, Any], device: str = "auto") -> Component:
    """An installed component, from its name and its options, such as `light.size`. Any other key is refused."""
    built = Builder(installed(), options, device).build(kind, name)
    if strange := [key for key in options if key not in built.options]:
        raise unknown(f"option of the {kind}", strange[0], built.options)
    return built


def describe_instance(kind: str, instance: Any) -> tuple[str, Params]:
    """The name and the options from which a `Builder` makes the instance again."""
    target = f"{type(instance).__module__}:{type(instance).__qualname__}"
    for listing in installed().listings.values():
        if listing.kind == kind and listing.target in (target, type(instance)):
            fields = option_fields(type(instance))
            return listing.name, {option_key(listing.name, f): _storable(getattr(instance, f.name)) for f in fields}
    raise UsageError(f"the {kind} {target} is not registered, so a model cannot remember it. Offer it from a plugin")


def option_fields(cls: type) -> list[Field[Any]]:
    """The fields that are options. Where a component runs is not part of what it computes, so `device` is none."""
    fields = dataclasses.fields(cls) if dataclasses.is_dataclass(cls) else ()
    return [field for field in fields if field.init and field.name != "device"]


def option_key(name: str, field: Field[Any]) -> str:
    return field.name if field.metadata.get("headline") else f"{name}.{field.name}"


def option_defaults(listing: Listing) -> Params:
    """Each option of a component, with its default."""
    defaults = {}
    for field in option_fields(listing.load()):
        made = field.default_factory() if callable(field.default_factory) else field.default
        value = field.metadata.get("names", "required" if made is dataclasses.MISSING else made)
        defaults[option_key(listing.name, field)] = (
            ",".join(map(str, value)) if isinstance(value, tuple) else _storable(value)
        )
    return defaults


def refuse_unknown(registry: Registry, key: str, others: list[str]) -> None:
    """Raise unless some installed component has the option `key`. The error lists `others` if none comes close."""
    owner, _, name = key.rpartition(".")
    valid = []
    for listing in registry.listings.values():
        try:
            fields = option_fields(listing.load()) if owner in ("", listing.name) else []
        except SegkitError:  # a broken plugin is reported when it is chosen
            continue
        if any(field.name == name and (owner or field.metadata.get("headline")) for field in fields):
            return
        valid += [option_key(listing.name, field) for field in fields if owner]
    raise unknown("parameter", key, valid or others)


def listed(key: str, value: Any) -> list[str]:
    """The distinct items of a list, or of text with commas or plus signs between them."""
    items = value if isinstance(value, list | tuple) else str(value).replace("+", ",").split(",")
    names = list(dict.fromkeys(filter(None, (str(item).strip().lower() for item in items))))
    if not names:
        raise UsageError(f"{key} needs at least one name")
    return names


def coerce(key: str, annotation: Any, value: Any) -> Any:
    """`value`, which may be text from the command line, as the annotated type."""
    from pydantic import ValidationError

    readings = [value]
    if isinstance(value, str):
        if get_origin(annotation) in (tuple, list):
            readings = [value.replace("+", ",").split(",")]
        readings += [value.lower(), *([None] if value.lower() in ("none", "null", "") else [])]
    problems = []
    for reading in readings:
        try:
            return _adapter(annotation).validate_python(reading)
        except ValidationError as error:
            problems.append(", or ".join(problem["msg"].removeprefix("Input should be ") for problem in error.errors()))
    raise UsageError(f"{key} cannot be '{value}'. Expected: {problems[0]}")


@cache
def _adapter(annotation: Any) -> Any:
    from pydantic import ConfigDict, TypeAdapter

    config = ConfigDict(coerce_numbers_to_str=True, arbitrary_types_allowed=True, allow_inf_nan=False)
    return TypeAdapter(annotation, config=config)


@cache
def _hints(cls: type) -> Params:
    return get_type_hints(cls, include_extras=True)


def _storable(value: Any) -> Any:
    return json.loads(json.dumps(value, default=str))
