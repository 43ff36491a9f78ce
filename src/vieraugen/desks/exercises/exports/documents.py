"""Documents made of blocks: a page shows them, and Typst prints them."""

import json
from dataclasses import dataclass
from pathlib import Path

from vieraugen.core.blocks import Facts, Paragraph, Table
from vieraugen.texts import Language, Text, say

Part = Paragraph | Facts | Table


@dataclass(frozen=True)
class Section:
    title: Text
    blocks: tuple[Part, ...]
    level: int = 1


@dataclass(frozen=True)
class Document:
    kind: Text
    title: str
    sections: tuple[Section, ...]


def pdf(document: Document, language: Language) -> bytes:
    import typst

    content = {
        "language": language,
        "mark": say("exercise_export.mark")(language),
        "kind": document.kind(language),
        "title": document.title,
        "sections": [
            {
                "title": section.title(language),
                "level": section.level,
                "blocks": [_in_words(block, language) for block in section.blocks],
            }
            for section in document.sections
        ],
    }
    template = Path(__file__).with_name("document.typ")
    inputs = {"content": json.dumps(content)}
    made = typst.compile(template, sys_inputs=inputs, ignore_system_fonts=True)
    assert isinstance(made, bytes)
    return made


def _in_words(block: Part, language: Language) -> dict[str, object]:
    match block:
        case Paragraph():
            return {"kind": block.kind, "text": block.text(language), "tone": block.tone}
        case Facts():
            cells = [text(language) for item in block.items for text in item]
            return {"kind": block.kind, "cells": cells}
        case Table():
            return {
                "kind": block.kind,
                "head": [name(language) for name in block.head],
                "cells": [cell(language) for row in block.rows for cell in row],
            }
