"""Everything about an inject that code writes: facts, headers, greetings, fields, deadlines."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from vieraugen.desks.exercises.attack.catalogue import Catalogue, current
from vieraugen.desks.exercises.dora.assessment import assess
from vieraugen.desks.exercises.estate import Estate
from vieraugen.desks.exercises.injects import Inject, TechnicalMetadata, offset_of
from vieraugen.desks.exercises.phases import Phase
from vieraugen.desks.exercises.records import Exercise
from vieraugen.desks.exercises.story.selection import Step
from vieraugen.desks.exercises.world import World
from vieraugen.texts import Text, join, label, say

_MOST_LISTED = 4
_SEVERITY = {Phase.SUSPICIOUS_ACTIVITY: "medium", Phase.INITIAL_INCIDENT: "high"}
# They speak for the firm's systems, so their messages carry the state of those.
_TECHNICAL = ("siem", "soc", "it_operations", "helpdesk")


@dataclass(frozen=True)
class Sheet:
    """One step of the story, put into words."""

    exercise: Exercise
    catalogue: Catalogue
    step: Step
    before: World
    inject_id: str

    @property
    def event(self) -> str:
        """What happens, as its sender would put it."""
        return self._worded(self.step.move.wording("event", **self._values()))

    @property
    def sender(self) -> str:
        named = self.step.move.sender == "supervisor" and self.exercise.profile.supervisor
        return named or self._worded(say(f"sender.{self.step.move.sender}"))

    @property
    def recipient(self) -> str:
        return self._worded(say(f"choice.{self.step.move.team}"))

    def inject(self) -> Inject:
        """In the words of the catalogue."""
        step, move, narration = self.step, self.step.move, self.event
        technique = current(self.catalogue, move.technique or "")
        named = f"{technique.id} {technique.name}" if technique else None
        title = self._worded(move.wording("title", **self._values()))[:300]
        rationale = say(
            "exercise.rationale",
            phase=step.phase.text,
            offered=step.offered,
            needs=join(say(f"fact.{fact}") for fact in move.needs) if move.needs else "–",
            assets=join(step.assets[:_MOST_LISTED]) if step.assets else "–",
        )
        return Inject(
            inject_id=self.inject_id,
            time_offset=offset_of(step.minute),
            content=self._framed(title, narration, named),
            phase=step.phase,
            source=self.sender,
            target=self.recipient,
            modality=move.modality,
            mitre_id=technique.id if technique else None,
            technical_metadata=TechnicalMetadata(affected_assets=step.assets),
            title=title,
            team=move.team,
            expected_response=self._worded(move.wording("response")),
            objective=move.objective,
            reserve=step.reserve,
            effects=step.effects,
            facts=() if step.reserve else move.gives,
            loss=step.amount if "money_lost" in move.gives else Decimal(0),
            move=move.key,
            beat=step.beat,
            event=narration,
            narration=narration,
            rationale=self._worded(rationale),
        )

    def _values(self) -> dict[str, object]:
        after = self.step.applied_to(self.before)
        failed = [after.estate[asset].name or asset for asset in sorted(after.lost)]
        return {
            "asset": self.step.assets[0] if self.step.assets else "",
            "functions": _listed(after.functions_down or failed),
            "firm": self.exercise.profile.firm or say("exercise.the_firm"),
            "amount": say("exercise.euros", amount=self.step.amount),
        }

    def _framed(self, title: str, narration: str, technique: str | None) -> str:
        step, move = self.step, self.step.move
        chance = random.Random(f"{self.exercise.order.seed} frame {step.beat}")
        after = step.applied_to(self.before)
        fields: dict[str, object] = {}
        if step.assets:
            fields["systems"] = _listed([after.estate[asset].label for asset in step.assets])
        if move.sender in _TECHNICAL and (following := after.down - self.before.down):
            fields["also_down"] = _listed(sorted(following.difference(step.assets)))
        if move.sender == "siem":
            fields["technique"] = technique
            if move.exposed:  # RFC 5737: an address for documentation, which is nobody's
                fields["address"] = f"203.0.113.{chance.randrange(2, 250)}"
        lines = [say(f"frame.{name}", value=value) for name, value in fields.items() if value]
        own = label(f"frame.from.{move.sender}", "")
        key = f"frame.from.{move.sender}" if own.en else f"frame.{move.modality.name.lower()}"
        framed = say(
            key,
            title=title,
            text=narration,
            sender=self.sender,
            recipient=self.recipient,
            firm=self._values()["firm"],
            number=chance.randrange(10_000, 99_999),
            severity=say(
                f"choice.{_SEVERITY.get(step.phase, 'critical' if after.lost else 'high')}"
            ),
            fields=join((join([line, "\n"], "") for line in lines), ""),
        )
        return self._worded(framed)

    def _worded(self, text: Text) -> str:
        return text(self.exercise.order.language)


def _listed(names: Sequence[str]) -> str:
    return ", ".join(names[:_MOST_LISTED]) + (" …" if len(names) > _MOST_LISTED else "")


def with_deadlines(exercise: Exercise, estate: Estate) -> tuple[Inject, ...]:
    """Adds what DORA makes of the incident to the responses that are about it.

    Only generated responses get it, and they get it anew, so that a moved inject stays right.
    """
    language, mark = exercise.order.language, "\n\nDORA: "
    injects = []
    for inject in exercise.injects:
        if inject.move and inject.objective in ("classify", "report"):
            now = assess(
                exercise.profile, estate, exercise.injects, exercise.starts_at, inject.minute
            )
            verdict = say("exercise.not_major")
            if now.classifiable_minute is not None:
                initial = now.deadlines()[0]
                verdict = say(
                    "exercise.major",
                    since=offset_of(now.classifiable_minute),
                    point=now.classification.point,
                    criteria=join(dict.fromkeys(t.point for t in now.classification.thresholds)),
                    due=offset_of(now.minute(initial.due)),
                    article=initial.article,
                )
            response = inject.expected_response.partition(mark)[0] + mark + verdict(language)
            inject = inject.model_copy(update={"expected_response": response})
        injects.append(inject)
    return tuple(injects)
