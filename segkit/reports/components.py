"""What is installed."""

import inspect
from typing import Any

from segkit.core.errors import SegkitError
from segkit.datasets.survey import locate
from segkit.registry.building import option_defaults
from segkit.registry.catalogue import KINDS, Registry
from segkit.registry.discovery import installed


def component_records(registry: Registry, kind: str | None = None) -> list[dict[str, Any]]:
    """A record for each component, or each of one kind. One that cannot be imported has an `error`."""
    records = []
    for listing in sorted(registry.listings.values(), key=lambda listing: KINDS.index(listing.kind)):
        if kind in (None, listing.kind):
            record: dict[str, Any] = {key: getattr(listing, key) for key in ("kind", "name", "package", "version")}
            try:
                about = (inspect.getdoc(listing.load()) or "").partition("\n")[0]
                record |= {"about": about, "options": option_defaults(listing), "error": None}
            except SegkitError as error:
                record |= {"about": "", "options": {}, "error": str(error)}
            records.append(record)
    return records


def list_plugins() -> list[dict[str, Any]]:
    """A record for each installed component: its `kind`, `name`, `package`, what it is `about`, and its `options`."""
    return component_records(installed())


def list_datasets() -> list[dict[str, Any]]:
    """A record for each dataset adapter: its `name`, what it is `about`, its `root`, and whether that is `present`."""
    return [
        {"name": one["name"], "about": one["error"] or one["about"], "root": str(root), "present": root.is_dir()}
        for one in component_records(installed(), "dataset")
        for root in [locate(one["name"], None)]
    ]
