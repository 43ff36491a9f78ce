"""Contacts in a vCard file (versions 2.1, 3.0 and 4.0)."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import count
from typing import Any

from vieraugen.decoding import decode
from vieraugen.desks.invoicing.contacts.entries import Entry, details_of
from vieraugen.errors import BadInput
from vieraugen.services.tables import Upload
from vieraugen.texts import say


def entries(file: Upload) -> Iterator[Entry]:
    import vobject

    lines = filter(str.strip, re.split(r"[\r\n]+", decode(file.content).text))
    # Version 2.1, which Outlook and Android write, has quoted-printable values.
    cards = vobject.readComponents("\n".join(map(_tidied, lines)), allowQP=True)
    for number in count(1):
        place = partial(say, "contact.at_card", file=file.name, number=number)
        try:
            card = next(cards, None)
        except (vobject.base.VObjectError, ValueError, LookupError) as error:
            cause = say("contact.bad_vcard", cause=str(error)[:200])
            raise BadInput("contact.bad_entry", place=place(), cause=cause) from None
        if card is None:
            return
        if card.name != "VCARD":
            cause = say("contact.bad_vcard", cause="BEGIN:VCARD")
            raise BadInput("contact.bad_entry", place=place(), cause=cause)
        yield Entry(place, details_of(place, _values(card.contents)))


def _tidied(line: str) -> str:
    """Elsewhere a space at the end may be part of a folded value."""
    return line.rstrip() if line.upper().startswith(("BEGIN:", "END:", "VERSION:")) else line


def _values(card: dict[str, list[Any]]) -> dict[str, str]:
    def best(name: str) -> Any:
        lines = sorted(card.get(name, []), key=_rank)
        return lines[0].value if lines else ""

    name, address = best("n"), best("adr")
    values = {
        "company": next(iter(best("org")), ""),
        "person": best("fn") or (name and f"{_text(name.given)} {_text(name.family)}"),
        "email": best("email"),
        "phone": best("tel").removeprefix("tel:"),
        "notes": best("note"),
        "language": best("lang"),
    }
    if address:
        values |= {
            "street": _text(address.street) or _text(address.box),
            "postcode": _text(address.code),
            "city": _text(address.city),
            "country": _text(address.country),
        }
    return values


def _rank(line: Any) -> tuple[bool, bool, bool]:
    """Work comes before home, and a fax number last."""
    types = " ".join([*line.params.get("TYPE", []), *line.singletonparams, *line.params]).upper()
    return "FAX" in types, "WORK" not in types, "PREF" not in types


def _text(part: str | list[str]) -> str:
    return part if isinstance(part, str) else ", ".join(part)
