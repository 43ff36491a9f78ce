"""A report as HTML, PDF and Excel."""

import json
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from vieraugen.desks.claims.reports.content import Content
from vieraugen.services.tables.writing import Worksheet, workbook
from vieraugen.texts import Language, say, show

if TYPE_CHECKING:
    import jinja2

_HERE = Path(__file__).parent


def html(content: Content, language: Language) -> bytes:
    """One file that loads nothing and runs nothing."""
    return _template().render(_in_words(content, language)).encode()


def pdf(content: Content, language: Language) -> bytes:
    import typst

    inputs = {"report": json.dumps(_in_words(content, language))}
    made = typst.compile(_HERE / "report.typ", sys_inputs=inputs, ignore_system_fonts=True)
    assert isinstance(made, bytes)
    return made


def excel(content: Content, claims: Worksheet, language: Language) -> bytes:
    head = (content.title, "", "")
    overview = Worksheet(say("report.overview"), head, _overview(content), filtered=False)
    return workbook([overview, claims], language)


def _overview(content: Content) -> Iterator[tuple[object, ...]]:
    yield from ((note,) for note in content.notes)
    yield ()
    yield from content.figures
    for section in content.sections:
        if section.chart:
            yield from ((), tuple(field.label for field in section.result.columns))
            yield from section.result.rows
            yield (section.note,)


def _in_words(content: Content, language: Language) -> dict[str, Any]:
    """What both templates read."""
    return {
        "language": language,
        "title": content.title(language),
        "notes": [note(language) for note in content.notes],
        "tiles": [(name(language), value(language)) for name, value in content.tiles],
        "sections": [
            {
                "title": section.title(language),
                "chart": section.chart,
                "head": [name(language) for name in section.table.head],
                "rows": [[cell(language) for cell in row] for row in section.table.rows],
                "numeric": section.table.numeric,
                "note": show(section.note, language),
            }
            for section in content.sections
        ],
    }


@cache
def _template() -> "jinja2.Template":
    import jinja2

    source = (_HERE / "report.html").read_text("utf-8")
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    return environment.from_string(source)
