"""Every decision of the critic, and its export as `CRITIC_AUDIT_LOG.md`."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

import sqlalchemy as sa
from pydantic import TypeAdapter

from vieraugen.core.context import Context
from vieraugen.core.findings import Finding
from vieraugen.core.refine import Round
from vieraugen.desks.exercises import records
from vieraugen.desks.exercises.injects import Inject
from vieraugen.store.columns import Moment, id_column, metadata
from vieraugen.store.database import Db
from vieraugen.texts import say

FILE_NAME = "CRITIC_AUDIT_LOG.md"
Layer = Literal["symbolic", "model", "edit"]
Verdict = Literal["passed", "rejected", "discarded", "skipped"]

decisions = sa.Table(
    "exercise_critic_log",
    metadata,
    id_column(),
    sa.Column("exercise_id", sa.ForeignKey(records.exercises.c.id), nullable=False, index=True),
    sa.Column("at", Moment, nullable=False),
    sa.Column("decision", sa.JSON, nullable=False),
    info={"immutable": True},
)


@dataclass(frozen=True)
class Decision:
    inject_id: str
    layer: Layer
    verdict: Verdict
    text: str = ""
    findings: tuple[Finding, ...] = ()


_STORED = TypeAdapter(Decision)


def append(ctx: Context, db: Db, exercise_id: int, made: Iterable[Decision]) -> None:
    if rows := [{"decision": _STORED.dump_python(each, mode="json")} for each in made]:
        db.execute(decisions.insert().values(exercise_id=exercise_id, at=ctx.now()), rows)


def markdown(db: Db, exercise_id: int) -> str:
    exercise = records.load(db, exercise_id)
    language = exercise.order.language
    lines = [say("critic_log.head", id=exercise.id, **dict(exercise.order))(language), ""]
    lines += _quoted([exercise.title, *(exercise.plan.notes if exercise.plan else ())])
    chosen = decisions.select().where(decisions.c.exercise_id == exercise_id)
    for row in db.execute(chosen.order_by(decisions.c.id)):
        made = _STORED.validate_python(row.decision)
        layer, verdict = (say(f"critic_log.{key}")(language) for key in (made.layer, made.verdict))
        lines += [f"## {made.inject_id} · {layer} · {verdict}", "", row.at.isoformat(), ""]
        found = [f"{f.severity} {f.rule}: {f.text(language)}" for f in made.findings]
        lines += [*_quoted([made.text] if made.text else []), *_quoted(found)]
    return "\n".join(lines)


def _quoted(texts: Sequence[str]) -> list[str]:
    """In a fence longer than any in the text, so that what a model wrote stays text."""
    text = "\n".join(texts)
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return [f"{fence}text", text, fence, ""] if texts else []


def of_round(inject_id: str, judged: Round[Inject], passed: Verdict = "passed") -> Decision:
    layer: Layer = "model" if judged.criticised else "symbolic"
    text = judged.draft.narration if judged.draft else ""
    return Decision(
        inject_id, layer, "rejected" if judged.errors else passed, text, judged.findings
    )
