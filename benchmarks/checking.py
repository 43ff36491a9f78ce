"""Checks a folder of e-invoices: `vieraugen invoice check` beside a plain loop over factur-x.

    python benchmarks/checking.py [FOLDER]

Each side is a fresh process, timed by the clock from start to exit; the median of three counts.
The loop compiles each of factur-x's stylesheets once and does nothing else: no XML schema, no
XRechnung rules, no reading of values. We do all of that too.
"""

import subprocess
import sys
from functools import partial
from pathlib import Path

from harness import PUBLIC_DATA, head, medians, row

STYLESHEETS = {
    "minimum": "facturx-minimum/Factur-X_1.09_MINIMUM.xsl",
    "basicwl": "facturx-basicwl/FACTUR-X_BASIC-WL.xslt",
    "basic": "facturx-basic/Factur-X_1.09_BASIC.xsl",
    "extended": "facturx-extended/FACTUR-X_EXTENDED.xslt",
    "en16931": "facturx-en16931/FACTUR-X_EN16931.xslt",
    "ubl": "ubl-2.1/EN16931-UBL-validation.xslt",
}
RUNS = 3


def plain_loop(files: list[str]) -> None:
    import facturx
    from lxml import etree
    from saxonche import PySaxonProcessor

    folder = Path(facturx.__file__).parent / "xsd_and_schematron"
    processor = PySaxonProcessor(license=False)
    compiler, compiled = processor.new_xslt30_processor(), {}
    for file in files:
        xml = Path(file).read_bytes()
        if xml.startswith(b"%PDF"):
            _, xml = facturx.get_xml_from_pdf(xml, check_xsd=False, check_schematron=False)
        root = etree.fromstring(xml) if xml else None
        if root is None or not ("CrossIndustryInvoice" in root.tag or ":ubl:" in root.tag):
            print(file, "no rules")
            continue
        guideline = root.findtext("*/{*}GuidelineSpecifiedDocumentContextParameter/{*}ID", "")
        profile = "ubl" if ":ubl:" in root.tag else guideline.strip().rpartition(":")[2]
        stylesheet = str(folder / STYLESHEETS.get(profile, STYLESHEETS["en16931"]))
        if stylesheet not in compiled:
            compiled[stylesheet] = compiler.compile_stylesheet(stylesheet_file=stylesheet)
        text = etree.tostring(root, encoding="unicode")
        document = processor.parse_xml(xml_text=text, encoding="UTF-8")
        report = compiled[stylesheet].transform_to_string(xdm_node=document)
        print(file, report.count("<svrl:failed-assert"))


def check(command: list[str], files: list[str]) -> None:
    done = subprocess.run([sys.executable, *command, *files], capture_output=True, text=True)
    assert len(done.stdout.splitlines()) == len(files), done.stderr[-2000:]


def main(folder: Path) -> None:
    found = sorted(str(f) for f in folder.rglob("*") if f.suffix.lower() in (".xml", ".pdf"))
    if not found:
        sys.exit(f"No invoices in {folder}. Name a folder of XML and PDF files.")
    commands = [__file__, "--loop"], ["-m", "vieraugen", "invoice", "check", "--json"]
    head("files", "factur-x loop", "Vieraugen", "times as fast", texts=0)
    for files in (found, found * 3):
        theirs, ours = medians(*(partial(check, each, files) for each in commands), rounds=RUNS)
        row(len(files), f"{theirs:.1f} s", f"{ours:.1f} s", f"{theirs / ours:.1f}")


if __name__ == "__main__":
    if sys.argv[1:2] == ["--loop"]:
        plain_loop(sys.argv[2:])
    else:
        main(Path(sys.argv[1]) if sys.argv[1:] else PUBLIC_DATA / "einvoices")
