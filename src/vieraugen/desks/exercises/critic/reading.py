"""The model critic: reads one inject beside its facts, for logic, DORA and causality.

One at a time, because a small model's verdicts on a list of messages are no better than chance.
"""

import re
from collections.abc import Awaitable, Callable
from typing import Any

from vieraugen.core.findings import Finding
from vieraugen.core.prompts import clipped, exchanges, prompts_beside
from vieraugen.core.refine import refine
from vieraugen.core.turn import readable
from vieraugen.models import Prompt, Reply
from vieraugen.models.schemas import one_of, record

Ask = Callable[[Prompt], Awaitable[Reply]]
TEMPERATURE = 0.3
_SCHEMA = record(
    {"message": one_of(["agrees", "conflicts"])}, {"kind": one_of(["logic", "dora", "causality"])}
)


def prompt(facts: str, message: str, seed: int = 0) -> Prompt:
    wording = prompts_beside(__file__)["critic"]
    return Prompt(
        wording["system"].strip(),
        f"Facts: {clipped(facts, 1_500)}\nMessage: {message}",
        exchanges(wording["examples"]),
        schema=_SCHEMA,
        temperature=TEMPERATURE,
        seed=seed % 2**31,
    )


async def judge(ask: Ask, facts: str, message: str, seed: int) -> list[Finding]:
    """A critic that cannot be understood has passed nothing: that is the model's failure."""
    # A sentence that stands in the facts word for word cannot contradict them.
    given = set(_sentences(facts))
    own = " ".join(sentence for sentence in _sentences(message) if sentence not in given)
    if not own:
        return []

    async def reply(_: object) -> dict[str, Any]:
        return (await ask(prompt(facts, own, seed))).parsed(_SCHEMA)

    verdict = readable((await refine(reply, lambda _: ())).best)
    if verdict["message"] == "agrees":
        return []
    kind = verdict.get("kind", "logic")
    return [Finding.error(f"inject-critic-{kind}", "content", quote=clipped(own, 300))]


def _sentences(text: str) -> list[str]:
    return re.split(r"(?<=[.!?])\s+", text)
