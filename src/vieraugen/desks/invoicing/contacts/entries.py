"""One contact from an address book, whatever the file's format."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from vieraugen.core.records import parse
from vieraugen.errors import BadInput
from vieraugen.services.contacts import ContactDetails
from vieraugen.services.contacts.countries import country_code
from vieraugen.services.mail.addresses import addresses_in
from vieraugen.texts import Text

_POSTCODE_AND_TOWN = re.compile(r"(?:(?P<street>.+),\s*)?(?P<postcode>\d{4,5}) (?P<city>\D.*)")
_PREFIXED_POSTCODE = re.compile(r"(D|A|CH|DE|AT)-(\d{4,5})")
_FIELDS = frozenset(ContactDetails.model_fields)
_VAT_PREFIXES = {"EL": "GR", "XI": "GB"}
_GERMAN = ("de", "ger")
_NOT_STATED = ("", "nicht angegeben", "keine angabe", "unspecified")


# Worded only for the few entries that there is something to say about.
Place = Callable[[], Text]


@dataclass(frozen=True, slots=True)
class Entry:
    place: Place
    details: ContactDetails


def details_of(place: Place, written: Mapping[str, str]) -> ContactDetails:
    """`written` has a contact's fields, `company` and `person`. What is empty stays unset."""
    values = {
        name: line
        for name, value in written.items()
        if value and name != "notes" and (line := _one_line(value))
    }
    try:
        values |= _names(values) | _address(values)
        values |= _addresses_and_notes(values.get("email", ""), written.get("notes", ""))
        if (language := values.pop("language", "").lower()) not in _NOT_STATED:
            values["language"] = "de" if language.startswith(_GERMAN) else "en"
        known = {name: v for name, v in values.items() if v and name in _FIELDS}
        return parse(ContactDetails, known)
    except BadInput as error:
        raise BadInput("contact.bad_entry", place=place(), cause=error.text) from None


def _one_line(text: str) -> str:
    if text.isprintable():
        return " ".join(text.split())
    return ", ".join(" ".join(line.split()) for line in text.splitlines() if line.strip())


def _names(values: Mapping[str, str]) -> dict[str, str]:
    company, name, person = (values.get(key, "") for key in ("company", "name", "person"))
    if company or (name and name not in person):
        attention = values.get("contact_person") or person or (name if company else "")
        return {
            "name": company or name,
            "contact_person": "" if attention == company else attention,
        }
    person = person or values.get("contact_person", "")
    return {"name": person, "kind": "person", "contact_person": ""}


def _address(values: Mapping[str, str]) -> dict[str, str]:
    address = {part: values.get(part, "") for part in ("street", "postcode", "city", "country")}
    joined = _POSTCODE_AND_TOWN.fullmatch(address["city"] or address["street"])
    if joined and not address["postcode"]:
        address["street"] = address["street"] if address["city"] else ""
        address |= {part: value for part, value in joined.groupdict().items() if value}
    if prefixed := _PREFIXED_POSTCODE.fullmatch(address["postcode"]):
        address |= {"country": address["country"] or prefixed[1], "postcode": prefixed[2]}
    address["country"] = _country(address["country"], values.get("vat_id", ""))
    if (
        address["country"] == "DE"
        and len(address["postcode"]) == 4
        and address["postcode"].isdecimal()
    ):
        # A spreadsheet took the postcode for a number, and dropped its leading zero.
        address["postcode"] = f"0{address['postcode']}"
    return address


def _country(written: str, vat_id: str) -> str:
    if written:
        return country_code(written)
    prefix = vat_id[:2].upper()
    if not prefix:
        return ""
    try:
        return country_code(_VAT_PREFIXES.get(prefix, prefix))
    except BadInput:
        return ""


def _addresses_and_notes(email: str, notes: str) -> dict[str, str]:
    """Of several addresses in one cell the first counts; the notes keep the others."""
    first, *others = addresses_in(email) or [email]
    as_written = email if email.lower() == first else first
    return {"email": as_written, "notes": "\n".join([notes, *others]).strip()}
