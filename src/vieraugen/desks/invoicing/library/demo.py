"""Two invented documents to search in. The model for meaning is not loaded for them."""

import tomllib
from pathlib import Path

from vieraugen.core.context import Context
from vieraugen.desks.invoicing.library import shelf


def fill(ctx: Context) -> None:
    import typst

    documents = tomllib.loads(Path(__file__).with_name("demo.toml").read_text("utf-8"))
    for name, pages in documents.items():
        source = '#set text(lang: "de")\n' + "#pagebreak()\n".join(pages)
        shelf.add(ctx, name, typst.compile(source.encode(), ignore_system_fonts=True))
