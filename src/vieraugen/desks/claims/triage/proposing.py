"""From a reading and a match to drafts. No word of the model's own goes into any of them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from vieraugen.assistant.language import language_of
from vieraugen.core.cards import Origin, Source
from vieraugen.core.context import Context
from vieraugen.core.findings import Finding, ran
from vieraugen.desks.claims.fields import shown, title
from vieraugen.desks.claims.records import Claim
from vieraugen.desks.claims.triage.matching import Match
from vieraugen.desks.claims.triage.reading import Found, Reading
from vieraugen.desks.claims.triage.results import quotation
from vieraugen.services import contacts
from vieraugen.services.mail.addresses import deliverable
from vieraugen.services.mail.checks import foreign_ibans
from vieraugen.services.mail.drafts import framed
from vieraugen.services.mail.mailbox import Mail, whereabouts
from vieraugen.store.database import Db
from vieraugen.texts import Text, join, say

# What a new claim cannot be worked on without; the reply asks for those that are missing.
_NEEDED = ("policy_number", "incident_date", "incident_location", "description")
# What a later mail may fill in. Never who the claimant is, since that decides whom we trust.
_FROM_ANYONE = ("policy_number", "license_plate", "vin")
# Others write of other days and places, such as those of an inspection.
_FROM_THE_CLAIMANT = (*_FROM_ANYONE, "incident_date", "incident_location")


@dataclass(frozen=True)
class Suggestion:
    action: str
    draft: Mapping[str, object]
    origin: Origin


def claim_meant(match: Match | None, reading: Reading) -> Claim | None:
    """A new damage under a known policy or plate is the same claim only if the day is the same."""
    if match is None:
        return None
    candidates = list(match.claims)
    day = reading.fields.get("incident_date")
    same_day = [claim for claim in candidates if day and claim.incident_date == day.value]
    if same_day or (reading.reports_damage and not match.names_the_claim):
        candidates = same_day
    return candidates[0] if len(candidates) == 1 else None


def explained(match: Match) -> Text:
    numbers = join(claim.claim_number for claim in match.claims)
    if match.passage is None:
        return say("triage.matched_thread", claims=numbers)
    return say("triage.matched", by=title(match.by), claims=numbers, quote=quotation(match.passage))


def new_claim(
    ctx: Context, db: Db, mail: Mail, reading: Reading, match: Match | None
) -> Suggestion:
    draft = {
        **{name: found.value for name, found in reading.fields.items()},
        "received_at": mail.received_at.astimezone().date(),
        "documents": _documents_of(mail),
    }
    findings = list(_doubts(ctx, db, mail, None))
    if match:
        findings.append(Finding.warning("triage-related", match=explained(match)))
    return Suggestion("claim.create", draft, _origin(mail, reading.fields, findings))


def news(mail: Mail, reading: Reading, claim: Claim) -> dict[str, Found]:
    """The gaps that the mail fills in a claim, and an estimate that differs."""
    fillable = _FROM_THE_CLAIMANT if _is_claimant(mail, claim) else _FROM_ANYONE
    return {
        name: found
        for name, found in reading.fields.items()
        if (name in fillable and not getattr(claim, name))
        or (name == "estimated_cost" and found.value != claim.estimated_cost)
    }


def update(
    ctx: Context, db: Db, mail: Mail, reading: Reading, match: Match, claim: Claim
) -> Suggestion:
    fields = news(mail, reading, claim)
    findings = list(_doubts(ctx, db, mail, claim))
    if "estimated_cost" in fields and claim.estimated_cost is not None:
        before = shown(claim.estimated_cost)
        findings.append(Finding.warning("triage-replaces", "estimated_cost", before=before))
    draft = {
        "claim": f"#{claim.id}",
        **{name: found.value for name, found in fields.items()},
        "documents": _documents_of(mail),
        "history_note": _filing_note(ctx, mail),
    }
    why = Source(explained(match), claim.link)
    return Suggestion("claim.update", draft, _origin(mail, fields, findings, why))


def reply(
    ctx: Context, db: Db, mail: Mail, reading: Reading, claim: Claim | None
) -> Suggestion | None:
    """An acknowledgement from the records. Only the claimant on record is told the status."""
    if not deliverable(mail.sender):
        return None
    if claim is None:
        missing = [title(name) for name in _NEEDED if name not in reading.fields]
        parts = [say("triage.reply.new")]
        parts += [say("triage.reply.missing", fields=join(missing))] if missing else []
    elif claim.status and _is_claimant(mail, claim):
        parts = [say("triage.reply.status", number=claim.claim_number, status=claim.status)]
    else:
        parts = [say("triage.reply.received")]
    language = language_of(mail.text[:2000], ctx.language)
    body = framed(ctx, db, join(parts, "\n\n")(language), mail.sender_name, language)
    findings = list(_doubts(ctx, db, mail, claim))
    return Suggestion("mail.send", {"answers": mail.id, "body": body}, _origin(mail, {}, findings))


def by_hand(ctx: Context, mail: Mail, claim: str) -> Suggestion:
    """To the claim that a person names; with none, to a new one that they then fill in."""
    origin = Origin((Source(mail.label, mail.link),))
    draft: dict[str, object] = {"documents": _documents_of(mail)}
    if claim.strip():
        draft |= {"claim": claim, "history_note": _filing_note(ctx, mail)}
        return Suggestion("claim.update", draft, origin)
    draft |= {"received_at": mail.received_at.astimezone().date()}
    return Suggestion("claim.create", draft, origin)


def _doubts(ctx: Context, db: Db, mail: Mail, claim: Claim | None) -> Iterator[Finding]:
    """What a person should know of the mail before approving anything that came from it."""
    sender = mail.sender or "?"
    if claim and not _is_claimant(mail, claim):
        yield Finding.warning("triage-not-claimant", sender=sender, claim=claim.claim_number)
    elif not claim and not contacts.by_email(db, mail.sender):
        yield Finding.warning("triage-stranger", sender=sender)
    texts = [mail.subject, mail.text, *(file.text for file in mail.attachments)]
    for iban in foreign_ibans(ctx, db, "\n".join(texts))[:5]:
        yield Finding.warning("triage-iban", iban=iban, origin=whereabouts(ctx, db, iban, mail.id))
    if unread := [file.name for file in mail.attachments if file.unread]:
        yield Finding.info("triage-unread", files=join(unread))


def _documents_of(mail: Mail) -> list[int]:
    files = (file for file in mail.attachments if not mail.shows_inline(file))
    return [mail.original, *(file.document_id for file in files)]


def _filing_note(ctx: Context, mail: Mail) -> str:
    return say("triage.filed", mail=mail.label)(ctx.language)


def _is_claimant(mail: Mail, claim: Claim) -> bool:
    return bool(mail.sender) and mail.sender == (claim.claimant_email or "").lower()


def _origin(mail: Mail, fields: dict[str, Found], findings: list[Finding], *more: Source) -> Origin:
    quotes = (
        Source(join([title(name), quotation(found.passage)], ": "))
        for name, found in fields.items()
    )
    return Origin((Source(mail.label, mail.link), *more, *quotes), (ran("triage-mail", findings),))
