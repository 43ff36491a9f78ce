"""Opening a claim and changing one."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import sqlalchemy as sa

from vieraugen.core.actions import Action, Delivery, Stakes
from vieraugen.core.blocks import Block, Facts, Table
from vieraugen.core.context import Context
from vieraugen.core.findings import Checked, Finding, ran
from vieraugen.core.records import Record
from vieraugen.desks.claims import checks, indicators, records
from vieraugen.desks.claims.drafts import (
    Attached,
    ChangedClaim,
    ClaimChange,
    ClaimDraft,
    ClaimFields,
    NewClaim,
)
from vieraugen.desks.claims.fields import shown, title
from vieraugen.desks.claims.records import Claim, claim_documents, claims, conflicts
from vieraugen.errors import BadInput
from vieraugen.services import documents, search
from vieraugen.store.database import Db
from vieraugen.texts import Text, join, say

D = TypeVar("D", bound=Record)
P = TypeVar("P", NewClaim, ChangedClaim)
_AMOUNTS = ("estimated_cost", "reserve", "paid")


class _ClaimAction(Action[D, P]):
    def deliver(self, ctx: Context, payload: P, record_id: int) -> Delivery:
        with ctx.store.read() as db:
            claim = records.load(db, record_id)
            held = sa.select(claim_documents.c.document_id).filter_by(claim_id=record_id)
            files = db.scalars(held).all()
        search.put_files(ctx, "claims", files)
        return Delivery(say(f"{self.name}.done", number=claim.claim_number), link=claim.link)

    def share_files(self, ctx: Context, db: Db, payload: P) -> None:
        documents.share(ctx, db, (file.id for file in payload.documents))

    def suggestions(self, ctx: Context, db: Db) -> Mapping[str, Sequence[str]]:
        return {"status": records.statuses(db), "assignee": records.distinct(db, claims.c.assignee)}


class CreateClaim(_ClaimAction[ClaimDraft, NewClaim]):
    name = "claim.create"
    draft = ClaimDraft
    payload = NewClaim

    def complete(self, ctx: Context, db: Db, draft: ClaimDraft) -> NewClaim:
        values = _given(db, draft)
        values.setdefault("status", records.STATUSES[0])
        values.setdefault("received_at", ctx.today())
        attached = _named(db, draft.documents)
        return NewClaim(claim_number=draft.claim_number or None, documents=attached, **values)

    def check(self, ctx: Context, db: Db, payload: NewClaim) -> Iterable[Checked]:
        values = {name: getattr(payload, name) for name in ClaimFields.model_fields}
        claim = Claim(0, payload.claim_number or "", received_time="", extra={}, **values)
        yield ran("claim-number", checks.number_is_free(db, claim))
        yield ran("claim-details", checks.details(ctx, db, claim, set(payload.given())))
        yield ran("claim-identifiable", checks.identifiable(claim))
        yield ran("claim-indicators", indicators.of(db, claim))

    def stakes(self, ctx: Context, db: Db, payload: NewClaim) -> Iterator[Stakes]:
        return (Stakes(getattr(payload, name)) for name in _AMOUNTS)

    def summary(self, payload: NewClaim) -> Text:
        cost = shown(payload.estimated_cost) if payload.estimated_cost is not None else None
        parts = (payload.claim_number, payload.claimant_name or payload.policy_number, cost)
        return say("claim.create.summary", what=join(filter(None, parts)))

    def preview(self, payload: NewClaim) -> Sequence[Block]:
        number = payload.claim_number or say("claim.number_on_approval")
        facts = [(title(name), shown(value)) for name, value in payload.given().items()]
        return [Facts.of((title("claim_number"), number), *facts, _files(payload.documents))]

    def book(self, ctx: Context, db: Db, payload: NewClaim, proposal_id: int) -> int:
        return open_claim(ctx, db, payload, proposal_id)


class UpdateClaim(_ClaimAction[ClaimChange, ChangedClaim]):
    name = "claim.update"
    in_menu = False
    draft = ClaimChange
    payload = ChangedClaim

    def complete(self, ctx: Context, db: Db, draft: ClaimChange) -> ChangedClaim:
        if unknown := [name for name in draft.clear if name not in ClaimFields.model_fields]:
            known = ", ".join(ClaimFields.model_fields)
            raise BadInput("table.unknown_field", field=unknown[0], known=known)
        claim = records.find(db, draft.claim)
        wanted = dict.fromkeys(draft.clear) | _given(db, draft)
        disputed = sa.select(conflicts.c.field).where(conflicts.c.claim_id == claim.id)
        held = sa.select(claim_documents.c.document_id).filter_by(claim_id=claim.id)
        already = set(db.scalars(held))
        return ChangedClaim(
            claim_id=claim.id,
            claim_number=claim.claim_number,
            claimant_name=claim.claimant_name,
            changes={
                name: (records.stored(getattr(claim, name)), records.stored(value))
                for name, value in wanted.items()
                if value != getattr(claim, name)
            },
            settles=tuple(sorted(wanted.keys() & set(db.scalars(disputed)))),
            documents=_named(db, (d for d in draft.documents if d not in already)),
            history_note=draft.history_note,
        )

    def check(self, ctx: Context, db: Db, payload: ChangedClaim) -> Iterable[Checked]:
        before = records.load(db, payload.claim_id)
        after = replace(before, **_after(payload))
        yield ran("claim-changes", _something_changes(payload))
        yield ran("claim-details", checks.details(ctx, db, after, set(payload.changes)))
        found = list(indicators.of(db, after))
        decides = after.status != before.status and after.status not in records.open_statuses(db)
        costs = payload.changes.keys() & {"paid", "estimated_cost"}
        if not (decides or costs or payload.documents):
            # What was known before is no reason to doubt a note or a new handler.
            known = list(indicators.of(db, before))
            found = [replace(each, severity="info") if each in known else each for each in found]
        yield ran("claim-indicators", found)

    def stakes(self, ctx: Context, db: Db, payload: ChangedClaim) -> Iterator[Stakes]:
        """A new status, such as a release for payment, concerns all of the claim's amounts."""
        before = records.load(db, payload.claim_id)
        for name in _AMOUNTS:
            if name in payload.changes or "status" in payload.changes:
                yield Stakes(getattr(before, name))
                yield Stakes(_after(payload).get(name))

    def summary(self, payload: ChangedClaim) -> Text:
        parts = [title(name) for name in dict.fromkeys((*payload.changes, *payload.settles))]
        parts += [title("documents")] if payload.documents else []
        parts += [title("history_note")] if payload.history_note else []
        return say("claim.update.summary", number=payload.claim_number, what=join(parts))

    def preview(self, payload: ChangedClaim) -> Sequence[Block]:
        facts = Facts.of(
            (title("claim_number"), payload.claim_number),
            (title("claimant_name"), payload.claimant_name),
            (say("claim.settles"), join(map(title, payload.settles)) if payload.settles else None),
            _files(payload.documents),
            (title("history_note"), payload.history_note),
        )
        head = (say("claim.field"), say("claim.before"), say("claim.after"))
        rows = [
            (title(name), *(shown(records.typed(name, value)) for value in change))
            for name, change in payload.changes.items()
        ]
        return [facts, Table.of(head, rows)] if rows else [facts]

    def book(self, ctx: Context, db: Db, payload: ChangedClaim, proposal_id: int) -> int:
        this = claims.c.id == payload.claim_id
        row = db.execute(claims.select().where(this)).one()
        values = _after(payload)
        search = records.search_text(map({**row._asdict(), **values}.get, records.SEARCHED))
        source = {name: old for name, (old, _) in payload.changes.items()} | (row.overridden or {})
        db.execute(
            claims.update().where(this).values(**values, search_text=search, overridden=source)
        )
        settled = conflicts.delete().filter_by(claim_id=payload.claim_id)
        db.execute(settled.where(conflicts.c.field.in_(payload.settles)))
        entry = {"fields": payload.changes, "note": payload.history_note or None}
        _file(ctx, db, payload.claim_id, payload.documents, proposal_id=proposal_id, **entry)
        return payload.claim_id


