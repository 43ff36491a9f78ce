"""The model critic: one call judges several injects for logic, DORA and causality."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from vieraugen.core.findings import Finding
from vieraugen.core.prompts import clipped, exchanges, prompts_beside
from vieraugen.core.refine import refine
from vieraugen.core.turn import readable
from vieraugen.models import Prompt, Reply
from vieraugen.models.schemas import one_of, record, several, words

Ask = Callable[[Prompt], Awaitable[Reply]]
BATCH = 12
TEMPERATURE = 0.3
_KINDS = ("logic", "dora", "causality")
_MOST_FAULTS = 6
_SAME_WORDS = 90


def prompt(cases: Sequence[tuple[str, str]], seed: int = 0) -> Prompt:
    """Each case is what happens, and the message that was written about it, in order of time."""
    wording = prompts_beside(__file__)["critic"]
    text = "\n".join(
        f"{number}. Facts: {clipped(facts, 400)}\nMessage: {clipped(message, 700)}"
        for number, (facts, message) in enumerate(cases, 1)
    )
    number = {"type": "integer", "enum": list(range(1, len(cases) + 1))}
    fault = record({"number": number, "quote": words(80), "kind": one_of(_KINDS)})
    return Prompt(
        wording["system"].strip(),
        text,
        exchanges({each["user"]: each["assistant"] for each in wording["examples"]}),
        schema=record({"faults": several(fault, min(len(cases), _MOST_FAULTS), least=0)}),
        temperature=TEMPERATURE,
        seed=seed,
    )


async def judge(ask: Ask, cases: Sequence[tuple[str, str]], seed: int) -> list[Finding | None]:
    """A critic that cannot be understood has passed nothing: that is the model's failure.

    An objection must quote words that the message has and its facts lack. One that does not is
    only noted: asked for bare verdicts, a small model refuses even the facts themselves.
    """
    from rapidfuzz.fuzz import partial_ratio

    asked = prompt(cases, seed)

    async def reply(_: object) -> dict[str, Any]:
        assert asked.schema
        return (await ask(asked)).parsed(asked.schema)

    found: dict[int, Finding] = {}
    for fault in readable((await refine(reply, lambda _: ())).best)["faults"]:
        index, quote = int(fault["number"]) - 1, fault["quote"]
        in_facts, in_message = (
            partial_ratio(quote.casefold(), text.casefold()) >= _SAME_WORDS for text in cases[index]
        )
        if in_message and not in_facts:
            found[index] = Finding.error(f"inject-critic-{fault['kind']}", "content", quote=quote)
        else:
            found.setdefault(index, Finding.info("inject-critic-unfounded", "content", quote=quote))
    return [found.get(index) for index in range(len(cases))]
