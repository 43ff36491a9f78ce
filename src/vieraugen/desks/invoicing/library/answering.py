"""The chat tool: the model words an answer from a few passages, and code cites file and page."""

import asyncio
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Any

from vieraugen.assistant.language import language_of
from vieraugen.core.blocks import Block, Paragraph
from vieraugen.core.findings import Finding
from vieraugen.core.prompts import exchanges, prompts_beside
from vieraugen.core.tools import Outcome, Tool
from vieraugen.core.turn import Turn
from vieraugen.models import Prompt
from vieraugen.models.schemas import one_of, record, words
from vieraugen.services import search
from vieraugen.services.figures import find_figures, unfounded_figures
from vieraugen.services.search import Hit
from vieraugen.services.search.finding import LONGEST_QUERY
from vieraugen.texts import Language, say, verbatim

_PASSAGES = 3
# Each passage costs the embedded model some four seconds, so a far weaker one is not shown to it.
_SHARE_OF_THE_BEST = 0.5


class SearchDocuments(Tool):
    name = "search_documents"
    agent = "crm_agent"
    description = prompts_beside(__file__)["tool"]["description"]
    requests = prompts_beside(__file__)["tool"]["requests"]

    def prompts(self) -> list[Prompt]:
        wording = prompts_beside(__file__)["answer"]
        examples = exchanges({each["text"]: each["answer"] for each in wording["examples"]})
        return [Prompt(self.system(wording["guidance"]), "", examples, max_tokens=160)]

    async def use(self, turn: Turn) -> Outcome:
        # A follow-up such as "Und für die Garage?" means little by itself.
        last = turn.continues
        earlier = last.request if last and last.name == self.name else ""
        question = f"{earlier} {turn.request}".strip()[-LONGEST_QUERY:]
        found = await asyncio.to_thread(search.find, turn.ctx, question, (), _PASSAGES)
        hits = [hit for hit in found.hits if hit.score >= found.hits[0].score * _SHARE_OF_THE_BEST]
        blocks = await self._answer(turn, question, hits) if hits else [_nothing()]
        note = [Paragraph(found.note, "quiet")] if found.note else []
        return Outcome([*blocks, *note], {"query": question})

    async def _answer(self, turn: Turn, question: str, hits: Sequence[Hit]) -> list[Block]:
        numbered = {str(number): hit for number, hit in enumerate(hits, 1)}
        excerpts = (f"[{number}] {_flat(hit)}" for number, hit in numbered.items())
        # Left to itself, a small model copies a German sentence, and not always the right one.
        in_english = ["Answer in English."] if turn.ctx.language == "en" else []
        prompt = replace(
            self.prompts()[0],
            text="\n".join([*excerpts, f"Question: {question}", *in_english]),
            schema=record({"answer": words(400), "source": one_of([*numbered, "none"])}),
        )

        def check(reply: dict[str, Any]) -> Iterator[Finding]:
            if hit := numbered.get(reply["source"]):
                unfounded = unfounded_figures(reply["answer"], hit.text, question)
                yield from (replace(finding, severity="error") for finding in unfounded)

        turn.status(say("library.reading"))
        refined = await turn.refined(prompt, check)
        reply = refined.best.draft if refined.passed else None
        if reply and (cited := numbered.get(reply["source"])):
            answer = _with_exceptions(reply["answer"], cited, turn.ctx.language)
            return [Paragraph(verbatim(answer)), _quoted(cited)]
        return [Paragraph(say("library.no_answer")), *map(_quoted, hits)]


def _with_exceptions(answer: str, cited: Hit, language: Language) -> str:
    """Across languages the model misses which of a rule's amounts applies, so all are given."""

    def amounts(text: str) -> set[Decimal]:
        return {figure.value for figure in find_figures(text, language) if figure.currency}

    if language_of(cited.text, language) == language:
        return answer
    sentences = re.split(r"(?<=[^\W\d]{3}[.!?])\s+", cited.text)
    whole = (" ".join(s.split()) for s in sentences if set() < amounts(answer) < amounts(s))
    return next(whole, answer)


def _nothing() -> Paragraph:
    return Paragraph(say("library.nothing_in_documents"), link="/documents")


def _quoted(hit: Hit) -> Paragraph:
    return Paragraph(say("library.quoted", source=hit.citation, text=_flat(hit)), "quiet", hit.link)


def _flat(hit: Hit) -> str:
    return " ".join(hit.text.split())