def open_claim(ctx: Context, db: Db, new: NewClaim, proposal_id: int | None) -> int:
    claim_id, values = records.last_id(db) + 1, new.given()
    row = values | {"claim_number": new.claim_number or records.generated_number(claim_id)}
    row["search_text"] = records.search_text(map(row.get, records.SEARCHED))
    db.execute(claims.insert().values(id=claim_id, overridden=dict.fromkeys(values), **row))
    _file(ctx, db, claim_id, new.documents, proposal_id=proposal_id, fields={}, opened=True)
    return claim_id


def _file(ctx: Context, db: Db, claim_id: int, files: Sequence[Attached], **entry: Any) -> None:
    """Attaches the documents, and writes the entry in the claim's history."""
    for file in files:
        db.execute(claim_documents.insert().values(claim_id=claim_id, document_id=file.id))
    if files:
        entry["fields"] = entry["fields"] | {"documents": (None, _files(files)[1])}
    who = {"claim_id": claim_id, "at": ctx.now(), "user_id": ctx.actor.id}
    db.execute(records.changes.insert().values(**who, **entry))


def _given(db: Db, draft: ClaimFields) -> dict[str, Any]:
    values = draft.given()
    if draft.status:
        spelling = {status.casefold(): status for status in records.statuses(db)}
        values["status"] = spelling.get(draft.status.casefold(), draft.status)
    return values


def _after(payload: ChangedClaim) -> dict[str, Any]:
    return {name: records.typed(name, new) for name, (_, new) in payload.changes.items()}


def _named(db: Db, ids: Iterable[int]) -> tuple[Attached, ...]:
    return tuple(Attached(id=id_, name=documents.name_of(db, id_)) for id_ in dict.fromkeys(ids))


def _files(attached: Sequence[Attached]) -> tuple[Text, str]:
    return title("documents"), ", ".join(file.name for file in attached)


def _something_changes(payload: ChangedClaim) -> Iterator[Finding]:
    if not (payload.changes or payload.settles or payload.documents or payload.history_note):
        yield Finding.error("claim-unchanged")
