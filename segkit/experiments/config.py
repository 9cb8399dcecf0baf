"""Parameters as users write them: in a TOML file, or as KEY=VALUE."""

import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from segkit.core.errors import InputError, UsageError
from segkit.formats.files import read_text
from segkit.registry.building import Params


def read_toml(path: Path) -> Params:
    """A TOML file's contents, with keys in lower case."""
    try:
        return _lower_keys(tomllib.loads("\n".join(read_text(path).splitlines())), path)
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f'{path}: not valid TOML: {error}. A line is like: loss = "hellinger"') from error
    except InputError as error:
        raise UsageError(str(error)) from error


def read_config(path: Path) -> Params:
    """Flat parameters: `lr` under `[tsa]` is `tsa.lr`. A relative `root` is taken from the file's folder."""
    params = flatten(read_toml(path))
    if "root" in params:
        params["root"] = path.parent / Path(str(params["root"])).expanduser()
    return params


def flatten(table: Mapping[str, Any], prefix: str = "") -> Params:
    flat: Params = {}
    for key, value in table.items():
        flat |= flatten(value, f"{prefix}{key}.") if isinstance(value, dict) else {tidy_key(prefix + key): value}
    return flat


def assignments(texts: Iterable[str], option: str) -> list[tuple[str, str]]:
    """Each KEY=VALUE as a pair."""
    pairs = []
    for text in texts:
        key, equals, value = text.partition("=")
        if not equals or not key.strip():
            raise UsageError(f"{option} takes KEY=VALUE, not '{text}'")
        pairs.append((tidy_key(key), value.strip()))
    return pairs


def tidy_key(key: str) -> str:
    owner, dot, name = key.strip().rpartition(".")
    return owner.lower() + dot + name.lower().replace("-", "_")


def _lower_keys(value: Any, path: Path) -> Any:
    if isinstance(value, list):
        return [_lower_keys(item, path) for item in value]
    if not isinstance(value, dict):
        return value
    lowered = {key.lower(): _lower_keys(item, path) for key, item in value.items()}
    if len(lowered) < len(value):
        raise UsageError(f"{path}: a key is given twice, in different letter case")
    return lowered
