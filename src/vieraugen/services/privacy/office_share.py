"""What the core holds about a person: their account, settings, conversations and cards."""

from collections.abc import Iterable

import sqlalchemy as sa
from pydantic_core import to_jsonable_python

from vieraugen.core import audit, cards
from vieraugen.core.actors import tokens, users
from vieraugen.core.cards import Origin, proposals, revisions
from vieraugen.core.context import Context
from vieraugen.core.idempotency import idempotency_keys
from vieraugen.core.person import GAP, Person
from vieraugen.core.preferences import preferences
from vieraugen.core.proposals import withdraw
from vieraugen.core.runs import events, runs
from vieraugen.core.shares import Going, Holding, Identity, Keep, Share, delete_rows
from vieraugen.store.database import Db
from vieraugen.texts import say

ERASE = "person.erase"


class Users(Share):
    """The account stays as a number, since the audit log and the cards point to it."""

    def identities(self, db: Db, person: Person) -> Iterable[Identity]:
        for user in db.execute(users.select().where(users.c.id.in_(_accounts(db, person)))):
            yield Identity(f"user {user.id}", user.name, user.email or "")

    def find(self, ctx: Context, db: Db, person: Person) -> Iterable[Holding]:
        for user in db.execute(users.select().where(users.c.id.in_(_accounts(db, person)))):
            account = sa.select(*users.c["id", "name", "email", "roles", "oidc_subject"])
            deeds = sa.select(*audit.entries.c["seq", "at", "event", "subject"])
            rows = (account.filter_by(id=user.id), deeds.filter_by(actor_id=user.id))
            keep = None if user.disabled else Keep("active")
            yield Holding("user", user.id, user.name, own=True, keep=keep, rows=rows)

    def erase(self, ctx: Context, db: Db, person: Person, going: Going) -> Iterable[int]:
        delete_rows(db, tokens.c.user_id, going["user"])
        blank = dict.fromkeys(("email", "password_hash", "oidc_issuer", "oidc_subject"))
        for id in going["user"]:
            name = say("privacy.former_user", id=id)(ctx.language)
            db.execute(users.update().filter_by(id=id).values(name=name, roles={}, **blank))
        return ()


def _accounts(db: Db, person: Person) -> set[int]:
    return person.keys(db, users.c.id, users.c.name, users.c.email)


class SettingsShare(Share):
    """Without rows, since settings hold passwords."""

    def find(self, ctx: Context, db: Db, person: Person) -> Iterable[Holding]:
        for key in sorted(person.keys(db, preferences.c.key, preferences.c.value)):
            yield Holding("settings", key, link=f"/settings/{key}", keep=Keep("settings"))


class ApiAnswers(Share):
    """Copies of records, kept for a day. The key stays, so that its request is not done again."""

    def erase(self, ctx: Context, db: Db, person: Person, going: Going) -> Iterable[int]:
        stored = sa.select(*idempotency_keys.c["digest", "answer"])
        answers = db.execute(stored.where(idempotency_keys.c.answer != b""))
        for digest in [key for key, answer in answers if _tells_of(person, answer)]:
            this = idempotency_keys.update().filter_by(digest=digest)
            db.execute(this.values(status=None, answer=None))
        return ()


def _tells_of(person: Person, answer: bytes) -> bool:
    return person.named_in(answer.decode(errors="replace").replace("\\n", " "))


