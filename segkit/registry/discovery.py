"""Finding installed plugins. One that breaks is named and left out whole; the rest still load."""

import sys
from contextlib import redirect_stdout
from functools import cache
from importlib.metadata import entry_points, version

import pluggy

from segkit.core.errors import UsageError, describe
from segkit.core.notes import note
from segkit.registry import builtins, hooks
from segkit.registry.catalogue import Registry

DISTRIBUTION = "segkit-tas"


@cache
def installed() -> Registry:
    """The built-in components and those of every plugin in the entry-point group `segkit`."""
    registry = registered_by(builtins, DISTRIBUTION, version(DISTRIBUTION))
    for point in sorted(entry_points(group="segkit"), key=lambda point: (point.name, point.value)):
        package, release = (point.dist.name, point.dist.version) if point.dist else (point.name, "")
        try:
            with redirect_stdout(sys.stderr):  # stdout is for results
                registry.absorb(registered_by(point.load(), package, release))
        except (Exception, SystemExit) as error:
            registry.skipped[package] = describe(error)
            note(f"plugin {package} ({point.value}) is skipped: {describe(error)}")
    return registry


def registered_by(plugin: object, package: str, release: str = "") -> Registry:
    """What one plugin module registers."""
    manager, registry = pluggy.PluginManager("segkit"), Registry(package, release)
    manager.add_hookspecs(hooks)
    manager.register(plugin)
    manager.check_pending()
    manager.hook.segkit_register(registry=registry)
    if not registry.listings:
        raise UsageError("it registers nothing. Is segkit_register marked with @segkit.hookimpl?")
    return registry
