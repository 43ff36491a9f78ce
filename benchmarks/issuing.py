"""Making a ZUGFeRD invoice, beside drafthorse + factur-x + WeasyPrint.

Both sides add up the lines, write the XML, check it against the schema, set the same DIN 5008
letter with a GiroCode (`issuing.html` is the peer's), and embed the XML in a PDF/A-3. Only
Vieraugen also runs the official business rules, which it does on a second core. Every invoice has
other texts and amounts, so that a cache can serve only what all of a firm's invoices share.
"""

import io
import itertools
import statistics
import sys
import time
from datetime import date
from decimal import ROUND_HALF_UP, Decimal
from functools import partial
from pathlib import Path

from harness import head, medians, ms, new_office, output_of, row

COMPANY = {
    "name": "Beispiel Beratung GmbH",
    "street": "Musterstraße 7",
    "postcode": "60311",
    "city": "Frankfurt am Main",
    "vat_id": "DE999000332",
    "iban": "DE89370400440532013000",
}
BUYER = {"name": "Müller GmbH", "street": "Hauptstraße 12", "postcode": "50667", "city": "Köln"}
DAY, RATE = date(2027, 1, 4), Decimal(19)
_serial = itertools.count(1)


def fresh_invoice(count):
    n = next(_serial)
    prices = (Decimal(n * 731 + i * 17).scaleb(-2) for i in range(count))
    lines = [(f"Beratung, Paket {n}.{i}", 1 + i % 7, price) for i, price in enumerate(prices)]
    return f"RE-{n}", lines


def ours():
    from vieraugen.desks.invoicing import amounts
    from vieraugen.desks.invoicing.issuing import trial
    from vieraugen.desks.invoicing.snapshot import Invoice

    def make(number, lines):
        positions = [amounts.position(t, Decimal(q), "", p, ("S", RATE)) for t, q, p in lines]
        [share] = amounts.vat_breakdown(positions, Decimal(0), False)
        invoice = Invoice(
            kind="invoice",
            seller=COMPANY,
            buyer=BUYER | {"id": 1},
            lines=positions,
            vat=[share],
            total_net=share.net,
            total_vat=share.vat,
            total_gross=share.net + share.vat,
            rounding=0,
            amount_due=share.net + share.vat,
            due_in_days=14,
        ).issued(number, DAY)
        made = trial.run(invoice, logo=None)
        assert [check.findings for check in made.checks] == [(), ()]
        return made.files[0].content

    return make


def peer():
    import logging

    import facturx
    import jinja2
    import weasyprint
    from segno.helpers import make_epc_qr

    logging.disable(logging.WARNING)
    page = jinja2.Template(Path(__file__).with_suffix(".html").read_text("utf-8"), autoescape=True)

    def make(number, lines):
        net = sum(quantity * price for _, quantity, price in lines)
        vat = (net * RATE / 100).quantize(Decimal("0.01"), ROUND_HALF_UP)
        giro = make_epc_qr(COMPANY["name"], COMPANY["iban"], net + vat, number).svg_data_uri()
        shown = {"number": number, "lines": lines, "net": net, "vat": vat, "giro": giro}
        html = page.render(seller=COMPANY, buyer=BUYER, day=DAY, **shown)
        pdf = weasyprint.HTML(string=html).write_pdf(pdf_variant="pdf/a-3b")
        xml = drafthorse_xml(number, lines, net, vat)
        return facturx.generate_from_binary(pdf, xml, check_xsd=True, check_schematron=False)

    return make


