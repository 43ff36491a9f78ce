"""ISO 20022 statements: camt.053, and camt.052 and .054, whose entries are built alike."""

import re
from collections.abc import Iterator
from datetime import date
from decimal import Decimal

from lxml import etree

from vieraugen.core.records import CONTROL_CHARACTERS
from vieraugen.desks.invoicing.books.bank.lines import Statement, Transfer
from vieraugen.errors import BadInput
from vieraugen.services.tables import Upload
from vieraugen.texts import money, say

Element = etree._Element
_MESSAGES = ("BkToCstmrStmt", "BkToCstmrAcctRpt", "BkToCstmrDbtCdtNtfctn")
_AMOUNT = re.compile(r"\+?(\d{1,12}(\.(\d{1,2}0*)?)?|\.\d{1,2}0*)", re.A)
_PURPOSE = ("RmtInf/Ustrd", "RmtInf/Strd/CdtrRefInf/Ref", "RmtInf/Strd/RfrdDocInf/Nb")


def read(file: Upload) -> Statement:
    statement = Statement([], [])
    for number, entry in enumerate(_document(file).iter("{*}Ntry"), 1):
        # Up to version 7 the status is a code; from version 8 it holds one.
        if (_text(entry, "Sts/Cd") or _text(entry, "Sts")) not in ("BOOK", ""):
            statement.notes.append(say("bank.pending", place=number))
            continue
        try:
            transfers = list(_transfers(entry))
        except ValueError as error:
            raise BadInput("bank.bad_entry", file=file.name, entry=number, value=error) from None
        currency = _all(entry, "Amt")[0].get("Ccy", "EUR")
        if currency != "EUR":
            statement.notes.append(say("bank.foreign", place=number, currency=currency))
        elif _text(entry, "RvslInd") in ("true", "1") or _all(entry, "NtryDtls/TxDtls/RtrInf"):
            statement.notes.extend(
                say("bank.returned", amount=money(t.amount), day=t.booked_on, purpose=t.purpose)
                for t in transfers
            )
        else:
            statement.transfers.extend(transfers)
    return statement


def _document(file: Upload) -> Element:
    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True)
    try:
        root = etree.fromstring(file.content.lstrip(), parser)
    except etree.XMLSyntaxError as error:
        raise BadInput("bank.bad_xml", file=file.name, cause=error.msg) from None
    if root.getroottree().docinfo.doctype:
        raise BadInput("bank.doctype", file=file.name)
    if not any(_all(root, message) for message in _MESSAGES):
        raise BadInput("bank.not_camt", file=file.name)
    return root


def _transfers(entry: Element) -> Iterator[Transfer]:
    """A batch entry is split into its transactions, if their amounts add up to it."""
    days = (_text(entry, path) for path in ("BookgDt/Dt", "BookgDt/DtTm", "ValDt/Dt"))
    day = date.fromisoformat(next(filter(None, days), "")[:10])
    direction = _text(entry, "CdtDbtInd")
    whole = _signed(_text(entry, "Amt"), direction)
    details = _all(entry, "NtryDtls/TxDtls")
    parts = [
        _signed(written, _text(detail, "CdtDbtInd") or direction)
        for detail in (details if len(details) > 1 else [])
        if (written := _text(detail, "Amt") or _text(detail, "AmtDtls/TxAmt/Amt"))
    ]
    if parts and len(parts) == len(details) and sum(parts) == whole:
        for amount, detail in zip(parts, details, strict=True):
            yield _transfer(day, amount, [detail], "")
    else:
        yield _transfer(day, whole, details, _text(entry, "AddtlNtryInf"))


def _transfer(day: date, amount: Decimal, details: list[Element], otherwise: str) -> Transfer:
    def said(*paths: str) -> str:
        return " ".join(filter(None, (_text(d, path) for d in details for path in paths)))

    party = "RltdPties/Dbtr" if amount > 0 else "RltdPties/Cdtr"
    return Transfer(
        booked_on=day,
        amount=amount,
        payer=said(f"{party}/Nm", f"{party}/Pty/Nm"),
        iban=said(f"{party}Acct/Id/IBAN"),
        purpose=said(*_PURPOSE) or said("AddtlTxInf") or otherwise,
    )


def _signed(written: str, direction: str) -> Decimal:
    if not _AMOUNT.fullmatch(written) or direction not in ("CRDT", "DBIT"):
        raise ValueError(f"Amt {written[:30]!r}, CdtDbtInd {direction[:30]!r}")
    amount = Decimal(written).quantize(Decimal("0.01"))
    return amount if direction == "CRDT" else -amount


def _all(parent: Element, path: str) -> list[Element]:
    return parent.findall("/".join(f"{{*}}{step}" for step in path.split("/")))


def _text(parent: Element, path: str) -> str:
    whole = " ".join(element.text or "" for element in _all(parent, path))
    return " ".join(CONTROL_CHARACTERS.sub(" ", whole).split())
