"""Self-contained HTML pages."""

from pathlib import Path
from typing import Any

from segkit.formats.files import replacing
from segkit.reports.grid import is_best, plain


def write_page(template: str, path: Path, **values: Any) -> None:
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(loader=PackageLoader("segkit.reports"), autoescape=True, undefined=StrictUndefined)
    environment.globals.update(is_best=is_best, plain=plain)
    with replacing(path) as scratch:
        scratch.write_text(environment.get_template(template).render(**values), encoding="utf-8")
