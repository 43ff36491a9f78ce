"""The manager: plans the course of the story once, and again when an inject has been discarded."""

from collections.abc import Sequence

from vieraugen.core.prompts import LANGUAGE_NAMES, clipped, prompts_beside
from vieraugen.core.refine import refine
from vieraugen.core.turn import readable
from vieraugen.desks.exercises.critic.reading import Ask
from vieraugen.desks.exercises.critic.rules import Rules
from vieraugen.desks.exercises.phases import Phase
from vieraugen.desks.exercises.records import Exercise, Plan
from vieraugen.desks.exercises.story.moves import moves
from vieraugen.desks.exercises.story.selection import Step
from vieraugen.errors import ModelError
from vieraugen.models import Prompt
from vieraugen.models.schemas import one_of, record, words
from vieraugen.texts import Text, join, say

TEMPERATURE = 0.7
_MOST_EVENTS = 8
_SCHEMA = record(
    {"next_phase": one_of(Phase), "narrative": words(600), "business_impact": words(300)}
)


async def plan(ask: Ask, rules: Rules, exercise: Exercise, ahead: Sequence[Step]) -> Plan:
    """Code has laid out the legal course `ahead`; the model tells what it amounts to."""
    order, old = exercise.order, exercise.plan
    told = [inject for inject in exercise.injects if not inject.reserve]
    whole = [(moves()[inject.move], inject.assets) for inject in told]
    whole += [(step.move, step.assets) for step in ahead]
    firm = exercise.profile.firm or say("exercise.the_firm")
    events = tuple(
        " · ".join([move.wording("title", firm=firm)(order.language), *assets[:1]])
        for move, assets in whole
        if move.gives
    )
    notes: list[Text] = []
    if old and exercise.discarded:
        notes.append(say("plan.revised", inject=exercise.discarded[-1].inject_id))
    if len(whole) < order.injects:
        notes.append(say("plan.short", found=len(whole), wanted=order.injects))
    next_phase = ahead[0].phase if ahead else Phase.NORMAL_OPERATION
    narrative, impact = (old.narrative, old.business_impact) if old else ("", "")
    if ahead and not order.plain and (old is None or old.key_events != events):
        try:
            story = await _narrate(ask, rules, exercise, events, next_phase)
        except ModelError as error:
            narrative = impact = ""
            notes.append(say("plan.failed", cause=error.text, phase=next_phase.text))
        else:
            narrative, impact = story["narrative"], story["business_impact"]
            if story["next_phase"] != next_phase:
                wished = Phase(story["next_phase"]).text
                notes.append(say("plan.phase", wished=wished, phase=next_phase.text))
    return Plan(
        next_phase=next_phase,
        narrative=narrative,
        key_events=events,
        affected_assets=tuple(dict.fromkeys(asset for _, assets in whole for asset in assets)),
        business_impact=impact,
        beats=(*(inject.beat or 0 for inject in told), *(step.beat for step in ahead)),
        discards=len(exercise.discarded),
        notes=(*(old.notes if old else ()), *(note(order.language) for note in notes)),
    )


def prompt(exercise: Exercise, events: Sequence[str], phase: Phase) -> Prompt:
    order = exercise.order
    lines = [
        f"Scenario: {order.scenario}. {clipped(order.brief, 600)}",
        f"First phase: {phase}",
        f"Key events: {'; '.join(event.partition(' · ')[0] for event in events[:_MOST_EVENTS])}",
        f"Write in {LANGUAGE_NAMES[order.language]}.",
    ]
    system = prompts_beside(__file__)["manager"]["system"].strip()
    seed = order.seed % 2**31
    return Prompt(system, "\n".join(lines), schema=_SCHEMA, temperature=TEMPERATURE, seed=seed)


async def _narrate(
    ask: Ask, rules: Rules, exercise: Exercise, events: Sequence[str], phase: Phase
) -> dict[str, str]:
    async def draft(_: object) -> dict[str, str]:
        return (await ask(prompt(exercise, events, phase))).parsed(_SCHEMA)

    refined = await refine(draft, lambda story: rules.invented(" ".join(story.values())), repairs=0)
    if not refined.passed:
        raise ModelError(join(finding.text for finding in refined.best.errors))
    return readable(refined.best)
