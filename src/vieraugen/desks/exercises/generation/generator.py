"""The generator: the model narrates the steps, and repairs what the critics find."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import count, pairwise

from vieraugen.assistant.language import language_of
from vieraugen.core.findings import Finding
from vieraugen.core.prompts import clipped, exchanges, prompts_beside
from vieraugen.core.records import CONTROL_CHARACTERS
from vieraugen.core.refine import Refined, Round, refine
from vieraugen.desks.exercises.critic.reading import Ask, judge
from vieraugen.desks.exercises.critic.rules import Rules
from vieraugen.desks.exercises.injects import SHORTEST_CONTENT, Inject, Refinement
from vieraugen.desks.exercises.phases import Phase
from vieraugen.desks.exercises.records import Order
from vieraugen.desks.exercises.story.moves import moves
from vieraugen.desks.exercises.world import World
from vieraugen.models import Prompt
from vieraugen.models.schemas import record, words
from vieraugen.services.figures import unfounded_figures
from vieraugen.texts import Language

REFINEMENTS = 2
IN_ONE_CALL = 4
TEMPERATURE = 0.8
_LONGEST = 1_500
_GROUPED = re.compile(r"\b\d{1,3}(?:[.,]\d{3})+\b")
_CLOSING_QUESTION = re.compile(r"(?<=\.) [^.]*\?\s*$")
_ASKS = re.compile(r"\?|\b(?:bitte|please)\b", re.I)
_OUT_OF_ROLE = re.compile(r"übung\b|\b(?:exercise|injects?)\b|\b(?:facts|background):", re.I)


@dataclass(frozen=True)
class _Sender:
    """The prompt gives its name if it is `named`. One that never `asks` loses a last question."""

    closing: str = ""
    named: bool = True
    asks: bool = True

    @classmethod
    def of(cls, inject: Inject) -> "_Sender":
        senders, move = prompts_beside(__file__)["generator"]["senders"], moves().get(inject.move)
        return cls(**senders.get(move.sender, {})) if move else cls()


def prompt(order: Order, injects: Sequence[Inject], fault: str = "", seed: int = 0) -> Prompt:
    wording, lines = prompts_beside(__file__)["generator"], []
    numbered = {str(number): inject for number, inject in enumerate(injects, 1)}
    for number, inject in numbered.items():
        sender = _Sender.of(inject)
        named = f": {inject.source}" if sender.named else ""
        lines.append(f"{number}. {inject.modality.text(order.language)}{named}")
        # Earlier, the brief would give away what the players have yet to find out.
        if order.brief and inject.phase is Phase.ESCALATION_CRISIS:
            lines.append(f"Background: {clipped(order.brief, 240)}")
        lines.append(f"Facts: {clipped(inject.event, _LONGEST)}")
        if sender.closing and not _ASKS.search(inject.event):
            lines.append(f"Close with: {sender.closing}")
    if fault:
        lines.append(f"Your last try was refused. {clipped(fault, 400)} Keep closer to the facts.")
    return Prompt(
        wording["system"].strip(),
        "\n".join([*lines, wording[order.language]]),
        exchanges({each["user"]: each["assistant"] for each in wording["examples"]}),
        schema=record(dict.fromkeys(numbered, words(_LONGEST))),
        max_tokens=200 * len(injects),
        temperature=TEMPERATURE,
        seed=seed % 2**31,
    )


@dataclass(frozen=True)
class Generator:
    ask: Ask
    rules: Rules
    order: Order
    # By event: narrations that were written ahead, and have yet to be checked.
    ahead: dict[str, str] = field(default_factory=dict)

    async def write(
        self, blank: Inject, world: World, following: Callable[[], Sequence[Inject]] = tuple
    ) -> Refined[Inject]:
        """A first try also words the `following` injects, which saves their calls."""
        order, tries = self.order, count()

        async def draft(failed: Round[Inject] | None) -> Inject:
            if order.plain:
                return blank
            seed = order.seed * 1_000 + (blank.beat or 0) * 10 + next(tries)
            if failed:
                fault = " ".join(finding.message for finding in failed.errors)
                await self._word([blank], fault, seed)
            elif blank.event not in self.ahead:
                await self._word([blank, *following()], "", seed)
            return _narrated(blank, self.ahead.pop(blank.event))

        def check(inject: Inject) -> Iterator[Finding]:
            if len(inject.content) < SHORTEST_CONTENT:
                yield Finding.error("inject-unfinished", "content")
            elif order.mode == "thesis":
                for finding in self.rules.check(inject, world):
                    strict = finding.rule == "inject-premature"
                    yield replace(finding, severity="error") if strict else finding
                if not order.plain:
                    yield from _style(inject.narration, inject.event, order.brief, order.language)

        async def critic(inject: Inject) -> list[Finding]:
            return await judge(self.ask, inject.event, inject.narration, order.seed)

        criticised = order.mode == "thesis" and not order.plain
        return await refine(draft, check, critic if criticised else None, repairs=REFINEMENTS)

    async def _word(self, injects: Sequence[Inject], fault: str, seed: int) -> None:
        asked = prompt(self.order, injects, fault, seed)
        assert asked.schema
        written = (await self.ask(asked)).parsed(asked.schema)
        for number, inject in enumerate(injects, 1):
            text = CONTROL_CHARACTERS.sub(" ", written[str(number)])
            if not _Sender.of(inject).asks:
                text = _CLOSING_QUESTION.sub("", text)
            self.ahead[inject.event] = " ".join(text.split())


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
