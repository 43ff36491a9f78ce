"""Which published schema and rules apply to which invoice. All come from the factur-x wheel."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from vieraugen.desks.invoicing.rules import schematron
from vieraugen.desks.invoicing.rules.formats import InvoiceXml
from vieraugen.desks.invoicing.rules.schematron import Assertion, Pattern, Rule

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


def rules_file(name: str) -> Path:
    if name == "ubl":
        return _wheel() / "ubl-2.1/EN16931-UBL-validation.xslt"
    return next((_wheel() / _FOLDERS[name]).glob("*.xsl*"))


@cache
def patterns(name: str) -> list[Pattern]:
    return _standard_cii() if name == "cii" else schematron.read(rules_file(name))


def _standard_cii() -> list[Pattern]:
    """CEN's rules for CII. The wheel has no copy of them, but has each part in another rule set."""
    french = schematron.revise(
        schematron.read(_wheel() / _FULL_CII / "EXTENDED-CTC-FR-CII.xslt"),
        # France gave each rule that it changed a new id.
        lambda each: each if each.id.startswith(("CII-SR-", "CII-DT-", "BR-CL-")) else None,
    )
    known = {assertion.id for assertion in schematron.assertions_of(french)}
    business = schematron.revise(
        patterns("en16931"),
        lambda each: None if each.id in known or each.id.startswith(("FX-", "PEPPOL-")) else each,
    )
    return [*business, *french, *_code_lists_from_ubl(), *_relaxed_in_france()]


def _code_lists_from_ubl() -> Iterator[Pattern]:
    """The four lists that the French rules widen. The lists are the same in both syntaxes."""
    ubl = {assertion.id: assertion for assertion in schematron.assertions_of(patterns("ubl"))}
    charge = "ram:SpecifiedTradeAllowanceCharge[ram:ChargeIndicator/udt:Indicator = true()]"
    party = "not(ancestor::ram:SpecifiedTradeProduct or ancestor::ram:ShipToTradeParty)"
    reference = ubl["BR-CL-07"]
    contexts = {
        "ram:ReferenceTypeCode": replace(reference, test=reference.test.replace("@schemeID", ".")),
        f"ram:GlobalID[@schemeID][{party}]": ubl["BR-CL-10"],
        f"{charge}/ram:ReasonCode": ubl["BR-CL-20"],
        "ram:AttachmentBinaryObject[@mimeCode]": ubl["BR-CL-24"],
    }
    return ((Rule(context, (), (assertion,)),) for context, assertion in contexts.items())


def _relaxed_in_france() -> Iterator[Pattern]:
    """The syntax rules that are fatal in the standard, and missing from the French rule set."""
    attribute = "ram:SpecifiedTradeProduct/ram:ApplicableProductCharacteristic"
    reference = "ram:*[ends-with(local-name(), 'ReferencedDocument')]"
    further, preceding = (
        "self::ram:AdditionalReferencedDocument",
        "self::ram:InvoiceReferencedDocument",
    )
    once = [
        ("CII-SR-069", attribute, "ram:Description"),
        ("CII-SR-072", attribute, "ram:Value"),
        (
            "CII-SR-439",
            "ram:SpecifiedLineTradeAgreement",
            "ram:NetPriceProductTradePrice/ram:ChargeAmount",
        ),
    ]
    only_where = [
        ("CII-DT-018", "ram:TypeCode", f"{further}[ram:TypeCode = ('50', '130', '916')]"),
        ("CII-DT-024", "ram:ReferenceTypeCode", f"{further}[ram:TypeCode = '130']"),
        ("CII-DT-027", "ram:FormattedIssueDateTime", preceding),
    ]
    for rule, context, name in once:
        check = Assertion(rule, "error", f"count({name}) = 1", f"{name} must exist exactly once")
        yield (Rule(context, (), (check,)),)
    for rule, name, allowed in only_where:
        check = Assertion(rule, "error", allowed, f"{name} should not be present")
        yield (Rule(f"{reference}[{name}]", (), (check,)),)


def _wheel() -> Path:
    """Found without importing factur-x, which would load a PDF library and set up logging."""
    spec = find_spec("facturx")
    assert spec and spec.origin
    return Path(spec.origin).parent / "xsd_and_schematron"
