"""Prompts stand in a `prompts.toml` beside the code that uses them."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any


@cache
def prompts_beside(module_file: str) -> dict[str, Any]:
    return tomllib.loads(Path(module_file).with_name("prompts.toml").read_text("utf-8"))


def clipped(text: str, most: int) -> str:
    """For what goes into a prompt: the start of a long text, and a note that more exists."""
    return text if len(text) <= most else f"{text[:most]}… [{len(text) - most} more characters]"
