"""The backup file: a ZIP with each table as JSON Lines, and a manifest that holds their digests."""

import hashlib
import os
import tempfile
import zipfile
import zlib
from base64 import urlsafe_b64decode
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date, datetime
from pathlib import Path
from typing import IO, Any

import sqlalchemy as sa
from pydantic import AwareDatetime, BaseModel
from pydantic_core import from_json, to_json

from vieraugen.errors import BadInput, Refused
from vieraugen.store.backup import schema
from vieraugen.store.database import Db
from vieraugen.store.migrate import branches

Advance = Callable[[int, int], None]
_FORMAT = 1
_MANIFEST = "vieraugen-backup.json"
_LARGEST_MANIFEST = 50 * 2**20
_BATCH_BYTES = 2**20
# What zipfile raises for the various ways in which a file can be broken.
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, RuntimeError, OSError)
_PARSERS: dict[type, Callable[[str], object]] = {
    sa.LargeBinary: urlsafe_b64decode,
    sa.DateTime: datetime.fromisoformat,
    sa.Date: date.fromisoformat,
}


class Label(BaseModel, frozen=True):
    """What a backup holds beside the tables. `jobs`: name and argument of each unfinished one."""

    taken_at: AwareDatetime
    taken_by: int
    audit_intact: bool
    jobs: list[tuple[str, str]]
    settings_file: str


class _Part(BaseModel, frozen=True):
    columns: list[str]
    rows: int
    sha256: str


class _Version(BaseModel, frozen=True):
    format: int
    revisions: tuple[str, ...]


class Manifest(_Version, frozen=True):
    label: Label
    tables: dict[str, _Part]

    @property
    def rows(self) -> int:
        return sum(part.rows for part in self.tables.values())


def write(db: Db, file: Path, label: Label, advance: Advance) -> Manifest:
    """Everything that this transaction sees. `file` appears whole or not at all."""
    revisions = schema.current()
    tables, parts = schema.tables_at(revisions), {}
    with (
        _replacing(file) as out,
        zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        for done, table in enumerate(tables):
            advance(done, len(tables))
            with archive.open(_member(table.name), "w", force_zip64=True) as member:
                parts[table.name] = _write_table(db, table, member)
        manifest = Manifest(format=_FORMAT, revisions=revisions, label=label, tables=parts)
        archive.writestr(_MANIFEST, manifest.model_dump_json(indent=1))
    return manifest


def _write_table(db: Db, table: sa.Table, member: IO[bytes]) -> _Part:
    digest, rows = hashlib.sha256(), 0
    holds_files = any(isinstance(column.type, sa.LargeBinary) for column in table.c)
    query = table.select().order_by(*table.primary_key)
    streamed = query.execution_options(yield_per=1 if holds_files else 200)
    for batch in db.execute(streamed).partitions():
        lines = b"".join(to_json(tuple(row), bytes_mode="base64") + b"\n" for row in batch)
        digest.update(lines)
        member.write(lines)
        rows += len(batch)
    return _Part(columns=table.c.keys(), rows=rows, sha256=digest.hexdigest())


@contextmanager
def _replacing(file: Path) -> Iterator[IO[bytes]]:
    if file.exists() and not _may_be_replaced(file):
        raise Refused("backup.in_the_way", file=file)
    try:
        # mkstemp makes the file readable by its owner only.
        handle, name = tempfile.mkstemp(".part", f".{file.name[:100]}.", file.parent)
        try:
            with os.fdopen(handle, "wb") as out:
                yield out
                out.flush()
                os.fsync(out)
            Path(name).replace(file)
        finally:
            Path(name).unlink(missing_ok=True)
    except OSError as error:
        raise Refused("backup.not_written", file=file, cause=error.strerror) from None


def _may_be_replaced(file: Path) -> bool:
    if not file.is_file():
        return False
    if not zipfile.is_zipfile(file):
        return file.stat().st_size == 0
    return zipfile.Path(file, _MANIFEST).exists()


class Archive:
    """A backup that has been read through once, and found whole and not too new."""

    def __init__(self, file: Path) -> None:
        self.file = file
        with file.open("rb") as source:
            try:
                self.manifest = self._checked(zipfile.ZipFile(source))
            except BadInput:
                raise
            except _DAMAGE as error:
                cause = str(error).partition("\n")[0]
                raise BadInput("backup.damaged", file=file, cause=cause) from None

    def _checked(self, archive: zipfile.ZipFile) -> Manifest:
        with archive.open(_MANIFEST) as member:
            text = member.read(_LARGEST_MANIFEST)
        version = _Version.model_validate_json(text)
        if version.format > _FORMAT or set(version.revisions).difference(*branches().values()):
            raise Refused("backup.newer", file=self.file)
        manifest = Manifest.model_validate_json(text)
        for table in schema.tables_at(manifest.revisions):
            part, digest = manifest.tables[table.name], hashlib.sha256()
            with archive.open(_member(table.name)) as member:
                while chunk := member.read(_BATCH_BYTES):
                    digest.update(chunk)
            if digest.hexdigest() != part.sha256 or set(part.columns) != set(table.c.keys()):
                raise BadInput("backup.altered", file=self.file, table=table.name)
        return manifest

    def batches(self, table: sa.Table) -> Iterator[list[dict[str, Any]]]:
        names = self.manifest.tables[table.name].columns
        parsers = {c.name: _PARSERS[type(c.type)] for c in table.c if type(c.type) in _PARSERS}

        def parsed(line: bytes) -> dict[str, Any]:
            row = dict(zip(names, from_json(line), strict=True))
            return row | {n: parse(row[n]) for n, parse in parsers.items() if row[n] is not None}

        with zipfile.ZipFile(self.file) as archive, archive.open(_member(table.name)) as member:
            while lines := member.readlines(_BATCH_BYTES):
                yield [parsed(line) for line in lines]


def _member(table: str) -> str:
    return f"tables/{table}.jsonl"
