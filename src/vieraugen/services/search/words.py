"""Search by words, through the database's own full-text index."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from vieraugen.services.search.index import passages, sources, within
from vieraugen.services.search.text import is_prefix, matches, terms_of
from vieraugen.store.database import Db

_FTS = sa.table("search_passages_words", sa.column("rowid"), sa.column("rank"), sa.column("stems"))
_CANDIDATES = 200


def by_words(db: Db, query: str, collections: Sequence[str]) -> dict[int, float]:
    """Passages, best first, each with the share of the query's terms that it has."""
    terms = terms_of(query)
    if not terms:
        return {}
    shares: dict[int, float] = {}
    # Those with every term first, so that a common word cannot crowd them out.
    for needs_all in (True, False)[: len(terms)]:
        select, rank = _matching(db, terms, needs_all, passages.c.id, passages.c.stems)
        select = select.where(within(collections)).order_by(rank, passages.c.id)
        for passage_id, stems in db.execute(select.limit(_CANDIDATES)):
            have = set(stems.split())
            found = sum(any(matches(term, stem) for stem in have) for term in terms)
            shares[passage_id] = found / len(terms)
    return dict(sorted(shares.items(), key=lambda item: -item[1]))


def keys_with_words(db: Db, collection: str, query: str) -> sa.Select[*tuple[Any, ...]]:
    """For a desk's own list: selects the `key` of each source that has all of the words."""
    select = sa.select(sources.c.key).where(sources.c.collection == collection)
    having = [_matching(db, [term], True, passages.c.source_id)[0] for term in terms_of(query)]
    conditions = (sources.c.id.in_(each.correlate(None)) for each in having)
    return select.where(*conditions) if having else select.where(sa.false())


def _matching(
    db: Db, terms: list[str], needs_all: bool, *columns: sa.ColumnElement[Any]
) -> tuple[sa.Select[*tuple[Any, ...]], sa.ColumnElement[Any]]:
    """A term is only letters and digits, so nothing that a user types is query syntax."""
    select = sa.select(*columns).select_from(passages.join(sources))
    if db.dialect.name == "sqlite":
        quoted = (f'"{term}"{"*" * is_prefix(term)}' for term in terms)
        match = _FTS.c.stems.op("MATCH")((" AND " if needs_all else " OR ").join(quoted))
        return select.join(_FTS, _FTS.c.rowid == passages.c.id).where(match), _FTS.c.rank
    simple = sa.literal_column("'simple'", sa.String)
    quoted = (f"'{term}'{':*' * is_prefix(term)}" for term in terms)
    wanted = sa.func.to_tsquery(simple, (" & " if needs_all else " | ").join(quoted))
    document = sa.func.to_tsvector(simple, passages.c.stems)
    return select.where(document.op("@@")(wanted)), sa.func.ts_rank(document, wanted).desc()
