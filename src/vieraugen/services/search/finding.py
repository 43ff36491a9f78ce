"""Joins what the words and the meaning find into one list."""

from collections.abc import Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from vieraugen.core.context import Context
from vieraugen.errors import BadInput, ModelError
from vieraugen.services.embedding import vectors
from vieraugen.services.search import meaning
from vieraugen.services.search.index import Source, passages, sources, visible_collections
from vieraugen.services.search.words import by_words
from vieraugen.store.database import Db
from vieraugen.texts import Text, join, say

LONGEST_QUERY = 1_000
# A passage is a hit with half of the words, or this cosine; unrelated texts score about 0.1.
_ENOUGH_WORDS, _NEAR_ENOUGH = 0.5, 0.3
_EMBEDDED_WHILE_WAITING = 48


@dataclass(frozen=True)
class Hit:
    source: Source
    page: int | None
    part: str | None
    scanned: bool
    text: str
    score: float

    @property
    def citation(self) -> Text:
        page = self.page and say("search.page", page=self.page)
        scanned = self.scanned and say("search.scanned")
        return join(filter(None, [self.source.title, self.part, page, scanned]))

    @property
    def link(self) -> str:
        is_in_a_file = self.page and self.source.link.startswith("/files/")
        return f"{self.source.link}#page={self.page}" if is_in_a_file else self.source.link


@dataclass(frozen=True)
class Found:
    """`note` says why the search by meaning was left out or incomplete."""

    hits: tuple[Hit, ...]
    note: Text | None = None


def find(
    ctx: Context,
    query: str,
    collections: Sequence[str] = (),
    limit: int | None = 10,
    *,
    only_words: bool = False,
    wait: bool = True,
) -> Found:
    """Best first. Without `wait`, a model that has yet to be downloaded is not waited for."""
    if len(query) > LONGEST_QUERY:
        raise BadInput("search.too_long", limit=LONGEST_QUERY)
    collections = visible_collections(ctx, collections)
    with ctx.store.read() as db:
        shares = by_words(db, query, collections)
        is_empty = db.scalar(sa.select(passages.c.id).limit(1)) is None
    nearness: dict[int, float] = {}
    note = None
    if ctx.settings.search_by_meaning and query.strip() and not (only_words or is_empty):
        nearness, note = _nearness(ctx, query, collections, list(shares), wait)
    # Both run from 0 to 1, and a passage that is good by both comes first.
    scores = {
        each: shares.get(each, 0) + 1.5 * max(nearness.get(each, 0), 0)
        for each in (*shares, *nearness)
        if shares.get(each, 0) >= _ENOUGH_WORDS or nearness.get(each, 0) >= _NEAR_ENOUGH
    }
    best = sorted(scores, key=lambda each: -scores[each])[:limit]
    with ctx.store.read() as db:
        return Found(_hits(db, {each: scores[each] for each in best}), note)


def _nearness(
    ctx: Context, query: str, collections: Sequence[str], by_their_words: list[int], wait: bool
) -> tuple[dict[int, float], Text | None]:
    if not vectors.is_installed():
        return {}, say("search.not_installed")
    if not (wait or vectors.is_downloaded()):
        meaning.catch_up_later(ctx)
        return {}, say("search.downloading")
    try:
        meaning.catch_up(ctx, _EMBEDDED_WHILE_WAITING, first=by_their_words[:16])
        nearness = meaning.by_meaning(ctx, query, collections)
    except ModelError as error:
        return {}, error.text
    with ctx.store.read() as db:
        behind = meaning.waiting(db)
    if behind:
        meaning.catch_up_later(ctx)
    return nearness, say("search.behind", count=behind) if behind else None


def _hits(db: Db, scores: dict[int, float]) -> tuple[Hit, ...]:
    named = sources.c["collection", "key", "title", "link"]
    query = sa.select(*named, *passages.c["id", "page", "part", "scanned", "text"])
    query = query.select_from(passages.join(sources)).where(passages.c.id.in_(scores))
    rows = {row.id: row for row in db.execute(query)}
    return tuple(
        Hit(Source(*row[:4]), row.page, row.part, row.scanned, row.text, round(score, 3))
        for passage_id, score in scores.items()
        if (row := rows.get(passage_id))
    )
