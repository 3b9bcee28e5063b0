"""Filling a template to one self-contained HTML page. Everything given to it is escaped."""

import math
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from tagshelf import __version__
from tagshelf.core.files import PathLike, atomic_write

MISSING = "–"


def render(template: str, **context: Any) -> str:
    return environment("tagshelf.reports").get_template(template).render(context)


def write_text(text: str, path: PathLike) -> None:
    with atomic_write(path) as file:
        file.write(text.encode(errors="replace"))  # a file's name may hold undecodable bytes


def number(value: float | None, spec: str = ",.0f") -> str:
    return MISSING if value is None or math.isnan(value) else format(value, spec).replace("-", "−")


def percent(share: float | None, digits: int = 1) -> str:
    return number(share, f".{digits}%")


@cache
def environment(*packages: str) -> Environment:
    """For the pages in these packages' `templates` folders. The first that has a name serves it."""
    templates = Environment(
        loader=ChoiceLoader(list(map(PackageLoader, packages))),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"number": number, "percent": percent}
    templates.filters["file_name"] = lambda path: Path(path).name
    templates.globals["version"] = __version__
    return templates
