"""Which published schema and rules apply to which invoice. All come from the factur-x wheel."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path

from vieraugen.desks.invoicing.rules import schematron
from vieraugen.desks.invoicing.rules.formats import InvoiceXml
from vieraugen.desks.invoicing.rules.schematron import Pattern

_FULL_CII = "cii-extended-ctc-fr"
_FOLDERS = {
    "minimum": "facturx-minimum",
    "basic-wl": "facturx-basicwl",
    "basic": "facturx-basic",
    "en16931": "facturx-en16931",
    "extended": "facturx-extended",
}


def rule_set(invoice: InvoiceXml, in_pdf: bool) -> str:
    if invoice.syntax == "ubl":
        return "ubl"
    # One identifier names both the standard itself and Factur-X's stricter profile of it.
    if invoice.profile == "en16931" and not in_pdf:
        return "cii"
    return invoice.profile if invoice.profile in _FOLDERS else "cii"


def schema_file(name: str, root_name: str) -> Path:
    if name == "ubl":
        return _wheel() / f"ubl-2.1/maindoc/UBL-{root_name}-2.1.xsd"
    if name == "cii":
        return _wheel() / _FULL_CII / "CrossIndustryInvoice_100pD22B.xsd"
    return next((_wheel() / _FOLDERS[name]).glob("Factur-X_[A-Z]*.xsd"))


@cache
def patterns(name: str) -> list[Pattern]:
    if name == "ubl":
        return schematron.read(_wheel() / "ubl-2.1/EN16931-UBL-validation.xslt")
    if name == "cii":
        return schematron.revise(
            patterns("en16931"), lambda each: None if each.id.startswith("FX-SCH") else each
        )
    return schematron.read(next((_wheel() / _FOLDERS[name]).glob("*.xsl*")))


def _wheel() -> Path:
    """Found without importing factur-x, which would load a PDF library and set up logging."""
    spec = find_spec("facturx")
    assert spec and spec.origin
    return Path(spec.origin).parent / "xsd_and_schematron"
