"""The model critic: a second reading of the request, beside the draft in plain lines."""

from dataclasses import replace

from vieraugen.core.findings import Finding
from vieraugen.core.prompts import exchanges, prompts_beside
from vieraugen.core.turn import Turn
from vieraugen.desks.invoicing.drafting.marks import Marks
from vieraugen.errors import BadReply
from vieraugen.models import Prompt
from vieraugen.models.schemas import one_of, record
from vieraugen.texts import say

_FAULTS = ("customer", "quantity", "price", "missing line")


def critic_prompt() -> Prompt:
    wording = prompts_beside(__file__)["critic"]
    examples = exchanges({case: {"fault": fault} for case, fault in wording["examples"]})
    schema = record({"fault": one_of(["none", *_FAULTS])})
    return Prompt(wording["system"].strip(), "", examples, schema=schema, max_tokens=20)


async def criticise(turn: Turn, marks: Marks) -> list[Finding]:
    turn.status(say("status.second_reading"))
    lines = [
        f"{line['quantity']} | {line['item']} | {line['price'] or 'no price'}"
        for line in marks["lines"]
    ]
    text = "\n".join([turn.request, f"Draft for {marks['to']}:", *lines])
    try:
        fault = (await turn.fill(replace(critic_prompt(), text=text)))["fault"]
    except BadReply as error:
        return [Finding("critic", "warning", error.text)]
    if fault == "none":
        return []
    return [Finding.error("critic", "lines", part=say(f"critic.{fault.replace(' ', '_')}"))]
