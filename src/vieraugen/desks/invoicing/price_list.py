"""Importing articles from a CSV or Excel list: all of them or none."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import ROUND_HALF_UP, Decimal

from vieraugen.core import audit
from vieraugen.core.context import Context
from vieraugen.core.records import field_label, parse
from vieraugen.core.team import policies
from vieraugen.desks.invoicing import articles
from vieraugen.desks.invoicing.articles import Article
from vieraugen.desks.invoicing.company import Company
from vieraugen.desks.invoicing.uploads import FileGiven, read_upload
from vieraugen.errors import BadInput
from vieraugen.services import tables
from vieraugen.services.tables import Conventions, Field, Row, Table
from vieraugen.services.tables.table import UNSTATED
from vieraugen.services.tables.values import MISSING
from vieraugen.store.database import Db
from vieraugen.texts import Text, join, say

_NAMES = ("Bezeichnung", "Artikel", "Artikelname", "Artikelbezeichnung", "Produkt", "Produktname")
_NUMBERS = ("Artikelnummer", "Artikel-Nr.", "Art.-Nr.", "Produktnummer", "Nummer", "Nr.", "SKU")
_NET = ("Verkaufspreis netto", "VK netto", "Nettopreis", "Preis netto", "Netto", "Net Price")
_GROSS = ("Verkaufspreis brutto", "VK brutto", "Bruttopreis", "Preis brutto", "Brutto")
_RATES = ("Steuersatz", "USt", "USt-Satz", "Umsatzsteuer", "MwSt", "MwSt-Satz", "Steuerart")
FIELDS = [
    Field("name", aliases=(*_NAMES, "Titel", "Leistung", "Item", "Product"), required=True),
    Field("article_number", aliases=(*_NUMBERS, "Item Number")),
    Field("unit_price", "number", (*_NET, "Verkaufspreis", "Einzelpreis", "Preis", "Price")),
    Field("gross_price", "number", _GROSS),
    Field("unit", aliases=("Einheit", "Mengeneinheit")),
    Field("vat_rate", aliases=(*_RATES, "Tax Rate", "VAT")),
    Field("description", aliases=("Beschreibung", "Langtext")),
]
_RATE = re.compile(r"[^\d-]*(\d{1,2}(?:[.,]\d{1,2})?) ?%?")
_FINEST_PRICE = Decimal("0.0001")


@dataclass
class ArticlesImported:
    added: int = 0
    updated: int = 0
    unchanged: int = 0
    notes: list[Text] = field(default_factory=list)

    @property
    def text(self) -> Text:
        return say("article.imported", **vars(self))


def import_articles(
    ctx: Context,
    file: FileGiven,
    mapping: Mapping[str, str] | None = None,
    conventions: Conventions = UNSTATED,
    *,
    overwrite: bool = False,
) -> ArticlesImported:
    """An article is known by its name, and changes only with `overwrite`."""
    policies.guard_import(ctx, articles.SaveArticle.name)
    table = tables.read(read_upload(file), FIELDS, mapping, conventions)
    if "gross_price" not in table.mapping:
        table.require("unit_price")
    rows, result = list(table.rows()), ArticlesImported()
    with ctx.store.write() as db:
        usual_rate, seen = Company.load(db).vat_rate, dict[str, Article]()
        for row in rows:
            article = _article(table, row, usual_rate)
            if seen.setdefault(article.name.casefold(), article) != article:
                raise table.error(row.number, "name", say("article.twice", name=article.name))
            for taken in articles.number_is_free(db, article):
                raise table.error(row.number, "article_number", taken.text)
            _take(ctx, db, article, overwrite, result)
        counts = {"added": result.added, "updated": result.updated}
        audit.record(ctx, db, "articles.imported", "articles", file=table.sheet.file, **counts)
    result.notes += table.notes
    return result


def _take(
    ctx: Context, db: Db, article: Article, overwrite: bool, result: ArticlesImported
) -> None:
    known = articles.named(db, article.name)
    if known is None:
        articles.save(ctx, db, article)
        result.added += 1
        return
    stated = article.model_dump(exclude_unset=True, exclude={"name"})
    changes = {name: value for name, value in stated.items() if getattr(known, name) != value}
    if changes and overwrite:
        articles.save(ctx, db, known.model_copy(update=changes))
        result.updated += 1
        return
    if changes:
        fields = join(map(field_label, changes))
        result.notes.append(say("contact.differs", name=known.name, fields=fields))
    result.unchanged += 1


def _article(table: Table, row: Row, usual_rate: Decimal) -> Article:
    values = row.values | {"vat_rate": _rate(table, row)}
    gross = values.pop("gross_price", None)
    if values.get("unit_price") is None and gross is not None:
        rate = usual_rate if values["vat_rate"] is None else values["vat_rate"]
        values["unit_price"] = (gross * 100 / (100 + rate)).quantize(_FINEST_PRICE, ROUND_HALF_UP)
    for name in ("name", "unit_price"):
        if values.get(name) is None:
            raise table.error(row.number, name, say("books.empty_cell"))
    values["name"] = " ".join(row.values["name"].split())
    try:
        return parse(Article, {name: value for name, value in values.items() if value is not None})
    except BadInput as error:
        place = say("contact.at_row", file=table.sheet.file, row=row.number)
        raise BadInput("contact.bad_entry", place=place, cause=error.text) from None


def _rate(table: Table, row: Row) -> Decimal | None:
    """Such as "19", "19,00 %" or "USt 19%". Excel keeps a cell that shows 19 % as 0.19."""
    written = " ".join((row.values.get("vat_rate") or "").split())
    if not written or written.casefold() in MISSING:
        return None
    found = _RATE.fullmatch(written)
    if not found:
        raise table.error(row.number, "vat_rate", say("article.bad_rate", value=written))
    rate = Decimal(found[1].replace(",", "."))
    return rate * 100 if rate < 1 and "%" not in written else rate
