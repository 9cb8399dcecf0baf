"""Self-contained HTML pages."""

from pathlib import Path
from typing import Any

from segkit.formats.files import replacing
from segkit.reports.grid import WIDTHS, is_best, plain
from segkit.reports.style import COLOURS


def render_page(template: str, **values: Any) -> str:
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(loader=PackageLoader("segkit.reports"), autoescape=True, undefined=StrictUndefined)
    environment.globals.update(is_best=is_best, plain=plain, widths=WIDTHS, colours=COLOURS)
    return environment.get_template(template).render(**values)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8")
