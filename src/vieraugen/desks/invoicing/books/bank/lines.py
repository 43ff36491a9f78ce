"""Money that came in, as the bank reported it."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import date
from decimal import Decimal

import sqlalchemy as sa

from vieraugen.core import cards
from vieraugen.core.blocks import Facts, Table
from vieraugen.desks.invoicing.books.payments import payments
from vieraugen.errors import NotFound
from vieraugen.services.contacts.names import words_of
from vieraugen.store.columns import Cents, has_id, id_column, metadata
from vieraugen.store.database import Db, insert
from vieraugen.texts import Text, money, say

bank_lines = sa.Table(
    "bank_lines",
    metadata,
    id_column(),
    sa.Column("fingerprint", sa.String, nullable=False, unique=True),
    sa.Column("booked_on", sa.Date, nullable=False, index=True),
    sa.Column("amount", Cents, nullable=False),
    sa.Column("payer", sa.String, nullable=False),
    sa.Column("iban", sa.String, nullable=False, index=True),
    sa.Column("purpose", sa.Text, nullable=False),
    sa.Column("statement", sa.ForeignKey("documents.id"), nullable=False),
)
bank_proposals = sa.Table(
    "bank_proposals",
    metadata,
    sa.Column("proposal_id", sa.ForeignKey("proposals.id"), primary_key=True),
    sa.Column("line_id", sa.ForeignKey("bank_lines.id"), nullable=False, index=True),
)


@dataclass(frozen=True)
class Transfer:
    """Negative where money went out."""

    booked_on: date
    amount: Decimal
    payer: str
    iban: str
    purpose: str


@dataclass(frozen=True)
class Statement:
    transfers: list[Transfer]
    notes: list[Text]


@dataclass(frozen=True)
class BankLine(Transfer):
    id: int

    def facts(self) -> Facts:
        return Facts.of(
            (say("bank.line"), say("bank.line_of", amount=money(self.amount), day=self.booked_on)),
            (say("bank.payer"), f"{self.payer} {self.iban}".strip()),
            (say("bank.purpose"), self.purpose),
        )


_LINES = sa.select(*bank_lines.c["booked_on", "amount", "payer", "iban", "purpose", "id"])
_ASSIGNED = (
    sa.select(sa.func.coalesce(sa.func.sum(payments.c.amount), 0))
    .where(payments.c.bank_line == bank_lines.c.id)
    .scalar_subquery()
)
_PROPOSED = sa.exists().where(bank_proposals.c.line_id == bank_lines.c.id)
UNASSIGNED = bank_lines.c.amount > _ASSIGNED
UNPROPOSED = ~_PROPOSED & (_ASSIGNED == 0)
WAITING = _PROPOSED.where(
    bank_proposals.c.proposal_id == cards.proposals.c.id, cards.proposals.c.status == "open"
)


def add_new(db: Db, transfers: Sequence[Transfer], statement: int) -> tuple[list[int], int]:
    """The ids of all the transfers, and how many are new.

    Statements overlap, and a CSV file has no ids. So a transfer is known by what it says, and by
    how many like it stand before it: somebody may well pay the same amount twice in a day.
    """
    seen: Counter[str] = Counter()
    ids, new = [], 0
    for transfer in transfers:
        words = "".join(words_of(f"{transfer.payer} {transfer.purpose}"))
        content = f"{transfer.booked_on} {transfer.amount:.2f} {words}"
        seen[content] += 1
        mark = hashlib.sha256(f"{content} {seen[content]}".encode()).hexdigest()
        known = db.scalar(sa.select(bank_lines.c.id).where(bank_lines.c.fingerprint == mark))
        row = asdict(transfer) | {"fingerprint": mark, "statement": statement}
        ids.append(known or insert(db, bank_lines, **row))
        new += not known
    return ids, new


def newest(
    db: Db, *wanted: sa.ColumnElement[bool], limit: int | None = None, offset: int = 0
) -> list[BankLine]:
    query = _LINES.where(*wanted).order_by(bank_lines.c.booked_on.desc(), bank_lines.c.id.desc())
    return [BankLine(*row) for row in db.execute(query.limit(limit).offset(offset))]


def as_table(listed: Sequence[BankLine]) -> Table:
    head = ["bank.line", "books.paid_on", "bank.payer", "bank.purpose", "books.billed"]
    rows = [(one.id, one.booked_on, one.payer, one.purpose, money(one.amount)) for one in listed]
    return Table.of(map(say, head), rows, [4])


def load(db: Db, line_id: int) -> BankLine:
    found = newest(db, has_id(bank_lines, line_id))
    if not found:
        raise NotFound("bank.unknown_line", id=line_id)
    return found[0]


def unassigned(db: Db, line: BankLine) -> Decimal:
    assigned = sa.select(sa.func.sum(payments.c.amount)).where(payments.c.bank_line == line.id)
    return line.amount - (db.scalar(assigned) or 0)
