"""The figures of a bill: from its XML, or chosen by a model among those in its text."""

import re
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from vieraugen.core.context import Context
from vieraugen.core.findings import Finding
from vieraugen.core.prompts import exchanges, prompts_beside
from vieraugen.core.usage import Metered
from vieraugen.desks.invoicing.receiving.bills import LARGEST_AMOUNT, Figures
from vieraugen.desks.invoicing.receiving.candidates import Candidates
from vieraugen.desks.invoicing.receiving.reading import EInvoice
from vieraugen.errors import ModelError
from vieraugen.models import Prompt
from vieraugen.models.loop import block_on
from vieraugen.models.schemas import one_of, record

AGENT = "crm_agent"
# UNTDID 1001: the documents that EN 16931 counts as credit notes.
CREDIT_NOTES = ("81", "83", "261", "262", "296", "308", "381", "396", "420", "458", "532")


@dataclass(frozen=True)
class Proposed:
    figures: Figures
    note: Finding
    model: str | None = None
    is_bill: bool = True


def figures_from_xml(invoice: EInvoice) -> Figures:
    """What an invalid invoice states in an unusable form is left empty."""

    def line(text: str | None) -> str:
        return " ".join((text or "").split())[:300]

    def amount(value: Decimal | None) -> Decimal | None:
        is_usable = value is not None and abs(value) < LARGEST_AMOUNT - 1
        return Decimal(f"{value:.2f}") if is_usable else None

    currency = line(invoice.currency)
    return Figures(
        supplier=line(invoice.seller.name),
        vat_id=line(invoice.seller.vat_id),
        number=line(invoice.number),
        issue_date=invoice.issue_date,
        due_date=invoice.due_date,
        currency=currency if re.fullmatch("[A-Z]{3}", currency) else "",
        total_net=amount(invoice.total_net),
        total_vat=amount(invoice.total_vat),
        total_gross=amount(invoice.total_gross),
        ibans=tuple(map(line, invoice.ibans)),
        is_credit=invoice.type_code in CREDIT_NOTES,
    )


def figures_from_text(ctx: Context, found: Candidates, *, background: bool) -> Proposed:
    """Without a model, or without amounts to choose from, the person fills in the rest."""
    certain = Figures(vat_id=found.vat_id, currency=found.currency, ibans=tuple(found.ibans))
    if not found.totals:
        return Proposed(certain, Finding.warning("bill-no-amounts"))
    model = Metered(ctx, AGENT)
    prompt = _prompt(found, ctx.models.temperature(AGENT), background)
    assert prompt.schema
    try:
        choice = block_on(model.complete(prompt)).parsed(prompt.schema)
    except ModelError as error:
        return Proposed(certain, Finding.warning("bill-no-model", cause=error.text))
    figures = Figures.model_validate(dict(certain) | _chosen(found, choice))
    note = Finding.warning("bill-not-a-bill") if choice["kind"] == "other" else None
    return Proposed(figures, note or Finding.info("bill-proposed"), model.name, is_bill=not note)


def _prompt(found: Candidates, temperature: float | None, background: bool) -> Prompt:
    wording = prompts_beside(__file__)["figures"]
    schema = record(
        {
            "kind": one_of(["invoice", "credit_note", "other"]),
            "supplier": one_of([*found.suppliers, "none"]),
            "number": one_of([*found.numbers, "none"]),
            "date": one_of([*found.dates, "none"]),
            "total": one_of([*found.totals, "none"]),
            "due": one_of([*found.dates, "none"]),
        }
    )
    return Prompt(
        wording["system"].strip(),
        found.excerpt,
        exchanges({each["text"]: each["answer"] for each in wording["examples"]}),
        schema=schema,
        max_tokens=200,
        temperature=temperature,
        background=background,
    )


def _chosen(found: Candidates, choice: dict[str, Any]) -> dict[str, object]:
    gross = found.totals.get(choice["total"])
    net, vat = (found.net_and_vat(gross) if gross else None) or (None, None)
    issued, due = found.dates.get(choice["date"]), found.dates.get(choice["due"])
    return {
        "supplier": choice["supplier"] if choice["supplier"] in found.suppliers else "",
        "number": choice["number"] if choice["number"] in found.numbers else "",
        "is_credit": choice["kind"] == "credit_note",
        "issue_date": issued,
        "due_date": due if issued and due and due > issued else None,
        "total_net": net,
        "total_vat": vat,
        "total_gross": gross,
    }
