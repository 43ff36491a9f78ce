"""The one model call for a mail. A field that cannot be traced to a passage is dropped."""

import re
from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from decimal import Decimal
from typing import Any

from vieraugen.core.prompts import LANGUAGE_NAMES, exchanges, prompts_beside
from vieraugen.desks.claims.triage.clues import Clue, Kind, clues_in
from vieraugen.desks.claims.triage.passages import Passage, passages_of
from vieraugen.desks.claims.triage.results import CATEGORIES, Category
from vieraugen.models import Prompt
from vieraugen.models.schemas import Schema, one_of, record, words
from vieraugen.services.mail.mailbox import Mail
from vieraugen.texts import Language

Fill = Callable[[Prompt], Awaitable[dict[str, Any]]]
NONE = "none"
# The embedded model reads about a hundred characters a second.
_SHOWN_OF_THE_TEXT, _SHOWN_BEYOND = 1300, 700
_CHOSEN: dict[str, Kind] = {
    "incident_date": "date",
    "estimated_cost": "amount",
    "license_plate": "plate",
}
_FORM_OF_ADDRESS = re.compile(r"^(Herrn?|Frau|Mrs?|Ms)\.? ")
_UNMISTAKABLE: dict[str, Kind] = {"policy_number": "policy", "vin": "vin"}


@dataclass(frozen=True)
class Found:
    value: str | date | Decimal
    passage: Passage


@dataclass(frozen=True)
class Reading:
    category: Category | None = None
    summary: str = ""
    reports_damage: bool = False
    fields: dict[str, Found] = field(default_factory=dict)


class Reader:
    def __init__(self, mail: Mail) -> None:
        self.mail, self.passages = mail, passages_of(mail)
        self.written_on = mail.received_at.astimezone().date()
        self.clues = [clue for p in self.passages for clue in clues_in(p, self.written_on)]
        self._shown = self._excerpt()

    def without_model(self) -> Reading:
        return Reading(fields=dict(self._unmistakable()))

    async def read(self, fill: Fill, language: Language) -> Reading:
        text = f"{self._as_text()}\n\nSummary in {LANGUAGE_NAMES[language]}."
        reply = await fill(replace(reading_prompt(), text=text, schema=self._schema()))
        details = reply.get("details", {})
        fields = dict(self._unmistakable()) | dict(self._traced(details))
        if "description" in fields and "incident_date" not in fields:
            days = self._offered("date").values()
            if day := _only([c for c in days if c.passage == fields["description"].passage]):
                fields["incident_date"] = day
        fields |= dict(self._ways_to_reach(fields.get("claimant_name")))
        summary = " ".join(reply["summary"].split())
        return Reading(reply["category"], summary, reply["topic"] == "new_damage", fields)

    def _excerpt(self) -> list[Passage]:
        """The start of the mail; of the rest, passages with a clue, from both ends inwards."""
        own = (p for p in self.passages if not (p.attachment or p.quoted))
        shown = set(_within(list(own), _SHOWN_OF_THE_TEXT))
        telling = {clue.passage for clue in self.clues if clue.kind in _CHOSEN.values()}
        rest = [p for p in dict.fromkeys(self.passages) if p not in shown and not p.quoted]
        with_clue = [p for p in rest if p in telling]
        inwards = [p for pair in zip(reversed(with_clue), with_clue, strict=True) for p in pair]
        # A mail that says only "see attachment" leaves its room to the attachment.
        spare = max(_SHOWN_OF_THE_TEXT // 2 - sum(len(p.text) for p in shown), 0)
        shown.update(_within(list(dict.fromkeys(inwards + rest)), _SHOWN_BEYOND + spare))
        return [p for p in dict.fromkeys(self.passages) if p in shown]

    def _as_text(self) -> str:
        lines = [f"From: {self.mail.author[:120]}", f"Subject: {self._shown[0].text}"]
        place = ""
        for passage in self._shown[1:]:
            if passage.attachment != place:
                place = passage.attachment
                lines.append(f"Attachment {place[:60]}:")
            lines.append(passage.text)
        return "\n".join(lines)

    def _offered(self, kind: Kind) -> dict[str, Clue]:
        offered: dict[str, Clue] = {}
        for clue in self.clues:
            future = isinstance(clue.value, date) and clue.value > self.written_on
            if clue.kind == kind and clue.passage in self._shown and not future:
                offered.setdefault(clue.written, clue)
        return offered

    def _schema(self) -> Schema:
        sentences = [p.text for p in self._shown if len(p.text.split()) > 3]
        details = {
            "description": one_of([*sentences, NONE]),
            "claimant_name": words(60),
            "incident_location": words(60),
            **{name: one_of([*self._offered(kind), NONE]) for name, kind in _CHOSEN.items()},
        }
        required = {
            "summary": words(240),
            "topic": one_of(["new_damage", "existing_claim", "other"]),
            "category": one_of(CATEGORIES),
        }
        return record(required, {"details": record(details)})

    def _traced(self, details: dict[str, str]) -> Iterator[tuple[str, Found]]:
        for name, written in details.items():
            if name in _CHOSEN:
                if clue := self._offered(_CHOSEN[name]).get(written):
                    yield name, Found(clue.value, clue.passage)
            elif written != NONE and (found := self._quoted(written, name == "claimant_name")):
                yield name, found

    def _quoted(self, written: str, is_name: bool) -> Found | None:
        if not re.search(r"[^\W\d]{2}", written) or any(c.written == written for c in self.clues):
            return None
        bare = _FORM_OF_ADDRESS.sub("", written.strip()) if is_name else written.strip()
        pattern = re.compile(rf"(?<!\w){re.escape(bare)}(?!\w)", re.IGNORECASE)
        # The subject comes last: the text says more.
        for passage in [*self._shown[1:], self._shown[0], *([self._sender] if is_name else [])]:
            if match := pattern.search(passage.text):
                return Found(match[0], passage)
        return None

    @property
    def _sender(self) -> Passage:
        return Passage(f"From: {self.mail.author}")

    def _unmistakable(self) -> Iterator[tuple[str, Found]]:
        for name, kind in _UNMISTAKABLE.items():
            if found := _only([clue for clue in self.clues if clue.kind == kind]):
                yield name, found

    def _ways_to_reach(self, claimant: Found | None) -> Iterator[tuple[str, Found]]:
        """Only where claimants write themselves: a garage's address and number are not theirs."""
        names = re.findall(r"\w{3,}", str(claimant.value).casefold()) if claimant else []
        if names and names[-1] in self.mail.author.casefold() and 0 < len(self.mail.sender) < 255:
            yield "claimant_email", Found(self.mail.sender, self._sender)
            phones = [c for c in self.clues if c.kind == "phone" and not c.passage.attachment]
            if phone := _only([clue for clue in phones if not clue.passage.quoted]):
                yield "claimant_phone", phone


def reading_prompt() -> Prompt:
    wording = prompts_beside(__file__)["read"]
    examples = exchanges({each["mail"]: each["reply"] for each in wording["examples"]})
    return Prompt(wording["system"].strip(), "", examples, max_tokens=450)


def _within(passages: Sequence[Passage], characters: int) -> Iterator[Passage]:
    for passage in passages:
        characters -= len(passage.text)
        if characters < 0:
            return
        yield passage


def _only(clues: Sequence[Clue]) -> Found | None:
    alone = len({clue.value for clue in clues}) == 1
    return Found(clues[0].value, clues[0].passage) if alone else None
