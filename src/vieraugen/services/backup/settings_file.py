"""`vieraugen.toml` travels with a backup, without the lines that belong to one installation."""

from collections.abc import Mapping
from pathlib import Path

import tomlkit

_STAY_BEHIND = ("database_url", "home", "token")


def portable(home: Path) -> str:
    document = _read(home)
    for name in _STAY_BEHIND:
        document.pop(name, None)
    return document.as_string()


def take_over(home: Path, text: str) -> None:
    """What the home's own file says wins."""
    document = tomlkit.parse(text)
    if document:
        document.update(_read(home))
        _write(home, document)


def change(home: Path, values: Mapping[str, str]) -> None:
    document = _read(home)
    document.update(values)
    _write(home, document)


def _read(home: Path) -> tomlkit.TOMLDocument:
    file = home / "vieraugen.toml"
    return tomlkit.parse(file.read_text("utf-8-sig") if file.exists() else "")


def _write(home: Path, document: tomlkit.TOMLDocument) -> None:
    fresh = home / "vieraugen.toml.part"
    fresh.touch(mode=0o600)
    fresh.write_text(document.as_string(), "utf-8")
    fresh.replace(fresh.with_suffix(""))
