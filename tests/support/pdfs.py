"""Small PDFs to read in tests."""

import io
import json

import pikepdf
import pypdfium2
import typst


def pdf_of(*pages: str) -> bytes:
    source = "#json(bytes(sys.inputs.pages)).join(pagebreak())"
    return typst.compile(source.encode(), sys_inputs={"pages": json.dumps(pages)})


def scan_of(text: str) -> bytes:
    file = io.BytesIO()
    with pypdfium2.PdfDocument(pdf_of(text)) as document:
        document[0].render(scale=3).to_pil().save(file, "PDF", resolution=216)
    return file.getvalue()


def encrypted(pdf: bytes, password: str = "secret") -> bytes:
    file = io.BytesIO()
    pikepdf.open(io.BytesIO(pdf)).save(
        file, encryption=pikepdf.Encryption(user=password, owner="o")
    )
    return file.getvalue()


def with_attachment(pdf: bytes, name: str, content: bytes) -> bytes:
    file, document = io.BytesIO(), pikepdf.open(io.BytesIO(pdf))
    document.attachments[name] = pikepdf.AttachedFileSpec(document, content, filename=name)
    document.save(file)
    return file.getvalue()
