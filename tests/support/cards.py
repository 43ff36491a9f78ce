"""Cheap cards for tests of the inbox: each proposes a new contact."""

from vieraugen.core import proposals
from vieraugen.core.cards import Origin
from vieraugen.core.findings import Finding, ran
from vieraugen.texts import verbatim


def card(ctx, name, severity=None):
    findings = [Finding("doubt", severity, verbatim("Look twice."))] if severity else []
    origin = Origin(checks=(ran("drafter", findings),) if findings else ())
    return proposals.propose(ctx, "contact.create", {"name": name}, origin)
