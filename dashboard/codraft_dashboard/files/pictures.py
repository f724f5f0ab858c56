"""A photo or a screenshot, made ready for OCR."""

import io

import pi_heif
from PIL import Image, ImageChops, ImageOps, ImageStat, UnidentifiedImageError

from codraft_contracts import limits
from codraft_contracts.refusals import Refusal
from codraft_dashboard.files import refusals
from codraft_dashboard.files.document import Document
from codraft_dashboard.files.refusals import Unreadable

# An A4 page at 200 dots an inch. More pixels take longer, and OCR reads them no better.
LONGEST_SIDE = 2340
MOST_PIXELS = 4_000_000
_FORMATS = ("PNG", "JPEG", "WEBP", "HEIF")

pi_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False, decode_threads=1)
# The limit is checked below, with its own refusal.
Image.MAX_IMAGE_PIXELS = None


def opened(data: bytes, otherwise: Refusal) -> Image.Image:
    """Its pixels are not decoded yet."""
    try:
        return Image.open(io.BytesIO(data), formats=_FORMATS)
    except UnidentifiedImageError:
        raise Unreadable(otherwise) from None


def read(picture: Image.Image, document: Document) -> None:
    if picture.width * picture.height > limits.FILE_PIXELS:
        raise Unreadable(refusals.TOO_MANY_PIXELS)
    if not document.can_ocr():
        raise Unreadable(refusals.NO_OCR)
    from codraft_dashboard.files import ocr

    document.begin_page(1, 1)
    # A camera's JPEG opens as MPO when it carries a preview or a depth map, which are not further pictures.
    if getattr(picture, "n_frames", 1) > 1 and picture.format != "MPO":
        document.note(refusals.FIRST_PICTURE_ONLY)
    prepared = _opaque(_smaller(picture))
    # Frees the full-sized pixels before OCR needs the memory.
    picture.close()
    document.add_page("" if is_blank(prepared) else ocr.text_in(prepared))


def is_blank(picture: Image.Image) -> bool:
    darkest, lightest = ImageStat.Stat(picture.convert("L")).extrema[0]
    return lightest - darkest < 8


def _smaller(picture: Image.Image) -> Image.Image:
    """By area and not by side, so that a long till receipt stays legible. It is also turned as its EXIF data says."""
    scale = min(1.0, (MOST_PIXELS / (picture.width * picture.height)) ** 0.5)
    size = (max(1, round(picture.width * scale)), max(1, round(picture.height * scale)))
    picture.draft(None, size)
    if picture.mode == "I;16":
        picture = picture.point(lambda value: value / 256).convert("L")
    elif picture.mode not in ("L", "RGB", "RGBA") or "transparency" in picture.info:
        picture = picture.convert("RGBA" if picture.has_transparency_data else "RGB")
    return ImageOps.exif_transpose(picture.resize(size, Image.Resampling.LANCZOS, reducing_gap=2))


def _opaque(picture: Image.Image) -> Image.Image:
    """What is transparent becomes white, or black if the text on it is light."""
    if picture.mode != "RGBA":
        return picture.convert("RGB")
    on_white, on_black = (Image.new("RGB", picture.size, colour) for colour in ("white", "black"))
    for ground in (on_white, on_black):
        ground.paste(picture, mask=picture)
    # On the wrong ground the text vanishes, and its edges with it.
    return max(on_white, on_black, key=_sharpness)


def _sharpness(picture: Image.Image) -> float:
    grey = picture.convert("L")
    return ImageStat.Stat(ImageChops.difference(grey, ImageChops.offset(grey, 1, 1))).sum[0]
