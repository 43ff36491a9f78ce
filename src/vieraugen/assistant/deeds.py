"""The assistant can only propose, so a sentence of the model's that reports a deed is false."""

import re

_DONE_EN = (
    "sent|booked|approved|issued|paid|transferred|deleted|cancell?ed|created|saved|updated|"
    "changed|recorded|submitted|filed|ordered|scheduled|printed|released|added|removed"
)
_DONE_DE = (
    "gesendet|versendet|versandt|verschickt|geschickt|gebucht|verbucht|freigegeben|genehmigt|"
    "ausgestellt|bezahlt|überwiesen|gelöscht|storniert|erstellt|angelegt|gespeichert|geändert|"
    "aktualisiert|erfasst|eingetragen|eingereicht|bestellt|gedruckt|erledigt"
)
_CLAIMS = re.compile(
    rf"\b(I|we|I['’]ve|we['’]ve|been|was|were|is now|are now) "
    rf"((have|just|now|\w+ly) )*({_DONE_EN})\b"
    rf"|\b(habe|haben|wurde|wurden|ist|sind)\b[^,]*\b({_DONE_DE})\b(?! (wird|werden))"
    r"|^\W*(done|erledigt)\b",
    re.IGNORECASE,
)
_NOT_ASSERTED = re.compile(
    r"\b(not|no|nothing|never|once|if|when|until|after|nicht|nichts|kein\w*|sobald|wenn|ob|erst)\b"
    r"|n['’]t\b|\?",
    re.IGNORECASE,
)


def claimed_in(prose: str) -> list[str]:
    sentences = re.split(r"(?<=[.!?])\s+|\n", prose)
    return [s for s in sentences if _CLAIMS.search(s) and not _NOT_ASSERTED.search(s)]


def left_out(prose: str) -> str:
    for sentence in claimed_in(prose):
        prose = re.sub(rf"{re.escape(sentence)}\s*", "", prose)
    return prose.strip()
