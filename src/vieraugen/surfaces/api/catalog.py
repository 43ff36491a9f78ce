"""All endpoints of an office: its own, those that desks declare, and those derived."""

import importlib
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from vieraugen.core.desk import Desk, Registry
from vieraugen.surfaces.api import asking, derived, office, proposals
from vieraugen.surfaces.api.endpoints import Endpoint

_PACKAGE = Path(__file__).parents[2]


@lru_cache(maxsize=1)
def of(registry: Registry) -> tuple[Endpoint, ...]:
    return (
        *proposals.endpoints,
        *derived.from_actions(registry),
        *(endpoint for desk in registry.desks for endpoint in _declared_by(desk)),
        *derived.from_tools(registry),
        *asking.endpoints,
        *office.endpoints,
    )


def _declared_by(desk: Desk) -> Iterator[Endpoint]:
    for file in sorted((_PACKAGE / "desks" / desk.name).rglob("endpoints.py")):
        name = ".".join(file.relative_to(_PACKAGE.parent).with_suffix("").parts)
        for endpoint in importlib.import_module(name).endpoints:
            yield replace(endpoint, area=desk.area)
