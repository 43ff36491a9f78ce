"""The logo and the GiroCode, each as the SVG text that the letter takes."""

import base64
import io
from decimal import Decimal

from vieraugen.desks.invoicing.snapshot import Issued
from vieraugen.errors import BadInput

LARGEST_LOGO_BYTES = 10 * 2**20
_LARGEST_LOGO_PIXELS = 40_000_000
_PRINTED_LOGO_PIXELS = (900, 300)
# EPC069-12: the limits of a payment code.
_LARGEST_TRANSFER = Decimal("999999999.99")
_LONGEST_PAYEE = 70
_MOST_PAYEE_BYTES = 200  # which keeps the whole within 331
_MASK = 2


def printable_logo(name: str, picture: bytes) -> bytes:
    """As an RGBA PNG of the printed size, which PDF/A takes whatever the upload's colours were."""
    from PIL import Image

    from vieraugen.services.pictures import as_shown

    if len(picture) > LARGEST_LOGO_BYTES:
        raise BadInput("letter.logo_too_large", name=name)
    try:
        with Image.open(io.BytesIO(picture), formats=["PNG", "JPEG", "WEBP", "GIF"]) as image:
            if image.width * image.height > _LARGEST_LOGO_PIXELS:
                raise BadInput("letter.logo_too_large", name=name)
            logo = as_shown(image)
    except Image.DecompressionBombError:
        raise BadInput("letter.logo_too_large", name=name) from None
    except (OSError, SyntaxError):
        raise BadInput("letter.logo_unreadable", name=name) from None
    logo.thumbnail(_PRINTED_LOGO_PIXELS)
    png = io.BytesIO()
    logo.save(png, "PNG", icc_profile=None)
    return png.getvalue()


def as_svg(png: bytes) -> str:
    from PIL import Image

    with Image.open(io.BytesIO(png)) as image:
        size = f'width="{image.width}" height="{image.height}"'
    source = f"data:image/png;base64,{base64.b64encode(png).decode()}"
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size}><image {size} href="{source}"/></svg>'


def giro_code(invoice: Issued) -> str:
    """Empty where there is nothing to transfer, or where some of it may have been paid already."""
    import segno

    seller = invoice.seller
    payable = not invoice.credits and invoice.kind not in ("offer", "correction")
    if not (payable and seller.iban and 0 < invoice.amount_due <= _LARGEST_TRANSFER):
        return ""
    header = ["BCD", "002", "1", "SCT"]  # version 2, UTF-8, a SEPA credit transfer
    payee = seller.name[:_LONGEST_PAYEE].encode()[:_MOST_PAYEE_BYTES].decode(errors="ignore")
    amount, no_purpose, no_reference = f"EUR{invoice.amount_due:.2f}", "", ""
    fields = [seller.bic, payee, seller.iban, amount, no_purpose, no_reference, invoice.number]
    # Every mask scans. Trying all eight, as segno's own EPC helper does, takes five times as long.
    code = segno.make_qr("\n".join(header + fields).encode(), "m", mask=_MASK, boost_error=False)
    svg = io.BytesIO()
    code.save(svg, kind="svg", border=0, xmldecl=False)
    return svg.getvalue().decode()
