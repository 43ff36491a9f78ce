"""What answers and previews are made of. Code fills them; each surface only draws them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field

from vieraugen.texts import Language, Text, verbatim


@dataclass(frozen=True)
class Paragraph:
    text: Text
    tone: Literal["plain", "quiet", "warning"] = "plain"
    link: str | None = None
    kind: Literal["paragraph"] = "paragraph"


@dataclass(frozen=True)
class Facts:
    """Labelled values, one to a line."""

    items: tuple[tuple[Text, Text], ...]
    kind: Literal["facts"] = "facts"

    @classmethod
    def of(cls, *items: tuple[Text, object]) -> "Facts":
        """Leaves out what has no value."""
        return cls(tuple((name, verbatim(v)) for name, v in items if v is not None and v != ""))


@dataclass(frozen=True)
class Table:
    """`numeric` holds the indexes of right-aligned columns, `links` a page for each row."""

    head: tuple[Text, ...]
    rows: tuple[tuple[Text, ...], ...]
    numeric: tuple[int, ...] = ()
    links: tuple[str, ...] = ()
    kind: Literal["table"] = "table"

    @classmethod
    def of(
        cls,
        head: Iterable[Text],
        rows: Iterable[Iterable[object]],
        numeric: Iterable[int] = (),
        links: Iterable[str] = (),
    ) -> "Table":
        cells = tuple(tuple(verbatim(cell) for cell in row) for row in rows)
        return cls(tuple(head), cells, tuple(numeric), tuple(links))


@dataclass(frozen=True)
class Question:
    """Something that only the person can say. Each choice is a complete reply."""

    text: Text
    choices: tuple[str, ...] = ()
    kind: Literal["question"] = "question"


Block = Annotated[Paragraph | Facts | Table | Question, Field(discriminator="kind")]


def plain_text(blocks: Sequence[Block], language: Language) -> str:
    """For a terminal, a model, or a program. Tables are written as in Markdown."""
    return "\n\n".join(_plain(block, language) for block in blocks)


def _plain(block: Block, language: Language) -> str:
    match block:
        case Paragraph():
            return block.text(language)
        case Question():
            return "\n".join([block.text(language), *(f"- {c}" for c in block.choices)])
        case Facts():
            return "\n".join(f"{name(language)}: {value(language)}" for name, value in block.items)
        case Table():
            return _plain_table(block, language)


def _plain_table(table: Table, language: Language) -> str:
    rows = [
        [" ".join(cell(language).splitlines()).replace("|", "\\|") for cell in row]
        for row in (table.head, *table.rows)
    ]
    widths = [min(max(map(len, column)), 60) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    padded = [
        [
            cell.rjust(width) if index in table.numeric else cell.ljust(width)
            for index, (cell, width) in enumerate(zip(row, widths, strict=True))
        ]
        for row in rows
    ]
    return "\n".join(f"| {' | '.join(row)} |" for row in padded)
