"""Search by meaning. A passage's vector is made after it was stored, and never in a transaction."""

import heapq
import logging
from collections.abc import Callable, Sequence

import sqlalchemy as sa

from vieraugen.core.context import Context
from vieraugen.errors import ModelError
from vieraugen.services.embedding import vectors
from vieraugen.services.search.index import passages, sources, within
from vieraugen.store.database import Db

log = logging.getLogger(__name__)
EMBED = "search.embed"
_BATCH, _SCAN_BATCH, _CANDIDATES = 8, 5_000, 30


def is_on(ctx: Context) -> bool:
    return ctx.settings.search_by_meaning and vectors.is_installed()


def waiting(db: Db) -> int:
    return db.scalar(sa.select(sa.func.count()).where(~passages.c.embedded)) or 0


def catch_up(
    ctx: Context,
    most: int | None = None,
    first: Sequence[int] = (),
    advance: Callable[[int], None] = lambda done: None,
) -> None:
    """Makes the missing vectors: those of `first`, then the newest."""
    import numpy as np

    query = sa.select(passages.c.id, passages.c.text).where(~passages.c.embedded).limit(_BATCH)
    done = 0
    while most is None or done < most:
        with ctx.store.read() as db:
            rows = db.execute(query.where(passages.c.id.in_(first))).all()
            rows = rows or db.execute(query.order_by(passages.c.id.desc())).all()
        if not rows:
            return
        embedded = vectors.embed([row.text for row in rows]).astype(np.float16)
        with ctx.store.write() as db:
            for row, vector in zip(rows, embedded, strict=True):
                # SQLite gives a removed passage's id to the next one.
                same = passages.update().where(passages.c.id == row.id, passages.c.text == row.text)
                db.execute(same.values(vector=vector.tobytes(), embedded=True))
        done += len(rows)
        advance(done)


def catch_up_later(ctx: Context) -> None:
    """Leaves the work to a worker, unless one is at it already."""
    running = f"job {EMBED} "
    if is_on(ctx) and ctx.leases.take(running):
        ctx.leases.release(running)
        ctx.jobs.prepare()
        with ctx.store.write() as db:
            ctx.jobs.enqueue(db, EMBED, "")


def embed_job(ctx: Context, _: str) -> None:
    try:
        catch_up(ctx)
    except ModelError as error:
        log.warning("%s", error)


def by_meaning(ctx: Context, query: str, collections: Sequence[str]) -> dict[int, float]:
    """The nearest passages, best first, each with its cosine similarity to the query."""
    import numpy as np

    wanted = vectors.embed([query])[0]
    select = sa.select(passages.c.id, passages.c.vector).join(sources)
    select = select.where(passages.c.embedded, within(collections))
    best: list[tuple[float, int]] = []
    with ctx.store.read() as db:
        for rows in db.execute(select.execution_options(yield_per=_SCAN_BATCH)).partitions():
            ids, packed = zip(*rows, strict=True)
            matrix = np.frombuffer(b"".join(packed), np.float16).reshape(len(ids), -1)
            scores = (matrix.astype(np.float32) @ wanted).tolist()
            best = heapq.nlargest(_CANDIDATES, [*best, *zip(scores, ids, strict=True)])
    return {passage_id: score for score, passage_id in best}
