"""What a request groups by: "per month", "nach Status", or the "who" of "who owes the most"."""

import re
from collections.abc import Sequence

from vieraugen.errors import BadInput
from vieraugen.services.query.dataset import Dataset
from vieraugen.services.query.mentions import Mentions, Span, names_an_extreme, overlap, stems
from vieraugen.texts import join

_CALENDAR = {"month": "Monat month monatlich monthly", "year": "Jahr year jährlich yearly"}
_AFTER_A_CUE = re.compile(
    r"(?i)(?<!sortiert )(?<!sorted )(?<!ordered )"
    r"\b(?:(?P<sure>je|pro|per)|nach|by|each|jede[mnrs]?) (?:de[mnr] |the )?"
    # "Je gestellt" means "ever".
    r"(?!(?-i:ge\w+(?:t|en))\b)(?P<word>[^\W\d]+)"
    r"|\b(?P<period>monatlich|monthly|jährlich|yearly)"
)
_COMPARES = re.compile(r"(?i)\b(?:we[rm]|welche[mnrs]?|whom?|which|verteil|break ?down|distribut)")


class Groupings:
    """`stated` is what the wording settles. Otherwise the model may choose from `offered`."""

    def __init__(
        self,
        dataset: Dataset,
        text: str,
        mentions: Mentions,
        noise: set[str],
        taken: Sequence[Span],
    ) -> None:
        self._dataset, self._mentions, self._noise = dataset, mentions, noise
        self.stated: str | None = None
        self.spans: list[Span] = []
        for cue in _AFTER_A_CUE.finditer(text):
            span = cue.span("word" if cue["word"] else "period")
            if not self.stated and not any(overlap(span, other) for other in taken):
                self.stated = self._field_at(text, span, sure=bool(cue["sure"]))
                self.spans = [span] if self.stated else []
        named = (
            mention
            for mention in mentions.fields
            if mention.field.kind == "text" and not mention.field.identifier
            if not any(value.field is mention.field for value in mentions.unmistakable())
        )
        # "Which claim is the customer's?" asks for a row, and compares no customers.
        rows = {start for start, _ in mentions.spans(dataset.words)}
        asked = any(found.end() + 1 not in rows for found in _COMPARES.finditer(text))
        compares = not self.stated and (asked or names_an_extreme(text))
        self.offered = {text[m.start : m.end]: m.field.name for m in named if compares}

    def _field_at(self, text: str, span: Span, sure: bool) -> str | None:
        """After "by" an amount gives the order. Only after "per" can it be what is grouped by."""
        word = text[span[0] : span[1]]
        wanted, fields = set(stems(word)), self._dataset.fields
        for name, words in _CALENDAR.items():
            if wanted & set(stems(words)):
                return name
        named = [m.field for m in self._mentions.fields if overlap(m.span, span)]
        # Failing a whole name, a word that only one field has, as "make" for "auto_make".
        partly = [field for field in fields if (wanted - self._noise) & set(stems(field.name))]
        if named or len(partly) == 1:
            field = (named or partly)[0]
            return field.name if sure or field.kind == "text" else None
        # "per claim" is what a list is already, and "per Mail" no grouping at all.
        if not sure or wanted <= self._noise:
            return None
        known = join(field.label for field in partly or fields if field.kind == "text")
        raise BadInput("query.no_field", name=word, known=known)
