"""The generator: the model narrates one step, and repairs what the symbolic critic finds."""

import re
from collections.abc import Awaitable, Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from vieraugen.assistant.language import language_of
from vieraugen.core.findings import Finding
from vieraugen.core.prompts import clipped, exchanges, prompts_beside
from vieraugen.core.records import CONTROL_CHARACTERS
from vieraugen.core.refine import Refined, Round, refine
from vieraugen.desks.exercises.critic.reading import Ask
from vieraugen.desks.exercises.critic.rules import Rules
from vieraugen.desks.exercises.injects import SHORTEST_CONTENT, Inject, Refinement
from vieraugen.desks.exercises.phases import Phase
from vieraugen.desks.exercises.records import Order
from vieraugen.desks.exercises.world import World
from vieraugen.models import Prompt
from vieraugen.services.figures import unfounded_figures
from vieraugen.texts import Language, verbatim

REFINEMENTS = 2
TEMPERATURE = 0.8
LANGUAGE_NAMES = {"de": "German", "en": "English"}
_LONGEST = 1_500
_GROUPED = re.compile(r"\b\d{1,3}(?:[.,]\d{3})+\b")
_OUT_OF_ROLE = re.compile(r"übung\b|\b(?:exercise|injects?)\b|\b(?:facts|background):", re.I)


def prompt(order: Order, inject: Inject, failed: Round[Inject] | None, seed: int) -> Prompt:
    wording = prompts_beside(__file__)["generator"]
    lines = [f"{inject.modality.text(order.language)}: {inject.source}"]
    # Earlier, the brief would give away what the players have yet to find out.
    if order.brief and inject.phase is Phase.ESCALATION_CRISIS:
        lines.append(f"Background: {clipped(order.brief, 240)}")
    lines.append(f"Facts: {clipped(inject.event, _LONGEST)}")
    if failed:
        faults = " ".join(finding.message for finding in failed.errors)
        lines.append(f"Your last try was refused. {clipped(faults, 400)} Keep closer to the facts.")
    return Prompt(
        wording["system"].strip(),
        "\n".join([*lines, wording[order.language]]),
        exchanges({each["user"]: each["assistant"] for each in wording["examples"]}),
        max_tokens=160,
        temperature=TEMPERATURE,
        seed=seed % 2**31,
    )


@dataclass(frozen=True)
class Generator:
    ask: Ask
    rules: Rules
    order: Order

    async def write(
        self,
        blank: Inject,
        world: World,
        earlier: Sequence[Round[Inject]] = (),
        kept: str = "",
        critic: Callable[[Inject], Awaitable[Iterable[Finding]]] | None = None,
    ) -> Refined[Inject]:
        """`earlier` rounds count towards the limit. `kept` is a narration to try first."""
        order, rounds = self.order, list(earlier)

        async def draft(_: object) -> Inject:
            if order.plain:
                return blank
            if kept and len(rounds) == len(earlier):
                return _narrated(blank, kept)
            seed = order.seed * 1_000 + (blank.beat or 0) * 10 + len(rounds)
            reply = await self.ask(prompt(order, blank, rounds[-1] if rounds else None, seed))
            words = CONTROL_CHARACTERS.sub(" ", reply.text).split()
            return _narrated(blank, " ".join(words).strip('"„“”')[:_LONGEST])

        def check(inject: Inject) -> Iterator[Finding]:
            if len(inject.content) < SHORTEST_CONTENT:
                yield Finding.error("inject-unfinished", "content")
            elif order.mode == "thesis":
                for finding in self.rules.check(inject, world):
                    strict = finding.rule == "inject-premature"
                    yield replace(finding, severity="error") if strict else finding
                if not order.plain:
                    yield from _style(inject.narration, inject.event, order.brief, order.language)

        await refine(draft, check, critic, repairs=REFINEMENTS - len(earlier), record=rounds.append)
        return Refined(tuple(rounds))


def _narrated(inject: Inject, narration: str) -> Inject:
    # Small models write 1,480,000 in a German sentence.
    spelt = {re.sub("[.,]", "", amount): amount for amount in _GROUPED.findall(inject.event)}
    narration = _GROUPED.sub(lambda m: spelt.get(re.sub("[.,]", "", m[0]), m[0]), narration)
    content = inject.content.replace(inject.narration, narration, 1)
    return inject.model_copy(update={"content": content, "narration": narration})


def _style(narration: str, event: str, brief: str, language: Language) -> Iterator[Finding]:
    if len(narration) < SHORTEST_CONTENT or not narration.endswith((".", "!", "?")):
        yield Finding.error("inject-unfinished", "content")
    if _OUT_OF_ROLE.search(narration) and not _OUT_OF_ROLE.search(event):
        yield Finding.error("inject-out-of-role", "content")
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
        for failed, following in pairwise(rounds)
    )
    inject = rounds[-1].draft
    assert inject
    metadata = inject.technical_metadata.model_copy(update={"refinement_history": history})
    return inject.model_copy(update={"technical_metadata": metadata})


def narration_of(round_: Round[Inject]) -> str:
    return round_.draft.narration if round_.draft else ""


def earlier_rounds(inject: Inject) -> list[Round[Inject]]:
    """The failed rounds before this draft, from its history: they outlast a restart."""
    return [
        Round(
            _narrated(inject, past.original),
            tuple(Finding("earlier", "error", verbatim(error)) for error in past.errors),
        )
        for past in inject.technical_metadata.refinement_history
    ]
