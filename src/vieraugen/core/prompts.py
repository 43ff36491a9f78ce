"""Prompts stand in a `prompts.toml` beside the code that uses them."""

import tomllib
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from vieraugen.models import Exchange
from vieraugen.models.schemas import one_line


@cache
def prompts_beside(module_file: str) -> dict[str, Any]:
    return tomllib.loads(Path(module_file).with_name("prompts.toml").read_text("utf-8"))


def exchanges(examples: Mapping[str, object]) -> tuple[Exchange, ...]:
    """Examples for a prompt, from texts and their replies: prose, or an object as JSON."""
    return tuple(
        Exchange(text.strip(), reply if isinstance(reply, str) else one_line(reply))
        for text, reply in examples.items()
    )


def clipped(text: str, most: int) -> str:
    """For what goes into a prompt: the start of a long text, and a note that more exists."""
    return text if len(text) <= most else f"{text[:most]}… [{len(text) - most} more characters]"
