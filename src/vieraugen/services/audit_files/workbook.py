"""The audit log as a workbook: one row for each proposal, and one for each entry."""

from collections.abc import Iterable, Iterator
from datetime import date

from vieraugen.core import audit
from vieraugen.core.audit import reading, trail
from vieraugen.core.audit.trail import Step
from vieraugen.core.context import Context
from vieraugen.core.findings import Checked
from vieraugen.core.records import parse
from vieraugen.services.audit_files.lines import note_export
from vieraugen.services.tables.writing import Worksheet, workbook
from vieraugen.store.database import Db
from vieraugen.texts import Text, join, label, say

_PROPOSAL_COLUMNS = (
    *("proposal", "action", "summary", "asked_by", "asked_at", "revisions", "revised_by"),
    *("model", "read", "checks", "findings", "decision", "decided_by", "decided_at", "note"),
)
_ENTRY_COLUMNS = ("seq", "at", "person", "model", "event", "subject", "erased")
_DECISIONS = ("proposal.approved", "proposal.rejected", "proposal.withdrawn")


def make(ctx: Context, since: date | None = None, until: date | None = None) -> bytes:
    period = parse(audit.Filter, {"since": since, "until": until})
    note_export(ctx, "xlsx")
    with ctx.store.read() as db:
        proposals = map(_proposal_row, trail.of_all(db, period))
        sheets = [
            Worksheet(say("audit.sheet_proposals"), _head(_PROPOSAL_COLUMNS), proposals),
            Worksheet(say("audit.sheet_entries"), _head(_ENTRY_COLUMNS), _entry_rows(db, period)),
            Worksheet(say("audit.sheet_chain"), ("", ""), _chain_rows(ctx, db), filtered=False),
        ]
        return workbook(sheets, ctx.language)


def _head(names: Iterable[str]) -> list[Text]:
    return [say(f"audit.column_{name}") for name in names]


def _proposal_row(steps: list[Step]) -> tuple[object, ...]:
    drafts = [step for step in steps if step.entry.event in ("proposal.made", "proposal.revised")]
    first, last = steps[0], (drafts or steps)[-1]
    decision = next((step.entry for step in steps if step.entry.event in _DECISIONS), None)
    checks = dict.fromkeys(c for step in steps[steps.index(last) :] for c in step.checks)
    return (
        int(first.entry.subject.split()[1]),
        label(f"action.{last.action}", last.action),
        last.summary,
        first.entry.person,
        first.entry.at,
        len(drafts),
        _each_once(step.entry.person for step in drafts[1:]),
        _each_once(step.model for step in drafts if step.model),
        _each_once(text for step in drafts for text in step.read),
        _each_once(label(f"check.{check.name}", check.name) for check in checks),
        _each_once(_findings(checks)),
        *((decision.title, decision.person, decision.at) if decision else (None, None, None)),
        steps[-1].note,
    )


def _findings(checks: Iterable[Checked]) -> Iterator[Text]:
    for finding in (finding for check in checks for finding in check.findings):
        yield join([say(f"audit.severity_{finding.severity}"), finding.text], ": ")


def _each_once(values: Iterable[object]) -> Text:
    return join(dict.fromkeys(values), "; ")


def _entry_rows(db: Db, period: audit.Filter) -> Iterator[tuple[object, ...]]:
    query = reading.NAMED.where(*period.conditions()).order_by(audit.entries.c.seq)
    for entry in reading.read(db, query):
        model, erased = (entry.content or {}).get("model"), entry.content is None
        yield entry.seq, entry.at, entry.person, model, entry.event, entry.subject, erased


def _chain_rows(ctx: Context, db: Db) -> Iterator[tuple[object, ...]]:
    verdict, end = audit.verify(db), audit.checkpoint(db)
    yield say("audit.column_at"), ctx.now()
    yield say("audit.verdict"), verdict.problem or say("audit.intact", entries=verdict.entries)
    yield say("audit.last_entry"), end.entries
    yield say("audit.last_hash"), end.hash
