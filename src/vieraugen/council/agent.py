"""One voter: a model with a name, a role and a weight."""

import asyncio
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TypedDict

from vieraugen.core.findings import Finding
from vieraugen.core.refine import Round, refine
from vieraugen.council import prompts
from vieraugen.council.counting.ballots import is_number, levels_of
from vieraugen.council.validation import (
    ResponseValidator,
    StructuredResponse,
    ValidationResult,
    without_thinking,
)
from vieraugen.council.votes import TOP_SCORE, BallotKind, Question, Vote
from vieraugen.errors import BadInput, ModelError, VieraugenError
from vieraugen.models import Exchange, Model, Prompt, Usage, connect
from vieraugen.models.loop import block_on
from vieraugen.texts import Text, say, verbatim

# Older hosted models refuse a JSON schema; small local ones need it to keep to the format.
_CONSTRAINED = ("local:", "ollama:")
_LONGEST_QUOTED_REPLY = 2000
REASON_LENGTH = 300


class AgentOutput(TypedDict):
    agent: str
    response_number: int
    response: int
    option: str
    reasoning: str
    retries: int
    weight: float
    order_shown: list[int]
    utilities: list[float]


class NoValidReply(ModelError, ValueError):
    """An agent's retries ran out, or its model failed."""


class Agent:
    """`Agent("openai", "gpt-4")`, `Agent("ollama:qwen3")`, `Agent(a_model)`, or just `Agent()`.

    `reason_length` caps a local model's reason, in characters; 0 asks any model for no reason.
    `background` lets chat go first at the embedded model.
    """

    def __init__(
        self,
        provider: str | Model | None = None,
        model: str | None = None,
        *,
        api_key: str | None = None,
        base_url: str | None = None,
        name: str | None = None,
        role: str | None = None,
        weight: float = 1.0,
        max_retries: int = 2,
        strict: bool = True,
        temperature: float | None = None,
        reason_length: int = REASON_LENGTH,
        background: bool = False,
    ) -> None:
        self.model = _connected(provider, model, api_key, base_url)
        self.name = name or role or self.model.name
        if not is_number(weight) or weight < 0:
            raise BadInput("council.bad_weight", voter=self.name, found=weight)
        for parameter, value in (("max_retries", max_retries), ("reason_length", reason_length)):
            if value < 0:
                raise BadInput("council.negative_parameter", name=parameter, found=value)
        self.role, self.weight = role, float(weight)
        self.max_retries, self.strict = max_retries, strict
        self.temperature, self.reason_length = temperature, reason_length
        self.background = background

    def __repr__(self) -> str:
        return f"Agent({self.model.name!r}, name={self.name!r})"

    def generate_structured(
        self, question: str, options: Sequence[str], context: str | None = None
    ) -> AgentOutput:
        """This agent's choice. Raises `ValueError` when its retries run out."""
        asked = Question.checked(question, options, context)
        vote = block_on(self.vote(asked, range(len(options))))
        if vote.abstained:
            raise NoValidReply("council.agent_failed", agent=self.name, cause=vote.abstained)
        return output_of(vote, asked)

    async def answer(self, question: Question) -> str:
        """A free answer, without options."""
        text = self._addressed(prompts.question_text(question))
        reply = await self.model.complete(self._prompt(prompts.ANSWER_FREELY, text, 200))
        return without_thinking(reply.text)

    async def vote(
        self,
        question: Question,
        order: Sequence[int],
        ballot: BallotKind = "choice",
        *,
        timeout: float | None = None,
        opinions: Sequence[tuple[str, str]] = (),
    ) -> Vote:
        """Shows the options in `order`, counted from 0. Whatever goes wrong is an abstention."""
        reasons = self.reason_length > 0
        validator = ResponseValidator(len(order), self.strict, ballot=ballot, reasons=reasons)
        first = self._ballot_prompt(question, order, ballot, opinions)
        used: list[Usage] = []

        async def draft(failed: Round[ValidationResult] | None) -> ValidationResult:
            prompt = first
            if failed and failed.draft:
                said = failed.draft.raw_text.strip()[-_LONGEST_QUOTED_REPLY:] or "…"
                again = validator.retry_prompt(failed.errors[0].message)
                prompt = replace(first, text=again, history=(Exchange(first.text, said),))
            # A call that fails or is cut off still counts.
            used.append(Usage())
            reply = await self.model.complete(prompt)
            used[-1] = reply.usage
            return validator.validate(reply.text)

        parsed, fault, model_failed = None, None, False
        try:
            async with asyncio.timeout(timeout):
                last = (await refine(draft, _faults, repairs=self.max_retries)).rounds[-1]
            parsed = last.draft.parsed_response if last.draft else None
            if last.errors:
                fault = say("council.retries_spent", tries=len(used), cause=last.errors[0].text)
        except Exception as error:
            fault, model_failed = cause_of(error), True
        reasoning = parsed["reasoning"] if parsed else ""
        if reasons and first.schema and len(reasoning) == self.reason_length:
            reasoning += "…"  # the grammar cut it off
        return Vote(
            agent=self.name,
            model=self.model.name,
            weight=self.weight,
            order_shown=tuple(index + 1 for index in order),
            utilities=_utilities(parsed, order) if parsed else None,
            reasoning=reasoning,
            abstained=fault,
            model_failed=model_failed,
            retries=max(len(used) - 1, 0),
            calls=sum(usage.calls for usage in used),
            prompt_tokens=sum(usage.prompt_tokens for usage in used),
            written_tokens=sum(usage.written_tokens for usage in used),
        )

    def _ballot_prompt(
        self,
        question: Question,
        order: Sequence[int],
        ballot: BallotKind,
        opinions: Sequence[tuple[str, str]],
    ) -> Prompt:
        text = prompts.question_text(question, order)
        if opinions:
            text += f"\n\n{prompts.others_said(opinions)}"
        system = prompts.instructions(ballot, self.reason_length > 0)
        longest = 100 + 5 * len(order) + self.reason_length
        prompt = self._prompt(system, self._addressed(text), longest)
        if not self.model.name.startswith(_CONSTRAINED):
            return prompt
        return replace(prompt, schema=prompts.reply_schema(ballot, len(order), self.reason_length))

    def _prompt(self, system: str, text: str, longest: int) -> Prompt:
        return Prompt(
            system,
            text,
            max_tokens=longest,
            temperature=self.temperature,
            background=self.background,
        )

    def _addressed(self, text: str) -> str:
        """The role comes last, so that agents on one model share the cached question."""
        return f"{text}\n\nYour role: {self.role}" if self.role else text


