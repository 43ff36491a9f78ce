"""One model call that reads a request. Numbers are chosen from those that the request holds."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from vieraugen.core.findings import Finding
from vieraugen.core.prompts import exchanges, prompts_beside
from vieraugen.core.tools import Tool
from vieraugen.core.turn import Turn, readable
from vieraugen.models import Prompt
from vieraugen.models.schemas import Schema

_QUOTED = ("customer", "reason", "name", "unit")


def prompt_for(tool: Tool, section: str) -> Prompt:
    wording = prompts_beside(__file__)[section]
    examples = exchanges(wording["examples"])
    return Prompt(tool.system(wording["system"]), "", examples, max_tokens=150)


async def read(turn: Turn, prompt: Prompt, schema: Schema) -> dict[str, Any]:
    """Words that are not the request's, even after a repair, are left out."""

    def invented(reply: dict[str, Any]) -> Iterator[Finding]:
        for key in _QUOTED:
            if reply.get(key, "").casefold() not in turn.request.casefold():
                yield Finding.error("not-quoted", field=key, words=reply[key])

    prompt = replace(prompt, text=turn.request, schema=schema)
    refined = await turn.refined(prompt, invented)
    unfounded = {finding.field for finding in refined.best.errors}
    return {key: value for key, value in readable(refined.best).items() if key not in unfounded}
