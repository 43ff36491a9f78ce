"""Importing a statement: its receipts are kept, and each match becomes a proposal."""

import io
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from zipfile import BadZipFile, ZipFile

from vieraugen.core import audit, proposals
from vieraugen.core.cards import Origin, Source
from vieraugen.core.context import Context
from vieraugen.core.findings import ran
from vieraugen.desks.invoicing.books.actions import PaymentDraft, RecordPayment
from vieraugen.desks.invoicing.books.bank import camt, lines, spreadsheets
from vieraugen.desks.invoicing.books.bank.lines import BankLine, Statement
from vieraugen.desks.invoicing.books.bank.matching import Matcher
from vieraugen.desks.invoicing.uploads import LARGEST_BYTES, LARGEST_MB, FileGiven, read_upload
from vieraugen.errors import BadInput
from vieraugen.services import documents
from vieraugen.services.tables import Conventions, Upload
from vieraugen.services.tables.table import UNSTATED
from vieraugen.store.database import Db
from vieraugen.texts import Text, say

_BEFORE_XML = b"\xef\xbb\xbf\xff\xfe\x00 \t\r\n"
_BATCH = 200


@dataclass(frozen=True)
class StatementImported:
    """Counts of transfers: receipts that are `new` or `known`, and `outgoing` ones left aside."""

    new: int
    known: int
    outgoing: int
    proposals: tuple[int, ...]
    unmatched: tuple[BankLine, ...]
    notes: tuple[Text, ...]

    @property
    def text(self) -> Text:
        counts = {"proposals": len(self.proposals), "unmatched": len(self.unmatched)}
        return say("bank.imported", **vars(self) | counts)


def import_statement(
    ctx: Context,
    file: FileGiven,
    mapping: Mapping[str, str] | None = None,
    conventions: Conventions = UNSTATED,
) -> StatementImported:
    """Importing a file again adds nothing, and tries its unmatched receipts once more."""
    ctx.require_person()
    ctx.require("invoicing", "propose")
    upload = read_upload(file)
    statements = list(_statements(upload, mapping, conventions))
    ids: list[int] = []
    new = 0
    with ctx.store.write() as db:
        document = documents.add(ctx, db, upload.name, "application/octet-stream", upload.content)
        for statement in statements:
            found, added = lines.add_new(
                db, [t for t in statement.transfers if t.amount > 0], document
            )
            ids, new = ids + found, new + added
        audit.record(ctx, db, "bank.imported", f"document {document}", receipts=new)
    proposed, unmatched = _match(
        ctx, ids, Source(say("bank.source", file=upload.name), "/books/bank")
    )
    return StatementImported(
        new=new,
        known=len(ids) - new,
        outgoing=sum(t.amount < 0 for statement in statements for t in statement.transfers),
        proposals=tuple(proposed),
        unmatched=tuple(unmatched),
        notes=tuple(note for statement in statements for note in statement.notes),
    )


def _match(ctx: Context, ids: list[int], source: Source) -> tuple[list[int], list[BankLine]]:
    proposed: list[int] = []
    unmatched = []
    with ctx.store.write() as db:
        matcher = Matcher(db)
        for start in range(0, len(ids), _BATCH):
            batch = lines.bank_lines.c.id.in_(ids[start : start + _BATCH])
            for line in reversed(lines.newest(db, batch, lines.UNPROPOSED)):
                made = _propose(ctx, db, matcher, line, source)
                proposed += made
                if not made:
                    unmatched.append(line)
    return proposed, unmatched


def _propose(ctx: Context, db: Db, matcher: Matcher, line: BankLine, source: Source) -> list[int]:
    made = []
    for share in matcher.shares(line):
        draft = PaymentDraft(invoice=share.number, amount=share.amount, bank_line=line.id)
        origin = Origin((source,), (ran("bank-match", filter(None, [share.doubt])),))
        prepared = proposals.prepare(ctx, db, RecordPayment.name, draft)
        made.append(proposals.add(ctx, db, prepared, origin, None))
        db.execute(lines.bank_proposals.insert().values(proposal_id=made[-1], line_id=line.id))
    return made


def _statements(
    file: Upload, mapping: Mapping[str, str] | None, conventions: Conventions
) -> Iterator[Statement]:
    if file.name.lower().endswith(".zip"):
        yield from map(camt.read, _unpacked(file))
    elif file.content[:200].lstrip(_BEFORE_XML).startswith(b"<"):
        yield camt.read(file)
    else:
        yield spreadsheets.read(file, mapping, conventions)


def _unpacked(file: Upload) -> list[Upload]:
    """Banks hand out camt.053 as a ZIP archive with one file for each day."""
    try:
        with ZipFile(io.BytesIO(file.content)) as archive:
            inside = [
                entry
                for entry in archive.infolist()
                if entry.filename.lower().endswith(".xml") and "__MACOSX" not in entry.filename
            ]
            if sum(entry.file_size for entry in inside) > LARGEST_BYTES:
                raise BadInput("contact.file_too_large", file=file.name, limit=LARGEST_MB)
            if not inside:
                raise BadInput("bank.not_camt", file=file.name)
            return [Upload(entry.filename, archive.read(entry)) for entry in inside]
    except (BadZipFile, RuntimeError) as error:
        raise BadInput("table.unreadable", file=file.name, cause=error) from None
