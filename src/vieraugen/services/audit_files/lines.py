"""The audit log as JSON Lines. The format is described in docs/audit.md."""

from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

import sqlalchemy as sa
from pydantic import BaseModel, TypeAdapter, ValidationError
from pydantic_core import to_json

from vieraugen.core import audit
from vieraugen.core.actors import users
from vieraugen.core.audit import Checkpoint, Verdict, chain
from vieraugen.core.audit.chain import Sealed
from vieraugen.core.context import Context
from vieraugen.core.roles import OFFICE
from vieraugen.errors import BadInput
from vieraugen.texts import say

_LONGEST_LINE = 256 * 2**20
_BOM = b"\xef\xbb\xbf"
_ENTRY = TypeAdapter(Sealed)


class _End(BaseModel, defer_build=True):
    checkpoint: Checkpoint


def note_export(ctx: Context, kind: str) -> None:
    ctx.require(OFFICE, "view")
    with ctx.store.write() as db:
        audit.record(ctx, db, "audit.exported", "audit", format=kind)


def write(ctx: Context, file: IO[bytes]) -> Checkpoint:
    """Every entry, then a line with the checkpoint and the users' names."""
    note_export(ctx, "jsonl")
    with ctx.store.read() as db:
        for entry in chain.sealed(db):
            file.write(to_json(entry) + b"\n")
        end = audit.checkpoint(db)
        names = dict(db.execute(sa.select(users.c.id, users.c.name)).all())
    file.write(to_json({"checkpoint": end, "at": ctx.now(), "users": names}) + b"\n")
    return end


def checkpoint_line(ctx: Context) -> dict[str, Any]:
    ctx.require(OFFICE, "view")
    with ctx.store.read() as db:
        return {"checkpoint": audit.checkpoint(db), "at": ctx.now()}


def read_checkpoint(path: Path) -> Checkpoint:
    """From a checkpoint file, or from the last line of an export."""
    last, whole = b"", b""
    for number, last in _lines(path):
        whole = whole + last if number <= 20 else b""
    for candidate in (last, whole):  # an editor may have spread the one line over several
        if end := _end_in(candidate):
            return end
    raise BadInput("audit.no_checkpoint", file=path)


def verify(path: Path, known: Checkpoint | None = None) -> Verdict:
    """An export must end with its own checkpoint, so that a cut-off copy is noticed."""
    ends: list[Checkpoint] = []
    last = Checkpoint(0, "")

    def entries() -> Iterator[Sealed]:
        nonlocal last
        for number, line in _lines(path):
            if ends:
                raise BadInput("audit.bad_line", file=path, line=number)
            if entry := _entry_in(line):
                last = Checkpoint(entry.seq, entry.hash)
                yield entry
            elif end := _end_in(line):
                ends.append(end)
            else:
                raise BadInput("audit.bad_line", file=path, line=number)

    try:
        verdict = chain.verify_entries(entries(), known)
    except BadInput as error:
        return Verdict(False, last.entries, error.text)
    if verdict.ok and ends != [last]:
        return Verdict(False, last.entries, say("audit.no_end", file=path, seq=last.entries))
    return verdict


def _lines(path: Path) -> Iterator[tuple[int, bytes]]:
    with path.open("rb") as file:
        for number, line in enumerate(iter(lambda: file.readline(_LONGEST_LINE), b""), 1):
            if line.strip():
                yield number, line.removeprefix(_BOM)


def _entry_in(line: bytes) -> Sealed | None:
    try:
        return _ENTRY.validate_json(line)
    except ValidationError:
        return None


def _end_in(line: bytes) -> Checkpoint | None:
    try:
        return _End.model_validate_json(line).checkpoint
    except ValidationError:
        return None
