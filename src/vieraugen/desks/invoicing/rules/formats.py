"""Tells which syntax and profile an e-invoice is written in, and parses it safely."""

from dataclasses import dataclass
from typing import Literal

from lxml import etree

from vieraugen.errors import BadInput

LARGEST_XML = 50_000_000
MOST_ELEMENTS = 500_000
_CEFACT = "urn:un:unece:uncefact:data:standard"
_UBL = "urn:oasis:names:specification:ubl:schema:xsd"
NAMESPACES = {
    "rsm": f"{_CEFACT}:CrossIndustryInvoice:100",
    "ram": f"{_CEFACT}:ReusableAggregateBusinessInformationEntity:100",
    "udt": f"{_CEFACT}:UnqualifiedDataType:100",
    "qdt": f"{_CEFACT}:QualifiedDataType:100",
    "ubl": f"{_UBL}:Invoice-2",
    "cn": f"{_UBL}:CreditNote-2",
    "cac": f"{_UBL}:CommonAggregateComponents-2",
    "cbc": f"{_UBL}:CommonBasicComponents-2",
    "ext": f"{_UBL}:CommonExtensionComponents-2",
}

Syntax = Literal["cii", "ubl", "zugferd1"]
Profile = Literal[
    "zugferd1",
    "minimum",
    "basic-wl",
    "basic",
    "en16931",
    "extended",
    "xrechnung",
    "xrechnung-extension",
]

_SYNTAXES: dict[str, Syntax] = {
    f"{{{NAMESPACES['rsm']}}}CrossIndustryInvoice": "cii",
    f"{{{NAMESPACES['ubl']}}}Invoice": "ubl",
    f"{{{NAMESPACES['cn']}}}CreditNote": "ubl",
    "{urn:ferd:CrossIndustryDocument:invoice:1p0}CrossIndustryDocument": "zugferd1",
    # The release candidate of ZUGFeRD 1.
    f"{{{_CEFACT}:CBFBUY:5}}Invoice": "zugferd1",
}
_FACTUR_X: dict[str, Profile] = {
    "minimum": "minimum",
    "basicwl": "basic-wl",
    "basic": "basic",
    "extended": "extended",
}


@dataclass(frozen=True)
class InvoiceXml:
    root: etree._Element
    syntax: Syntax
    profile: Profile
    specification: str
    """BT-24, as written."""

    @property
    def is_xrechnung(self) -> bool:
        return self.profile.startswith("xrechnung")

    @property
    def is_earlier_factur_x(self) -> bool:
        """ZUGFeRD 2.0, or the draft of Factur-X that wrote colons in its identifier."""
        return any(mark in self.specification for mark in ("zugferd.de:2p0", "2017:compliant:"))


def parse(xml: bytes) -> InvoiceXml:
    """Nothing is fetched and no entity is expanded. The declared encoding is honoured."""
    # Memory follows the number of elements, of which a line has about thirty.
    if xml.count(b"<") > 2 * MOST_ELEMENTS:
        raise BadInput("einvoice.too-many-elements", limit=MOST_ELEMENTS)
    # huge_tree lifts the 10 MB limit on one text, which an embedded attachment may pass.
    parser = etree.XMLParser(
        resolve_entities=False, no_network=True, load_dtd=False, huge_tree=True
    )
    try:
        root = etree.fromstring(xml, parser)
    except etree.XMLSyntaxError as error:
        if b"<!DOCTYPE" in xml[:4096].replace(b"\0", b""):
            raise BadInput("einvoice.doctype") from error
        raise BadInput("einvoice.malformed", line=error.lineno, cause=error.msg) from error
    if root.getroottree().docinfo.doctype:
        raise BadInput("einvoice.doctype")
    syntax = _SYNTAXES.get(str(root.tag))
    if syntax is None:
        raise BadInput("einvoice.other-xml", element=root.tag)
    guideline = "*/{*}GuidelineSpecifiedDocumentContextParameter/{*}ID"
    specification = root.findtext(
        "{*}CustomizationID" if syntax == "ubl" else guideline, ""
    ).strip()
    return InvoiceXml(root, syntax, _profile(syntax, specification), specification)


def _profile(syntax: Syntax, specification: str) -> Profile:
    if syntax == "zugferd1":
        return "zugferd1"
    if "xrechnung" in specification.lower():
        return "xrechnung-extension" if "#conformant#" in specification else "xrechnung"
    if syntax == "cii":
        return _FACTUR_X.get(specification.rpartition(":")[2], "en16931")
    return "en16931"
