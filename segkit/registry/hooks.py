"""The hook that a plugin implements."""

from typing import TYPE_CHECKING

import pluggy

if TYPE_CHECKING:
    from segkit.registry.catalogue import Registry

hookspec = pluggy.HookspecMarker("segkit")
hookimpl = pluggy.HookimplMarker("segkit")


@hookspec
def segkit_register(registry: Registry) -> None:
    """Add components with `registry.add(kind, name, class_or_import_path)`."""