def output_of(vote: Vote, question: Question) -> AgentOutput:
    number = vote.favourites[0] + 1
    return {
        "agent": vote.agent,
        "response_number": number,
        "response": number,
        "option": question.options[number - 1],
        "reasoning": vote.reasoning,
        "retries": vote.retries,
        "weight": vote.weight,
        "order_shown": list(vote.order_shown),
        "utilities": list(vote.utilities or ()),
    }


def cause_of(error: Exception) -> Text:
    if isinstance(error, VieraugenError):
        return error.text
    if isinstance(error, TimeoutError):
        return say("council.timed_out")
    return verbatim(f"{type(error).__name__}: {error}")


def _connected(
    provider: str | Model | None, model: str | None, key: str | None, url: str | None
) -> Model:
    if isinstance(provider, Model):
        return provider
    name = ":".join(part for part in (provider, model) if part)
    if name in ("", "local"):
        from vieraugen.settings import DEFAULT_MODEL, Settings

        name = DEFAULT_MODEL if name else Settings().model or DEFAULT_MODEL
    return connect(name, api_key=key, base_url=url)


def _faults(result: ValidationResult) -> Iterator[Finding]:
    if not result.is_valid:
        yield Finding("reply-form", "error", verbatim(result.error_message))


def _utilities(parsed: StructuredResponse, order: Sequence[int]) -> tuple[float, ...]:
    """From the numbers that the agent saw, back to the question's own order."""
    if "scores" in parsed:
        seen = {place: score / TOP_SCORE for place, score in enumerate(parsed["scores"], 1)}
    elif "ranking" in parsed:
        ranking = [[number - 1 for number in tied] for tied in parsed["ranking"]]
        levels = levels_of(ranking, len(order))
        seen = {place: level / (len(order) - 1) for place, level in enumerate(levels, 1)}
    else:
        seen = {parsed["response"]: 1.0}
    by_option = {option: seen.get(place, 0.0) for place, option in enumerate(order, 1)}
    return tuple(by_option[option] for option in range(len(order)))
