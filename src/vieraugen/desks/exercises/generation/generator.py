"""The generator: the model narrates one step, and repairs what the symbolic critic finds."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from vieraugen.assistant.language import language_of
from vieraugen.core.findings import Finding
from vieraugen.core.prompts import clipped, prompts_beside
from vieraugen.core.refine import Refined, Round, refine
from vieraugen.desks.exercises.critic.log import Decision
from vieraugen.desks.exercises.critic.reading import Ask
from vieraugen.desks.exercises.critic.rules import Rules
from vieraugen.desks.exercises.generation.composing import Sheet
from vieraugen.desks.exercises.injects import SHORTEST_CONTENT, Inject, Refinement
from vieraugen.desks.exercises.phases import Phase
from vieraugen.models import Exchange, Prompt
from vieraugen.services.figures import unfounded_figures
from vieraugen.texts import Language

REFINEMENTS = 2
TEMPERATURE = 0.8
LANGUAGE_NAMES = {"de": "German", "en": "English"}
_LONGEST = 1_500


def prompt(sheet: Sheet, failed: Round[Inject] | None, attempt: int) -> Prompt:
    wording, order = prompts_beside(__file__)["generator"], sheet.exercise.order
    lines = [f"{sheet.step.move.modality.text(order.language)}: {sheet.sender}"]
    # Earlier, the brief would give away what the players have yet to find out.
    if order.brief and sheet.step.phase is Phase.ESCALATION_CRISIS:
        lines.append(f"Background: {clipped(order.brief, 240)}")
    lines.append(f"Facts: {sheet.event}")
    if failed:
        faults = " ".join(finding.message for finding in failed.errors)
        lines.append(f"Your last try was refused. {clipped(faults, 400)} Keep closer to the facts.")
    return Prompt(
        wording["system"].strip(),
        "\n".join([*lines, wording[order.language]]),
        tuple(Exchange(e["user"].strip(), e["assistant"]) for e in wording["examples"]),
        max_tokens=160,
        temperature=TEMPERATURE,
        seed=(order.seed * 1_000 + sheet.step.beat * 10 + attempt) % 2**31,
    )


async def write(
    ask: Ask, rules: Rules, sheet: Sheet, earlier: Sequence[Round[Inject]] = (), kept: str = ""
) -> Refined[Inject]:
    """`earlier` rounds count towards the limit. `kept` is a narration to try before the model."""
    order, rounds = sheet.exercise.order, list(earlier)

    async def draft(_: object) -> Inject:
        if order.plain:
            return sheet.inject(sheet.event)
        if kept and len(rounds) == len(earlier):
            return sheet.inject(kept)
        reply = await ask(prompt(sheet, rounds[-1] if rounds else None, len(rounds)))
        return sheet.inject(" ".join(reply.text.split()).strip('"„“”')[:_LONGEST])

    def check(inject: Inject) -> Iterator[Finding]:
        if order.mode == "thesis":
            for finding in rules.check(inject, sheet.before):
                strict = finding.rule == "inject-premature"
                yield replace(finding, severity="error") if strict else finding
            if not order.plain:
                yield from _style(inject.narration, sheet.event, order.brief, order.language)

    await refine(draft, check, repairs=REFINEMENTS - len(earlier), record=rounds.append)
    return Refined(tuple(rounds))


def _style(narration: str, event: str, brief: str, language: Language) -> Iterator[Finding]:
    if len(narration) < SHORTEST_CONTENT or not narration.endswith((".", "!", "?")):
        yield Finding.error("inject-unfinished", "content")
    if language_of(narration, language) != language:
        yield Finding.error("inject-language", "content")
    for finding in unfounded_figures(narration, event, brief, field="content"):
        yield replace(finding, severity="error")


def with_history(rounds: Sequence[Round[Inject]], language: Language) -> Inject:
    """The last round's inject, with what was corrected on the way to it."""
    history = tuple(
        Refinement(
            original=narration_of(failed),
            correction=narration_of(following),
            errors=tuple(finding.text(language) for finding in failed.errors),
        )
        for failed, following in zip(rounds, rounds[1:], strict=False)
    )
    inject = rounds[-1].draft
    assert inject
    metadata = inject.technical_metadata.model_copy(update={"refinement_history": history})
    return inject.model_copy(update={"technical_metadata": metadata})


def narration_of(round_: Round[Inject]) -> str:
    return round_.draft.narration if round_.draft else ""


def decisions(sheet: Sheet, rounds: Sequence[Round[Inject]]) -> Iterator[Decision]:
    for each in rounds:
        if sheet.exercise.order.mode == "legacy":
            yield Decision(sheet.inject_id, "symbolic", "skipped", narration_of(each))
        else:
            layer = "model" if each.criticised else "symbolic"
            verdict = "rejected" if each.errors else "passed"
            yield Decision(sheet.inject_id, layer, verdict, narration_of(each), each.findings)
