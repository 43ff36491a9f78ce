"""Mail addresses and bank accounts, as they stand in text."""

import re
import unicodedata
from functools import cache

_ADDRESS = re.compile(r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,8}")
# Most addresses are of this form, which is always valid and takes a hundredth of the time to tell.
_PLAIN_ADDRESS = re.compile(r"[a-z0-9]+([._-][a-z0-9]+)*@([a-z0-9]+[.-])*[a-z0-9]+\.[a-z]{2,3}")
_SHORT = 64
_IBAN_START = re.compile(r"(?<![A-Z])(?=([A-Z]{2})[\s.-]?\d\d)")
_IBAN_GAP = re.compile(r"[\s.-]")
_IBAN_CHARACTERS = {"n": "[0-9]", "a": "[A-Z]", "c": "[A-Z0-9]"}
_LONGEST_SPACED_IBAN = 80


def deliverable(address: str) -> str | None:
    """The bare address as SMTP takes it, or None if it is not one."""
    if len(address) < _SHORT and _PLAIN_ADDRESS.fullmatch(address):
        return address
    from email_validator import EmailNotValidError, validate_email

    try:
        return validate_email(
            address, allow_smtputf8=False, allow_display_name=True, test_environment=True
        ).ascii_email
    except EmailNotValidError:
        return None


def addresses_in(text: str) -> list[str]:
    return list(dict.fromkeys(found.lower() for found in _ADDRESS.findall(text)))


def ibans_in(text: str) -> list[str]:
    """Whatever has the shape of its country's IBAN, whether or not the check digits fit."""
    text = _as_read(text).upper()
    found = []
    for start in _IBAN_START.finditer(text):
        window = _IBAN_GAP.sub("", text[start.start() : start.start() + _LONGEST_SPACED_IBAN])
        shape = _iban_shape(start[1])
        # Some countries allow letters almost throughout, which prose would fit as well.
        if shape and (iban := shape.match(window)) and sum(map(str.isdigit, iban[0])) >= 10:
            found.append(iban[0])
    return list(dict.fromkeys(found))


def _as_read(text: str) -> str:
    """Without the invisible and look-alike characters that could hide an IBAN from a search."""
    if text.isascii():
        return text
    normal = unicodedata.normalize("NFKC", text)
    return "".join(c for c in normal if unicodedata.category(c) != "Cf")


@cache
def _iban_shape(country: str) -> re.Pattern[str] | None:
    """From the IBAN registry's notation, in which Germany is `8!n10!n`."""
    from stdnum import numdb

    structure = numdb.get("iban").info(country)[0][1].get("bban")
    if not structure:
        return None
    parts = re.findall(r"(\d+)!([nac])", structure)
    account = "".join(f"{_IBAN_CHARACTERS[kind]}{{{count}}}" for count, kind in parts)
    return re.compile(f"{country}[0-9]{{2}}{account}")
