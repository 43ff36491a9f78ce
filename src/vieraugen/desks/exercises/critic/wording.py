"""Contradictions that code can find in an inject's text, in German and English."""

import re
from collections.abc import Iterable, Iterator

from vieraugen.core.findings import Finding
from vieraugen.desks.exercises.estate import Estate
from vieraugen.desks.exercises.injects import Fact
from vieraugen.desks.exercises.world import World
from vieraugen.texts import say

TECHNIQUE = re.compile(r"\bT\d{4}(?:\.\d{3})?\b")
_TOKEN = re.compile(r"[^\W_]+(?:[-_.][^\W_]+)*")
_PARTS = re.compile(r"[-_.]")
_HOST_NAME = re.compile(r"[A-Z]{2,}(?:[-_][A-Z]+)*[-_]?\d{2,}|[A-Z]{2,}(?:[-_][A-Za-z]+)+[-_]?\d")
# What looks like a host's name and is none: references, standards, ciphers, products.
_NO_HOST = re.compile(
    r"(?:CVE|CWE|INJ|INC|CHG|REF|ISO|IEC|DIN|RFC|AES|RSA|SHA|TLS|NIS|APT|FIN|UNC|TA|MS|MT|KB|HTTP"
    r"|EUR|USD|CHF|COVID|DORA|BSI|UTF)[-_]?\d|[A-Z]{2}\d{12}"
)
_SENTENCE = re.compile(r"(?<=[.!?;])\s+|\n")
_CLAUSE = re.compile(r"[.!?;,]\s+|\n|\s(?:aber|but|while|während)\s")
_UNSURE = re.compile(
    r"\b(?:nicht\w*|kein\w*|nie|ohne|ob|falls|wenn|wann|sobald|bis|bevor|könnte\w*|möglich\w*"
    r"|droh\w+|sonst|soll\w*|muss|müssen|verhinder\w+|not|no|never|nothing|without|whether|if"
    r"|when|once|until|before|could|may|might|possibl\w+|otherwise|should|must|will|prevent)\b"
    r"|n't|\?",
    re.I,
)
_WORKING = re.compile(
    r"\b(?:läuft|laufen|funktioniert|funktionieren|arbeitet (?:normal|stabil|einwandfrei)"
    r"|(?:ist|sind|bleibt|wieder|weiterhin) (?:\w+ )?(?:erreichbar|verfügbar|online|in betrieb)"
    r"|(?:is|are|remains?|back) (?:\w+ )?(?:running|working|online|available|reachable|operational"
    r"|operating|up|in service)|works|runs)(?![\w-])",
    re.I,
)
_REPORT = (
    r"(?:(?:erst|zwischen|abschluss|vorfalls?)(?:meldung|bericht)"
    r"|(?:initial|intermediate|final|incident|dora) (?:notification|report))"
)
_OUR_REPORT = rf"(?:{_REPORT}|ihre\w? (?:meldung|bericht)|your (?:notification|report))"
_AUTHORITY = r"(?:bafin|\w*aufsicht\w*|behörde|supervisor\w*|regulator\w*|authority)"
_REPORTED = re.compile(
    rf"\b(?:dank\w*|bestätigen|thanks?|acknowledge|received).{{0,50}}{_OUR_REPORT}"
    rf"|{_OUR_REPORT}.{{0,50}}\b(?:erhalten|eingegangen|received)"
    rf"|\b(?:haben|wurde).{{0,60}}(?:{_AUTHORITY}|{_REPORT}).{{0,30}}"
    r"(?:gemeldet|informiert|übermittelt|abgegeben|eingereicht)"
    rf"|{_AUTHORITY} (?:wurde|ist|was|has been) (?:\w+ )?(?:informiert|notified|informed)"
    rf"|\b(?:notified|reported|submitted).{{0,30}}(?:{_AUTHORITY}|{_REPORT})",
    re.I,
)
_PLACEHOLDER = re.compile(r"\[(?:[^\]\n]*name|datum|date|firm\w*|company|insert[^\]\n]*)\]", re.I)
_DATA = r"(?:\w*daten|datensätze|dateien|systeme?|server|data|records|files|systems?|servers)"
_CLAIMS: dict[Fact, re.Pattern[str]] = {
    "encrypted": re.compile(
        rf"\b{_DATA}\b.{{0,40}}\b(?:verschlüsselt|(?:been|were|was|are) encrypted)\b", re.I
    ),
    "ransom_demanded": re.compile(r"lösegeld|\bransom\b", re.I),
    "data_stolen": re.compile(
        r"\b(?:kundendaten|daten|data|records)\b.{0,40}"
        r"\b(?:gestohlen|abgeflossen|entwendet|exfiltriert|(?:been|was|were) stolen|exfiltrated"
        r"|leaked)\b",
        re.I,
    ),
    "restored": re.compile(
        r"\b(?:vorfall|störung|incident|outage) (?:ist|wurde|is|has been|was) (?:\w+ )?"
        r"(?:behoben|beendet|resolved|over|fixed)\b",
        re.I,
    ),
}


