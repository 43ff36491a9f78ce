"""The model critic: one call judges several injects for logic, DORA and causality."""

from collections.abc import Awaitable, Callable, Sequence

from vieraugen.core.findings import Finding
from vieraugen.core.prompts import clipped, prompts_beside
from vieraugen.core.refine import refine
from vieraugen.core.turn import readable
from vieraugen.models import Exchange, Prompt, Reply
from vieraugen.models.schemas import one_of, record

Ask = Callable[[Prompt], Awaitable[Reply]]
BATCH = 12
TEMPERATURE = 0.3
_VERDICTS = ("ok", "logic", "dora", "causality")


def prompt(cases: Sequence[tuple[str, str]], seed: int = 0) -> Prompt:
    """Each case is what happens, and the message that was written about it, in order of time."""
    wording = prompts_beside(__file__)["critic"]
    text = "\n".join(
        f"{number}. Facts: {clipped(facts, 400)}\nMessage: {clipped(message, 700)}"
        for number, (facts, message) in enumerate(cases, 1)
    )
    return Prompt(
        wording["system"].strip(),
        text,
        (Exchange(wording["example"].strip(), wording["verdicts"]),),
        schema=record({str(n): one_of(_VERDICTS) for n in range(1, len(cases) + 1)}),
        max_tokens=30 + 10 * len(cases),
        temperature=TEMPERATURE,
        seed=seed,
    )


async def judge(ask: Ask, cases: Sequence[tuple[str, str]], seed: int) -> list[Finding | None]:
    """A critic that cannot be understood has passed nothing: that is the model's failure."""
    asked = prompt(cases, seed)

    async def verdicts(_: object) -> dict[str, str]:
        assert asked.schema
        return (await ask(asked)).parsed(asked.schema)

    given = readable((await refine(verdicts, lambda _: ())).best)
    found = (given[str(number)] for number in range(1, len(cases) + 1))
    return [None if v == "ok" else Finding.error(f"inject-critic-{v}", "content") for v in found]
