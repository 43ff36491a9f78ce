"""The symbolic critic. It judges any inject, whoever wrote it, against the world before it."""

from collections.abc import Iterable, Iterator

from vieraugen.core.findings import Finding, errors_in
from vieraugen.desks.exercises.attack.catalogue import Catalogue, current
from vieraugen.desks.exercises.critic import wording
from vieraugen.desks.exercises.estate import Estate
from vieraugen.desks.exercises.injects import Inject, ValidationResult, offset_of
from vieraugen.desks.exercises.phases import next_phases
from vieraugen.desks.exercises.story.moves import moves
from vieraugen.desks.exercises.world import World
from vieraugen.texts import Language, join, say

_DORA = {"inject-report-assumed", "inject-critic-dora"}
_CAUSAL = {
    "inject-technique-unknown",
    "inject-technique-revoked",
    "inject-precondition",
    "inject-asset-down",
    "inject-critic-causality",
}


class Rules:
    def __init__(self, estate: Estate, catalogue: Catalogue, *other_names: str) -> None:
        self.estate, self.catalogue = estate, catalogue
        self.names = wording.Names(estate, other_names)

    def check(self, inject: Inject, world: World) -> list[Finding]:
        text, after = f"{inject.title}\n{inject.content}", world.after(inject)
        findings = [
            *_order_of_events(inject, world),
            *self._assets(inject, world, after),
            *self._technique(inject, world),
            *_preconditions(inject, world),
            *self.invented(f"{text}\n{inject.expected_response}"),
            *wording.shown_working(inject.content, self.names, after),
            *wording.report_assumed(inject.content, after),
            *wording.placeholders(inject.content),
            *wording.premature(inject.content, after),
        ]
        return list(dict.fromkeys(findings))

    def invented(self, text: str) -> Iterator[Finding]:
        for name in self.names.unknown_in(text):
            yield Finding.error("inject-asset-unknown", "content", asset=name)
        for technique in wording.TECHNIQUE.findall(text):
            yield from self._exists(technique)

    def _assets(self, inject: Inject, world: World, after: World) -> Iterator[Finding]:
        attacked = {effect.asset for effect in inject.effects if effect.status == "compromised"}
        if inject.mitre_id:
            attacked.update(inject.assets)
        for asset in (*inject.assets, *(effect.asset for effect in inject.effects)):
            if asset not in self.estate:
                yield Finding.error("inject-asset-unknown", "affected_assets", asset=asset)
            elif asset in attacked and asset in world.down:
                yield Finding.error("inject-asset-down", "affected_assets", asset=asset)
        for effect in inject.effects:
            if inject.reserve:
                yield Finding.error("inject-reserve-effect", "effects")
            elif effect.status == "online" and effect.asset in after.down:
                yield Finding.error("inject-restored-early", "effects", asset=effect.asset)

    def _technique(self, inject: Inject, world: World) -> Iterator[Finding]:
        if not inject.mitre_id:
            return
        yield from self._exists(inject.mitre_id)
        if technique := self.catalogue.get(inject.mitre_id):
            if technique.needs_access and "access" not in (*world.facts, *inject.facts):
                yield Finding.error("inject-precondition", "mitre_id", fact=say("fact.access"))
            if not technique.fits(inject.phase):
                values = {"technique": technique.id, "phase": inject.phase.text}
                yield Finding.warning("inject-technique-phase", "mitre_id", **values)

    def _exists(self, technique: str) -> Iterator[Finding]:
        if technique not in self.catalogue:
            yield Finding.error("inject-technique-unknown", "mitre_id", technique=technique)
        elif self.catalogue[technique].retired:
            successor = current(self.catalogue, technique)
            values = {"technique": technique, "successor": successor.id if successor else "–"}
            yield Finding.error("inject-technique-revoked", "mitre_id", **values)


def _order_of_events(inject: Inject, world: World) -> Iterator[Finding]:
    if inject.phase not in next_phases(world.phase):
        legal = join(phase.text for phase in next_phases(world.phase))
        values = {"before": world.phase.text, "after": inject.phase.text, "legal": legal}
        yield Finding.error("inject-phase", "phase", **values)
    if inject.minute < world.minute:
        values_ = {"time": inject.time_offset, "before": offset_of(world.minute)}
        yield Finding.error("inject-time", "time_offset", **values_)


def _preconditions(inject: Inject, world: World) -> Iterator[Finding]:
    if move := moves().get(inject.move):
        missing: list[str] = [fact for fact in move.needs if fact not in world.facts]
        if move.during_outage and not world.lost:
            missing.append("outage")
        for fact in missing:
            yield Finding.error("inject-precondition", "mitre_id", fact=say(f"fact.{fact}"))


def judged(inject: Inject, findings: Iterable[Finding], language: Language) -> Inject:
    """The inject with its verdict."""
    findings = list(findings)
    errors = errors_in(findings)
    broken = {finding.rule for finding in errors}
    result = ValidationResult(
        is_valid=not errors,
        logical_consistency=not broken - _DORA - _CAUSAL,
        dora_compliance=not broken & _DORA,
        causal_validity=not broken & _CAUSAL,
        errors=tuple(finding.text(language) for finding in errors),
        warnings=tuple(f.text(language) for f in findings if f.severity == "warning"),
    )
    status = "rejected" if errors else "verified"
    return inject.model_copy(update={"status": status, "validation": result})
