"""The desks. Each folder is one, and none imports another."""

import importlib
from collections.abc import Collection
from pathlib import Path
from types import ModuleType


def parts(module: str, disabled: Collection[str] = ()) -> dict[str, ModuleType]:
    """Each desk's `desk`, `commands` or `pages` module, by the desk's name."""
    files = sorted(Path(__file__).parent.glob(f"*/{module}.py"))
    names = [file.parent.name for file in files if file.parent.name not in disabled]
    # Invoicing leads: it is what most people come for.
    names.sort(key=lambda name: name != "invoicing")
    return {name: importlib.import_module(f"{__name__}.{name}.{module}") for name in names}
