"""A picture as a viewer shows it, whatever camera or scanner it comes from."""

from PIL import Image, ImageOps


def as_shown(image: Image.Image) -> Image.Image:
    """Upright, in RGBA."""
    upright = ImageOps.exif_transpose(image)
    if upright.mode.startswith("I;16"):
        # Pillow would clip 16-bit grey at 255, which turns all but pure black white.
        upright = upright.convert("I").point(lambda grey: grey / 257).convert("L")
    return upright.convert("RGBA")
