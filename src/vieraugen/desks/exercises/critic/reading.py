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
_JOINING = (
    "der die das ein eine und aber doch jedoch obwohl ist sind wir "
    "the a an and but however although is are we"
)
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
    own = _own_sentences(facts, message)
    if not own:
        return []

    async def reply(_: object) -> dict[str, Any]:
        return (await ask(prompt(facts, own, seed))).parsed(_SCHEMA)

    verdict = readable((await refine(reply, lambda _: ())).best)
    if verdict["message"] == "agrees":
        return []
    kind = verdict.get("kind", "logic")
    return [Finding.error(f"inject-critic-{kind}", "content", quote=clipped(own, 300))]


def _own_sentences(facts: str, message: str) -> str:
    """Without those that only join or rearrange the facts' words, and keep every negation."""
    known = {*_words(facts), *_JOINING.split()}
    sentences = re.split(r"(?<=[.!?])\s+", message)
    if _negations(facts) != _negations(message):
        return message
    return " ".join(sentence for sentence in sentences if not known.issuperset(_words(sentence)))


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())


def _negations(text: str) -> int:
    return len(
        re.findall(r"(?i)\b(?:nicht\w*|kein\w*|nie|not|no|nothing|never|cannot)\b|n't", text)
    )