class Conversations(Share):
    """All turns of one go together, since later ones say "she". Counts and timings stay."""

    def find(self, ctx: Context, db: Db, person: Person) -> Iterable[Holding]:
        naming = person.keys(db, runs.c.id, runs.c.request, runs.c.report)
        naming |= person.keys(db, events.c.run_id, events.c.data)
        theirs = sa.select(runs.c.conversation).where(runs.c.user_id.in_(_accounts(db, person)))
        own = set(db.scalars(theirs))
        name = sa.select(runs.c.conversation)
        others = {db.scalars(name.filter_by(id=id)).one() for id in naming}
        for conversation in sorted(own | others):
            turns = sa.select(*runs.c["id", "started_at", "request", "report"])
            turns = turns.filter_by(conversation=conversation).order_by(runs.c.id)
            # A conversation is named by its first run: its own name may be anything.
            first = db.scalars(turns.limit(1)).one()
            is_own = conversation in own
            rows = turns.with_only_columns(runs.c.started_at, runs.c.request) if is_own else turns
            yield Holding("conversation", first, own=is_own, rows=(rows,))

    def erase(self, ctx: Context, db: Db, person: Person, going: Going) -> Iterable[int]:
        for run in _runs(db, going["conversation"]):
            counts = {name: value for name, value in run.report.items() if isinstance(value, int)}
            db.execute(runs.update().filter_by(id=run.id).values(request=GAP, report=counts))
            telling = events.c.kind.not_in(("model", "node"))
            db.execute(events.delete().where(events.c.run_id == run.id, telling))
        return ()


def runs_in(db: Db, conversations: list[int]) -> set[str]:
    """As subjects of the audit log."""
    return {f"run {run.id}" for run in _runs(db, conversations)}


def _runs(db: Db, conversations: list[int]) -> Iterable[sa.Row[int, dict[str, object]]]:
    for first in conversations:
        name = db.scalar(sa.select(runs.c.conversation).filter_by(id=first))
        yield from db.execute(
            sa.select(runs.c.id, runs.c.report).filter_by(conversation=name)
        ).all()


class Cards(Share):
    """A card keeps who asked, which model drafted, which checks ran and who decided."""

    def find(self, ctx: Context, db: Db, person: Person) -> Iterable[Holding]:
        for id in sorted(_naming(db, person)):
            # Counting erasures in would change an erasure's own plan by proposing it.
            if (card := cards.load(db, id)).action != ERASE:
                yield _holding(ctx, card)

    def erase(self, ctx: Context, db: Db, person: Person, going: Going) -> Iterable[int]:
        summary = say("privacy.erased_card")
        for id in going["proposal"]:
            for row in db.execute(revisions.select().filter_by(proposal_id=id)).all():
                checks = [{"name": check["name"]} for check in row.checks + row.origin["checks"]]
                blank = to_jsonable_python({"summary": summary, "origin": Origin()})
                this = revisions.update().filter_by(proposal_id=id, revision=row.revision)
                db.execute(this.values(draft={}, payload={}, checks=checks, **blank))
            cards.update(db, id, result=None, reason="", **cards.filtered_by(summary, ()))
            if cards.load(db, id).status in ("open", "failed"):
                withdraw(ctx, db, id)
        return ()


def cards_where(ctx: Context, db: Db, *conditions: sa.ColumnElement[bool]) -> list[Holding]:
    """For the cards behind a person's record, which may have another name or none."""
    return [_holding(ctx, card) for card in cards.where(db, *conditions) if not card.erased]


def _holding(ctx: Context, card: cards.Proposal) -> Holding:
    drafts = sa.select(*revisions.c["created_at", "payload", "origin"])
    return Holding(
        "proposal",
        card.id,
        # Not in the reader's language: the approver's plan must equal the asker's.
        card.summary(ctx.settings.language or "de"),
        f"/proposals/{card.id}",
        keep=Keep("unfinished") if card.status == "approved" else None,
        rows=(drafts.filter_by(proposal_id=card.id),),
    )


def erasures_naming(db: Db, person: Person) -> set[int]:
    erasures = set(db.scalars(sa.select(proposals.c.id).filter_by(action=ERASE)))
    drafts = sa.select(*revisions.c["proposal_id", "draft", "payload"])
    rows = db.execute(drafts.where(revisions.c.proposal_id.in_(erasures)))
    return {id for id, draft, payload in rows if person.named_in([draft, payload.get("person")])}


def _naming(db: Db, person: Person) -> set[int]:
    content = revisions.c["summary", "draft", "payload", "checks", "origin"]
    outcome = proposals.c["result", "reason"]
    found = person.keys(db, revisions.c.proposal_id, *content)
    return found | person.keys(db, proposals.c.id, *outcome)