def drafthorse_xml(number, lines, net, vat):
    from drafthorse.models.accounting import ApplicableTradeTax
    from drafthorse.models.document import Document
    from drafthorse.models.party import TaxRegistration
    from drafthorse.models.tradelines import LineItem

    document = Document()
    document.context.guideline_parameter.id = "urn:cen.eu:en16931:2017"
    header, trade = document.header, document.trade
    header.id, header.type_code, header.issue_date_time = number, "380", DAY
    for party, details in ((trade.agreement.seller, COMPANY), (trade.agreement.buyer, BUYER)):
        party.name, party.address.line_one = details["name"], details["street"]
        party.address.postcode, party.address.city_name = details["postcode"], details["city"]
        party.address.country_id = "DE"
    trade.agreement.seller.tax_registrations.add(TaxRegistration(id=("VA", COMPANY["vat_id"])))
    trade.delivery.event.occurrence = DAY
    for position, (text, quantity, price) in enumerate(lines, 1):
        item = LineItem()
        item.document.line_id, item.product.name = str(position), text
        item.agreement.net.amount = price
        item.delivery.billed_quantity = (Decimal(quantity), "C62")
        tax = item.settlement.trade_tax
        tax.type_code, tax.category_code, tax.rate_applicable_percent = "VAT", "S", RATE
        item.settlement.monetary_summation.total_amount = quantity * price
        trade.items.add(item)
    tax = ApplicableTradeTax()
    tax.calculated_amount, tax.basis_amount = vat, net
    tax.type_code, tax.category_code, tax.rate_applicable_percent = "VAT", "S", RATE
    trade.settlement.trade_tax.add(tax)
    trade.settlement.currency_code = "EUR"
    sums = trade.settlement.monetary_summation
    sums.line_total = sums.tax_basis_total = net
    sums.tax_total = (vat, "EUR")
    sums.grand_total = sums.due_amount = net + vat
    # factur-x checks the schema, so it is not checked twice.
    return document.serialize(schema=None)


def whole_procedure(office):
    """Proposal, checks, trial PDF, approval, booking, audit log, stored and exported file."""
    from vieraugen.services import contacts

    office.configure("company", COMPANY)
    with office.ctx.store.write() as db:
        contacts.add(db, contacts.ContactDetails(**BUYER))

    def make(_number, lines):
        drafted = [{"description": t, "quantity": q, "unit_price": p} for t, q, p in lines]
        card = office.proposals.create("invoice.issue", {"buyer": "1", "lines": drafted})
        return office.proposals.approve(card.id, revision=1).files[0].read_bytes()

    return make


def warm(makers, lines, rounds):
    """The sides take turns, so that a busy moment falls on all of them."""
    import pikepdf

    times = [[] for _ in makers]
    for _ in range(rounds):
        invoice = fresh_invoice(lines)
        for make, taken in zip(makers, times, strict=True):
            started = time.perf_counter()
            pdf = make(*invoice)
            taken.append(time.perf_counter() - started)
            with pikepdf.open(io.BytesIO(pdf)) as opened:
                assert "factur-x.xml" in opened.attachments
    return [statistics.median(taken) for taken in times]


def main():
    def compare(case, our_time, their_time):
        row(case, ms(our_time), ms(their_time), f"{their_time / our_time:.1f}")

    head("one invoice", "Vieraugen", "drafthorse + factur-x + WeasyPrint", "times as fast")
    starts = (partial(output_of, sys.executable, __file__, side) for side in ("ours", "peer"))
    compare("10 lines, new process, median of 5", *medians(*starts, rounds=5))
    makers = [ours(), peer()]
    warm(makers, 10, 5)
    our_time, their_time = warm(makers, 10, 25)
    compare("10 lines, warm, median of 25", our_time, their_time)
    compare("1,000 lines, warm, once", *warm(makers, 1000, 1))
    with new_office(model="none") as office:
        [whole] = warm([whole_procedure(office)], 10, 15)
    case = "10 lines, warm; Vieraugen also proposes, approves, books and stores"
    compare(case, whole, their_time)


if __name__ == "__main__":
    if len(sys.argv) > 1:
        {"ours": ours, "peer": peer}[sys.argv[1]]()(*fresh_invoice(10))
    else:
        main()
