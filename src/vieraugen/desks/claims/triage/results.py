"""What triage has found out about each mail, and which mails wait for it."""

from collections.abc import Iterable
from typing import Literal, get_args

import sqlalchemy as sa
from pydantic import BaseModel

from vieraugen.core import cards
from vieraugen.desks.claims.fields import title
from vieraugen.desks.claims.records import claims
from vieraugen.desks.claims.triage.passages import Passage
from vieraugen.services.mail.mailbox import mails
from vieraugen.store.columns import metadata
from vieraugen.store.database import Db
from vieraugen.texts import Text, say

Category = Literal[
    "to_respond", "action_needed", "notification", "for_information", "meeting", "completed"
]
CATEGORIES: tuple[Category, ...] = get_args(Category)

triaged = sa.Table(
    "mail_triage",
    metadata,
    sa.Column("mail_id", sa.ForeignKey(mails.c.id), primary_key=True),
    sa.Column("category", sa.String, index=True),
    sa.Column("summary", sa.Text, nullable=False),
    sa.Column("claim_id", sa.Integer, index=True),
    sa.Column("fields", sa.JSON, nullable=False),
    sa.Column("remarks", sa.JSON, nullable=False),
    sa.Column("model", sa.String),
)
mail_cards = sa.Table(
    "mail_proposals",
    metadata,
    sa.Column("mail_id", sa.ForeignKey(mails.c.id), primary_key=True),
    sa.Column("proposal_id", sa.ForeignKey(cards.proposals.c.id), primary_key=True),
)
NOT_TRIAGED = ~sa.exists().where(triaged.c.mail_id == mails.c.id)


class Traced(BaseModel, frozen=True, defer_build=True):
    """A claim's field, as shown, with the passage that it came from."""

    field: str
    value: Text
    passage: Passage

    @property
    def title(self) -> Text:
        return title(self.field)


class Triage(BaseModel, frozen=True, defer_build=True):
    """Category and summary are the model's. Without one, they stay empty."""

    mail_id: int
    category: Category | None
    summary: str
    claim_id: int | None
    claim_number: str | None
    fields: tuple[Traced, ...]
    remarks: tuple[Text, ...]
    model: str | None
    proposals: tuple[int, ...]

    @property
    def category_title(self) -> Text | None:
        return say(f"triage.category.{self.category}") if self.category else None


def quotation(passage: Passage) -> Text:
    key = "triage.quote_attachment" if passage.attachment else "triage.quote"
    return say(key, text=passage.text, name=passage.attachment)


def of_mails(db: Db, mail_ids: Iterable[int]) -> dict[int, Triage]:
    """The claim is the one that a person filed the mail to; until then, the one that matched."""
    found = {}
    for row in db.execute(triaged.select().where(triaged.c.mail_id.in_(list(mail_ids)))).all():
        claim_id = db.scalar(_filed_to(mail_cards.c.mail_id == row.mail_id)) or row.claim_id
        number = db.scalar(sa.select(claims.c.claim_number).where(claims.c.id == claim_id))
        current = {"claim_id": claim_id, "claim_number": number}
        proposals = {"proposals": card_ids(db, row.mail_id)}
        found[row.mail_id] = Triage.model_validate(row._asdict() | current | proposals)
    return found


def card_ids(db: Db, mail_id: int) -> list[int]:
    query = sa.select(mail_cards.c.proposal_id).filter_by(mail_id=mail_id)
    return list(db.scalars(query.order_by(mail_cards.c.proposal_id)))


def claims_of_thread(db: Db, thread: str) -> list[int]:
    return list(db.scalars(_filed_to(mail_cards.c.mail_id.in_(_mails_of(thread)))))


def waiting_claim_of_thread(db: Db, thread: str) -> int | None:
    """A proposal for a new claim that an earlier mail of the thread has led to."""
    query: sa.Select[int] = sa.select(cards.proposals.c.id).join(mail_cards)
    waiting = (cards.proposals.c.action == "claim.create", cards.proposals.c.status == "open")
    return db.scalar(query.where(*waiting, mail_cards.c.mail_id.in_(_mails_of(thread))).limit(1))


def about_claim(claim_id: int) -> sa.ColumnElement[bool]:
    """A condition on mails."""
    matched = sa.select(triaged.c.mail_id).where(triaged.c.claim_id == claim_id)
    filed = _filed_to(cards.proposals.c.record_id == claim_id)
    return mails.c.id.in_(matched) | mails.c.id.in_(filed.with_only_columns(mail_cards.c.mail_id))


def _mails_of(thread: str) -> sa.Select[int]:
    return sa.select(mails.c.id).where(mails.c.thread == thread)


def _filed_to(wanted: sa.ColumnElement[bool]) -> sa.Select[int]:
    proposals = cards.proposals
    return (
        sa.select(proposals.c.record_id)
        .join_from(proposals, mail_cards)
        .where(wanted, proposals.c.action.in_(("claim.create", "claim.update")))
        .where(proposals.c.record_id.is_not(None))
        .order_by(proposals.c.id.desc())
    )