class Names:
    """The estate's names, indexed once, so that a text costs the same however many there are."""

    def __init__(self, estate: Estate, others: Iterable[str]) -> None:
        self._ids = {" ".join(_TOKEN.findall(a.id.casefold())): a.id for a in estate}
        self._most_words = max((key.count(" ") + 1 for key in self._ids), default=1)
        written = [*others, *(f"{a.id} {a.name} {' '.join(a.functions)}" for a in estate)]
        self._known = set(_TOKEN.findall(" ".join(written).casefold()))
        self._shapes = {_shape(key) for key in self._ids if re.search(r"\d", key)}
        self._families = {_PARTS.split(key)[0] for key in self._ids if _PARTS.search(key)}

    def unknown_in(self, text: str) -> Iterator[str]:
        for token in _TOKEN.findall(text):
            if token.isalpha() or not self._is_host(token):
                continue
            if not any(start in self._known and _numbered(start) for start in _starts(token)):
                yield token

    def assets_in(self, text: str) -> set[str]:
        tokens = _TOKEN.findall(text)
        phrases = (
            " ".join(tokens[first : first + length])
            for first in range(len(tokens))
            for length in range(1, self._most_words + 1)
        )
        starts = (start for phrase in phrases for start in _starts(phrase))
        return {self._ids[start] for start in starts if start in self._ids}

    def _is_host(self, token: str) -> bool:
        folded = token.casefold()
        if _NO_HOST.match(token) or not _numbered(token) or token[0].isdigit():
            return False
        family = _PARTS.split(folded)[0] in self._families
        return family or _shape(folded) in self._shapes or bool(_HOST_NAME.match(token))


def _numbered(token: str) -> bool:
    return any(map(str.isdigit, token))


def _shape(name: str) -> str:
    return re.sub(r"\d+", "0", name)


def _starts(token: str) -> Iterator[str]:
    """German joins words to a name, as in "SRV-DC-01-Konsole"; a host may carry its domain."""
    folded = token.casefold()
    yield folded
    yield from (folded[: joint.start()] for joint in _PARTS.finditer(folded))


def _asserted(pattern: re.Pattern[str], text: str, parts: re.Pattern[str] = _SENTENCE) -> list[str]:
    """The sentences that say it outright: not denied, feared, wished or asked."""
    if not pattern.search(text):
        return []
    return [part for part in parts.split(text) if pattern.search(part) and not _UNSURE.search(part)]


def shown_working(text: str, names: Names, world: World) -> Iterator[Finding]:
    if world.down:
        for clause in _asserted(_WORKING, text, _CLAUSE):
            for asset in sorted(names.assets_in(clause) & world.down):
                yield Finding.error("inject-shown-working", "content", asset=asset)


def report_assumed(text: str, world: World) -> Iterator[Finding]:
    """Reporting is what the players are tested on, so the script cannot take it as done."""
    if "reported" not in world.facts and _asserted(_REPORTED, text):
        yield Finding.error("inject-report-assumed", "content")


def placeholders(text: str) -> Iterator[Finding]:
    if found := _PLACEHOLDER.search(text):
        yield Finding.error("inject-placeholder", "content", text=found.group())


def premature(text: str, world: World) -> Iterator[Finding]:
    """A warning, since a person may want a rumour or a bluff. For a model it counts as an error."""
    for fact, pattern in _CLAIMS.items():
        if fact not in world.facts and _asserted(pattern, text):
            yield Finding.warning("inject-premature", "content", fact=say(f"fact.{fact}"))
