"""The action that erases a person's data (GDPR Art. 17)."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Annotated, Any

import sqlalchemy as sa
from pydantic import Field
from pydantic_core import to_jsonable_python

from vieraugen.core import audit, cards
from vieraugen.core.actions import Action, Delivery
from vieraugen.core.blocks import Block, Facts, Paragraph
from vieraugen.core.context import Context
from vieraugen.core.findings import Checked, Finding, ran
from vieraugen.core.person import Person
from vieraugen.core.records import Line, Record
from vieraugen.errors import BadInput
from vieraugen.services.privacy import files, office_share, plan
from vieraugen.services.privacy.plan import Item
from vieraugen.services.privacy.survey import Who, shares, survey
from vieraugen.store.database import Db
from vieraugen.store.shredding import shred_deleted
from vieraugen.texts import Text, join, say

Records = Annotated[list[Line], Field(max_length=5000)]


class Request(Who):
    """The two lists overrule the plan for single records, named as in `mail 12`."""

    records_to_keep: Records = Field(default_factory=list)
    records_to_release: Records = Field(default_factory=list)


class Erasure(Record):
    """Once it is carried out, it no longer says whom it was about."""

    person: Person
    namesakes: list[str]
    items: list[Item]

    @property
    def going(self) -> list[Item]:
        return [item for item in self.items if item.fate != "kept"]

    def anonymous(self) -> "Erasure":
        items = [item.model_copy(update={"title": "", "link": ""}) for item in self.items]
        return Erasure(person=Person(), namesakes=[], items=items)


class ErasePerson(Action[Request, Erasure]):
    name = office_share.ERASE
    draft = Request
    payload = Erasure
    in_menu = False
    proposer = "administer"

    def complete(self, ctx: Context, db: Db, draft: Request) -> Erasure:
        found = survey(ctx, db, draft)
        known = {holding.record: holding for holding in found.holdings}
        kept, released = set(draft.records_to_keep), set(draft.records_to_release)
        if unknown := sorted((kept | released) - set(known)):
            raise BadInput("privacy.unknown_record", records=plan.records(unknown))
        for record in sorted(released):
            keep = known[record].keep
            if keep and keep.stands(ctx.today()) and not keep.presumed:
                why = say(f"privacy.reason_{keep.reason}")
                raise BadInput("privacy.must_stay", record=record, why=why)
        items = [
            plan.item_of(holding, ctx.today(), kept=record in kept, released=record in released)
            for record, holding in known.items()
        ]
        return Erasure(person=found.person, namesakes=found.namesakes, items=items)

    def check(self, ctx: Context, db: Db, payload: Erasure) -> Iterable[Checked]:
        """Findings outlive the erasure, so they name records, and never the person."""
        yield ran("erasure_person", _about_the_person(payload))
        yield ran("erasure_retention", _about_the_records(ctx, payload))

    def summary(self, payload: Erasure) -> Text:
        terms = (*payload.person.names, *payload.person.addresses)
        going = len(payload.going)
        name = terms[0] if terms else say("privacy.a_person")
        return say("privacy.summary", name=name, going=going, kept=len(payload.items) - going)

    def preview(self, payload: Erasure) -> Sequence[Block]:
        terms = (*payload.person.names, *payload.person.addresses)
        return [
            Facts.of((say("privacy.looked_for"), join(terms) if terms else None)),
            plan.overview(payload.items),
            Paragraph(say("privacy.also_goes"), "quiet"),
            *plan.one_by_one(payload.items),
        ]

    def book(self, ctx: Context, db: Db, payload: Erasure, proposal_id: int) -> int:
        """All of it is in the approval's transaction, so no crash leaves half a person."""
        person = payload.person
        going: defaultdict[str, list[Any]] = defaultdict(list)
        for item in payload.going:
            going[item.kind].append(item.id)
        earlier = office_share.erasures_naming(db, person)
        going["proposal"] += sorted(earlier - {proposal_id})
        subjects = {item.record for item in payload.items if item.fate == "erased"}
        subjects |= {f"proposal {id}" for id in {*earlier, proposal_id}}
        subjects |= office_share.runs_in(db, going["conversation"])
        seqs = _entries_to_erase(db, payload, subjects)
        released = {id for share in shares(ctx) for id in share.erase(ctx, db, person, going)}
        files.drop_unused(db, released, shares(ctx))
        self._forget_whom(db, payload.anonymous(), proposal_id)
        subject = f"proposal {proposal_id}"
        audit.erase(ctx, db, subject, seqs)
        outcome = [item.model_dump(exclude={"title", "link"}) for item in payload.items]
        audit.record(ctx, db, "person.erased", subject, records=outcome)
        return proposal_id

    def _forget_whom(self, db: Db, anonymous: Erasure, proposal_id: int) -> None:
        summary = self.summary(anonymous)
        content = to_jsonable_python({"summary": summary, "payload": anonymous, "draft": {}})
        db.execute(cards.revisions.update().filter_by(proposal_id=proposal_id).values(content))
        cards.update(db, proposal_id, **cards.filtered_by(summary, ()))

    def deliver(self, ctx: Context, payload: Erasure, record_id: int) -> Delivery:
        files.remove_exported_copies(ctx)
        shred_deleted(ctx.store)
        return Delivery(say("privacy.done", count=len(payload.going)))


def _entries_to_erase(db: Db, erasure: Erasure, subjects: set[str]) -> list[int]:
    """Those about a record that goes, and any other that names the person."""
    entries, contents = audit.entries, audit.contents
    kept = {item.record for item in erasure.items if item.fate == "kept"}
    filled = sa.select(entries.c.seq).join(contents, contents.c.seq == entries.c.seq)
    filled = filled.where(entries.c.event.not_in([audit.ERASED, "person.erased"]))
    seqs = {seq for s in subjects for seq in db.scalars(filled.where(entries.c.subject == s))}
    suspects = filled.add_columns(entries.c.subject, contents.c.content)
    suspects = suspects.where(erasure.person.perhaps_in(contents.c.content))
    for seq, subject, content in db.execute(suspects.execution_options(yield_per=100)):
        if subject not in kept and erasure.person.named_in(json.loads(content)):
            seqs.add(seq)
    return sorted(seqs)


def _about_the_person(erasure: Erasure) -> Iterator[Finding]:
    if erasure.namesakes:
        yield Finding.warning("erasure-namesake", records=plan.records(erasure.namesakes))
    for user in (item for item in erasure.items if item.kind == "user"):
        if user.fate == "kept" and user.reason == "active":
            yield Finding.error("erasure-active-user", id=user.id)
        elif user.fate != "kept":
            yield Finding.warning("erasure-user", id=user.id)


def _about_the_records(ctx: Context, erasure: Erasure) -> Iterator[Finding]:
    yield Finding.warning("erasure-final")
    going = erasure.going
    if lapsed := [item.record for item in going if item.until and item.until < ctx.today()]:
        yield Finding.warning("erasure-lapsed", records=plan.records(lapsed))
    papers = ("mail", "sent_mail", "document")
    if letters := [item.record for item in going if item.kind in papers and not item.reason]:
        yield Finding.warning("erasure-letters", records=plan.records(letters))
