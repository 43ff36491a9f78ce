"""An import from start to end, its preview, and how old imported data is."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from tempfile import TemporaryFile

from pydantic import TypeAdapter

from vieraugen.core import audit
from vieraugen.core.context import Context
from vieraugen.core.team import policies
from vieraugen.desks.claims import records
from vieraugen.desks.claims.fields import title
from vieraugen.desks.claims.imports import extras
from vieraugen.desks.claims.imports.merging import Matcher, Merge
from vieraugen.desks.claims.imports.publishing import Publisher
from vieraugen.desks.claims.imports.staging import Progress, Staged, stage
from vieraugen.desks.claims.records import imports
from vieraugen.errors import BadInput
from vieraugen.services.tables import Table
from vieraugen.store.database import Db, insert
from vieraugen.texts import Text, join, say

_SOURCES_NAMED = 3
_SQLITE_CACHE_KIB = 150_000


@dataclass
class Summary:
    """Every row is added, updated or unchanged. A conflict is one field of one claim."""

    source: str
    rows: int
    mapping: dict[str, str]
    kept_columns: list[str]
    added: int = 0
    updated: int = 0
    unchanged: int = 0
    conflicts: int = 0
    notes: list[Text] = field(default_factory=list)

    def count(self, merge: Merge) -> None:
        self.added += len(merge.new["extra"])
        updated = sum(bool(update.changed) for update in merge.updates)
        self.updated += updated
        self.unchanged += len(merge.confirmed) + len(merge.updates) - updated
        self.conflicts += sum(len(update.conflicts) for update in merge.updates)

    def headline(self, key: str = "claims.import.done") -> Text:
        counts = {name: getattr(self, name) for name in ("rows", "added", "updated", "unchanged")}
        return say(key, source=self.source, **counts)


def preview(ctx: Context, table: Table, progress: Progress = lambda _: None) -> Summary:
    """What `run` would do."""
    with _staged(ctx, table, progress) as staged, ctx.store.read() as db:
        matcher, summary = Matcher(db, staged), _summary(table, staged)
        for batch in staged.batches():
            summary.count(matcher.merge(batch))
        summary.notes += _notes(staged, matcher, summary)
        return summary


def run(ctx: Context, table: Table, progress: Progress = lambda _: None) -> Summary:
    """All or nothing. `progress` is told the share that is done."""
    policies.guard_import(ctx, "claim.create", "claim.update")
    with (
        _staged(ctx, table, lambda share: progress(share / 2)) as staged,
        ctx.store.write() as db,
        _room_for_indexes(ctx, db),
    ):
        matcher, summary = Matcher(db, staged), _summary(table, staged)
        origin = {"source": summary.source, "imported_at": ctx.now()}
        import_id = insert(db, imports, **origin, current_claims=staged.rows, summary={})
        publisher = Publisher(ctx, db, import_id)
        for number, batch in enumerate(staged.batches(), 1):
            merge = matcher.merge(batch)
            publisher.write(merge)
            summary.count(merge)
            progress((1 + number / staged.batch_count) / 2)
        publisher.take_over(matcher.taken_over)
        extras.register(db, staged.extras)
        summary.notes += _notes(staged, matcher, summary)
        stored = TypeAdapter(Summary).dump_python(summary, mode="json")
        db.execute(imports.update().where(imports.c.id == import_id).values(summary=stored))
        audit.record(ctx, db, "claims.imported", f"claim_import {import_id}", **stored)
    return summary


def latest(db: Db, limit: int) -> list[tuple[datetime, Summary]]:
    rows = db.execute(imports.select().order_by(imports.c.id.desc()).limit(limit))
    read = TypeAdapter(Summary).validate_python
    return [(row.imported_at, read(row.summary)) for row in rows]


def age(db: Db) -> Text | None:
    """When the imported claims were last refreshed, oldest source first. None if there are none."""
    current = imports.select().where(imports.c.current_claims > 0).order_by(imports.c.id)
    found = [say("claims.age.one", at=i.imported_at, source=i.source) for i in db.execute(current)]
    named = found if len(found) <= _SOURCES_NAMED else [found[0], "…", found[-1]]
    return say("claims.age", imports=join(named, "; ")) if found else None


@contextmanager
def _staged(ctx: Context, table: Table, progress: Progress) -> Iterator[Staged]:
    with ctx.store.read() as db:
        known = records.extras(db)
    with TemporaryFile(dir=ctx.settings.home) as file:
        staged = stage(table, known, file, progress)
        if not staged.rows:
            raise BadInput("claims.import.no_rows", file=table.sheet.file)
        yield staged


@contextmanager
def _room_for_indexes(ctx: Context, db: Db) -> Iterator[None]:
    """With SQLite's default 2 MB of cache, a large import writes each index page many times."""
    if not ctx.store.is_sqlite:
        yield
        return
    usual = db.exec_driver_sql("PRAGMA cache_size").scalar_one()
    db.exec_driver_sql(f"PRAGMA cache_size = -{_SQLITE_CACHE_KIB}")
    try:
        yield
    finally:
        db.exec_driver_sql(f"PRAGMA cache_size = {usual}")


def _summary(table: Table, staged: Staged) -> Summary:
    return Summary(table.sheet.file, staged.rows, table.mapping, table.unmapped, notes=table.notes)


def _notes(staged: Staged, matcher: Matcher, summary: Summary) -> Iterator[Text]:
    if staged.unnumbered:
        yield say("claims.import.unnumbered", count=staged.unnumbered)
    if repeated := staged.repeated_numbers:
        yield say("claims.import.repeated", count=len(repeated), example=min(repeated))
    if staged.identical_rows:
        yield say("claims.import.identical", count=staged.identical_rows)
    if matcher.unmatched:
        yield say("claims.import.unmatched", count=matcher.unmatched)
    if summary.conflicts:
        yield say("claims.import.conflicts", count=summary.conflicts)
    for name in ("estimated_cost", "received_at"):
        if name not in summary.mapping and summary.added:
            yield say("claims.import.without", what=title(name), field=name)
