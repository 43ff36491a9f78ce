"""What the firm sells, with its prices."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from typing import Annotated

import sqlalchemy as sa
from pydantic import Field

from vieraugen.core.actions import Action, Delivery
from vieraugen.core.blocks import Block, Facts
from vieraugen.core.context import Context
from vieraugen.core.findings import Checked, Finding, ran
from vieraugen.core.records import Line, Record, field_label
from vieraugen.desks.invoicing.drafts import Percent, Price
from vieraugen.store.columns import id_column, metadata
from vieraugen.store.database import Db, insert
from vieraugen.texts import Text, money, say

_ALIKE = 88
articles = sa.Table(
    "articles",
    metadata,
    id_column(),
    sa.Column("name_key", sa.String, nullable=False, unique=True),
    sa.Column("number_key", sa.String, unique=True),
    sa.Column("details", sa.JSON, nullable=False),
)


class Article(Record):
    """`unit_price` is without VAT. Without `vat_rate`, the company's rate applies."""

    name: Annotated[Line, Field(min_length=1)]
    unit_price: Price
    unit: Annotated[Line, Field(max_length=20)] = ""
    vat_rate: Percent | None = None
    article_number: Line = ""
    description: Annotated[str, Field(max_length=1500)] = ""


class ArticleChange(Article):
    """`price_before` is None for a new article."""

    price_before: Decimal | None


def find(db: Db, name_or_number: str) -> Article | None:
    by_number = articles.c.number_key == name_or_number.casefold()
    return named(db, name_or_number) or _one(db, by_number)


def resembling(db: Db, name: str) -> Article | None:
    """The only article with much the same name: in the plural, mistyped, or without its hyphen."""
    from rapidfuzz import fuzz, process, utils

    names = db.scalars(sa.select(articles.c.name_key)).all()
    near = process.extract(
        name, names, scorer=fuzz.ratio, processor=utils.default_process, score_cutoff=_ALIKE
    )
    # "Paket 2" is not "Paket 3".
    same = [key for key, _, _ in near if re.findall(r"\d+", key) == re.findall(r"\d+", name)]
    return named(db, same[0]) if len(same) == 1 else None


def named(db: Db, name: str) -> Article | None:
    return _one(db, articles.c.name_key == name.casefold())


def listing(db: Db, *wanted: sa.ColumnElement[bool]) -> list[Article]:
    stored = db.scalars(sa.select(articles.c.details).where(*wanted).order_by(articles.c.name_key))
    return [Article.model_validate(details) for details in stored]


def save(ctx: Context, db: Db, article: Article) -> int:
    """Adds the article, or replaces the one of that name."""
    ctx.require_person()
    values = {
        "name_key": article.name.casefold(),
        "number_key": article.article_number.casefold() or None,
        "details": article.model_dump(mode="json", include=set(Article.model_fields)),
    }
    same_name = articles.update().where(articles.c.name_key == values["name_key"])
    replaced = db.scalar(same_name.values(values).returning(articles.c.id))
    return replaced or insert(db, articles, **values)


def _one(db: Db, condition: sa.ColumnElement[bool]) -> Article | None:
    details = db.scalar(sa.select(articles.c.details).where(condition))
    return Article.model_validate(details) if details else None


class SaveArticle(Action[Article, ArticleChange]):
    name = "article.save"
    draft = Article
    payload = ArticleChange

    def complete(self, ctx: Context, db: Db, draft: Article) -> ArticleChange:
        before = named(db, draft.name)
        return ArticleChange(**dict(draft), price_before=before.unit_price if before else None)

    def check(self, ctx: Context, db: Db, payload: ArticleChange) -> Iterable[Checked]:
        yield ran("article-number", number_is_free(db, payload))

    def summary(self, payload: ArticleChange) -> Text:
        return say("article.summary", name=payload.name, price=money(payload.unit_price))

    def preview(self, payload: ArticleChange) -> Sequence[Block]:
        prices = {"unit_price", "price_before"}
        facts = (
            (field_label(name), money(value) if name in prices and value is not None else value)
            for name, value in payload
        )
        return [Facts.of(*facts)]

    def book(self, ctx: Context, db: Db, payload: ArticleChange, proposal_id: int) -> int:
        return save(ctx, db, payload)

    def deliver(self, ctx: Context, payload: ArticleChange, record_id: int) -> Delivery:
        return Delivery(say("article.saved", name=payload.name), link="/articles")

    def suggestions(self, ctx: Context, db: Db) -> Mapping[str, Sequence[str]]:
        return {"name": [article.name for article in listing(db)]}


def number_is_free(db: Db, article: Article) -> Iterator[Finding]:
    holder = _one(db, articles.c.number_key == article.article_number.casefold())
    if holder and holder.name.casefold() != article.name.casefold():
        yield Finding.error("article-number-taken", field="article_number", name=holder.name)
