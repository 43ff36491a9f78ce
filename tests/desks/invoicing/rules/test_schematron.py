"""The lean stylesheets must say what the published ones say."""

import random
import subprocess
import sys
from collections import Counter

import pytest
from lxml import etree

from tests.support.bills import e_invoice
from vieraugen.desks.invoicing.rules import kosit, published, schematron
from vieraugen.desks.invoicing.rules.saxon import Saxon
from vieraugen.services.children.child import CallFailed


def spoiled(xml, dice):
    root = etree.fromstring(xml)
    for element in dice.sample(list(root.iterdescendants()), 3):
        if len(element) or dice.random() < 0.4:
            element.getparent().remove(element)
        else:
            element.text = dice.choice(["0", "1.234", "-5", "E"])
    return etree.tostring(root, encoding="unicode")


@pytest.mark.parametrize("name", ["ubl", "en16931", "basic"])
def test_spoiled_invoices_break_the_same_rules(name):
    saxon, dice = Saxon(), random.Random(1)
    xml = e_invoice("xrechnung_ubl" if name == "ubl" else "xrechnung_cii")
    patterns, source = published.patterns(name), kosit.importing(published.rules_file(name))
    assertions, seen = schematron.assertions_of(patterns), set()
    for _ in range(40):
        text = spoiled(xml, dice)
        try:
            report = etree.fromstring(saxon.transform("published", lambda: source, text))
        except CallFailed:
            continue
        lean = saxon.transform("lean", lambda: schematron.stylesheet(patterns), text)
        ours = Counter(assertions[int(line.split()[0])].message for line in lean.splitlines())
        theirs = [" ".join(each.text.split()) for each in report.iter("{*}text")]
        assert ours.total() == len(theirs)
        assert all(any(said.endswith(message) for said in theirs) for message in ours)
        seen |= set(ours)
    saxon.child.close()
    assert len(seen) > 15


def test_a_script_without_a_main_guard_runs_once(tmp_path):
    (tmp_path / "a.xml").write_bytes(e_invoice())
    (tmp_path / "script.py").write_text(
        "from vieraugen.desks.invoicing.rules.check import check_xml\n"
        "print('ran', check_xml(open('a.xml', 'rb').read()))"
    )
    done = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, capture_output=True)
    assert done.stdout.decode().splitlines() == ["ran []"]
