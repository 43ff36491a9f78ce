"""Valid e-invoices from a supplier, and ways to spoil them."""

from datetime import date

from lxml import etree

from vieraugen.desks.invoicing.receiving.demo import bill_from
from vieraugen.desks.invoicing.rules.formats import NAMESPACES, parse
from vieraugen.desks.invoicing.rules.terms import Term
from vieraugen.desks.invoicing.snapshot import Buyer, Seller

IBAN, OTHER_IBAN = "DE02120300000000202051", "DE02100500000054540402"
SELLER = {
    "name": "Köhler Bürobedarf GmbH",
    "contact_person": "Vertrieb",
    "street": "Weg 1",
    "postcode": "20095",
    "city": "Hamburg",
    "email": "rechnung@koehler.example.com",
    "phone": "040 669690",
    "vat_id": "DE999000113",
    "iban": IBAN,
}
US = Buyer(
    id=1, name="Wir AG", street="Platz 2", postcode="50667", city="Köln", email="a@example.org"
)


def e_invoice(form="xrechnung_ubl", number="R-1", day=date(2026, 3, 2), item="Toner", **seller):
    """Two at 50.00, so 119.00 gross."""
    lines = [[item, "2", "Stück", "50.00"]]
    return bill_from(Seller(**SELLER | seller), US, number, day, lines, form).content


def changed(xml, path, value=None, **attributes):
    """Sets the business term at a path such as `seller/address/city`, or else removes it."""
    invoice = parse(xml)
    terms = [Term(invoice.root, invoice.syntax == "ubl")]
    for name in path.split("/"):
        terms = [found for term in terms for found in term.all(name)]
    assert terms, path
    for term in terms:
        term.element.attrib.update(attributes)
        if value is not None:
            list(term.element.iter())[-1].text = value
        elif not attributes:
            term.element.getparent().remove(term.element)
    return etree.tostring(invoice.root)


def added(xml, parent, markup):
    """Appends markup to the first element with this qualified name."""
    root = etree.fromstring(xml)
    declared = " ".join(f'xmlns:{prefix}="{uri}"' for prefix, uri in NAMESPACES.items())
    root.xpath(f"//{parent}", namespaces=NAMESPACES)[0].extend(
        etree.fromstring(f"<all {declared}>{markup}</all>")
    )
    return etree.tostring(root)
