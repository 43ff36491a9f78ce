"""The model critic: a second reading of the request, beside the draft in plain lines."""

import re
from dataclasses import replace
from itertools import pairwise

from vieraugen.core.findings import Finding
from vieraugen.core.prompts import exchanges, prompts_beside
from vieraugen.core.turn import Turn
from vieraugen.desks.invoicing.drafting.marks import Marks
from vieraugen.desks.invoicing.drafting.wording import Wording
from vieraugen.errors import BadReply
from vieraugen.models import Prompt
from vieraugen.models.schemas import one_of, record
from vieraugen.services import contacts
from vieraugen.texts import say

_OTHER_FIRM = re.compile(r"\b(?:GmbH|AG|KG|UG|Ltd|Inc|Herrn?|Frau|Mrs?|Ms)\b")
_FAULTS = ("customer", "quantity", "price", "missing line")


def critic_prompt() -> Prompt:
    wording = prompts_beside(__file__)["critic"]
    examples = exchanges({case: {"fault": fault} for case, fault in wording["examples"]})
    schema = record({"fault": one_of(["none", *_FAULTS])})
    return Prompt(wording["system"].strip(), "", examples, schema=schema, max_tokens=20)


async def criticise(turn: Turn, wording: Wording, marks: Marks) -> list[Finding]:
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
    if fault == "none" or (fault in ("quantity", "price") and _figures_in_place(wording, marks)):
        return []
    if fault == "customer":
        only = await turn.read(lambda db: contacts.only_mention(db, turn.request))
        if (
            only
            and only.casefold() == marks["to"].casefold()
            and not _OTHER_FIRM.search(turn.request.replace(only, ""))
        ):
            return []
    return [Finding.error("critic", "lines", part=say(f"critic.{fault.replace(' ', '_')}"))]


def _figures_in_place(wording: Wording, marks: Marks) -> bool:
    """Code has checked that each figure is used. So it can only be wrong by having changed places.

    That is ruled out where each line has a stretch of the request to itself, and its price cannot
    be taken for its quantity.
    """
    stretches = []
    for line in marks["lines"]:
        quantity, price = line["quantity"], line["price"]
        is_price = wording.prices[price].currency or wording.is_per_unit(price)
        if not (quantity == "1" or wording.quantities[quantity].unit or is_price):
            return False
        if len(marks["lines"]) == 1:
            return True
        quotes = (line["item"], price, *([] if quantity == "1" else [quantity]))
        found = (re.search(rf"(?i)(?<!\d){re.escape(q)}(?!\d)", wording.text) for q in quotes)
        places = [match.start() for match in found if match]
        if len(places) < len(quotes):
            return False
        stretches.append((min(places), max(places)))
    return all(one[1] < other[0] for one, other in pairwise(sorted(stretches)))
