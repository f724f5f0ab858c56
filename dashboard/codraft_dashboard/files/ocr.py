"""The text in a picture, laid out once the picture is upright and level. Needs the extra `ocr`."""

import os
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import rapidocr
from numpy.typing import NDArray
from PIL import Image

from codraft_dashboard.files.layout import Word, lay_out
from codraft_dashboard.files.rows import clean, page_of

# Four corners for each line of text, clockwise from its top left.
Boxes = NDArray[np.float32]
Pixels = NDArray[np.uint8]

_MODELS = Path(rapidocr.__file__).parent / "models"
# Finding lines takes 300 bytes for each pixel, and works on fewer pixels than reading them does.
_MOST_PIXELS_TO_FIND_LINES = 1_400_000
_LEAST_SCORE = 0.5
_TRIAL_LINES = 4
# How much of a box's height is margin, on each side.
_MARGIN = 0.12

cv2.setNumThreads(0)


def text_in(picture: Image.Image) -> str:
    pixels = np.ascontiguousarray(np.asarray(picture)[:, :, ::-1])
    boxes = _find_lines(pixels)
    if not len(boxes):
        return ""
    if _is_sideways(boxes):
        pixels, boxes = _turned(pixels, boxes)
    if _is_upside_down(pixels, boxes):
        pixels, boxes = _turned(*_turned(pixels, boxes))
    widths, heights = _lengths(boxes)
    is_aside = heights > 3 * widths
    words = list(_words(pixels, boxes[~is_aside])) if not is_aside.all() else []
    return page_of(lay_out(words, [_aside(pixels, box) for box in boxes[is_aside]]))


def _words(pixels: Pixels, boxes: Boxes) -> Iterator[Word]:
    for box, level in zip(boxes, _levelled(boxes), strict=True):
        text, score = _read_line(_crop(pixels, box))
        if text and score >= _LEAST_SCORE:
            left, right = float(level[:, 0].min()), float(level[:, 0].max())
            top, bottom = float(level[:2, 1].mean()), float(level[2:, 1].mean())
            margin = _MARGIN * min(bottom - top, right - left)
            yield left + margin, right - margin, top + margin, max(bottom - margin, top + margin + 1), text


def _aside(pixels: Pixels, box: Boxes) -> str:
    crop = _crop(pixels, box)
    text, score = max((_read_line(np.rot90(crop, turns)) for turns in (1, 3)), key=lambda line: line[1])
    return text if score >= _LEAST_SCORE else ""


def _crop(pixels: Pixels, box: Boxes) -> Pixels:
    width, height = (max(1, round(float(side[0]))) for side in _lengths(box[None]))
    corners = np.array([[0, 0], [width, 0], [width, height], [0, height]], np.float32)
    transform = cv2.getPerspectiveTransform(np.asarray(box, np.float32), corners)
    crop = cv2.warpPerspective(
        pixels, transform, (width, height), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE
    )
    return np.asarray(crop, np.uint8)


@cache
def _engine() -> Any:
    """Given the paths of its models, RapidOCR downloads nothing."""
    settings = {
        "Global.log_level": "critical",
        "Det.model_path": str(_MODELS / "PP-OCRv6_det_small.onnx"),
        "Det.limit_type": "max",
        "Det.limit_side_len": 100_000,
        "Rec.model_path": str(_MODELS / "PP-OCRv6_rec_small.onnx"),
        # The least width of a line. The default pads each short number to three times its size.
        "Rec.rec_img_shape": [3, 48, 96],
        "EngineConfig.onnxruntime.intra_op_num_threads": min(4, max(1, (os.cpu_count() or 1) // 2)),
    }
    return rapidocr.RapidOCR(params=settings)


def _find_lines(pixels: Pixels) -> Boxes:
    height, width = pixels.shape[:2]
    scale = min(1.5, (_MOST_PIXELS_TO_FIND_LINES / (width * height)) ** 0.5)
    size = (max(32, round(width * scale / 32) * 32), max(32, round(height * scale / 32) * 32))
    resized = cv2.resize(pixels, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)
    found = _engine()._load_det_model()(resized).boxes
    if found is None:
        return np.empty((0, 4, 2), np.float32)
    boxes = found * (width / size[0], height / size[1])
    # A slanted upright box can come with any corner first. Its top is the side that runs most nearly to the right.
    sides = np.roll(boxes, -1, axis=1) - boxes
    tops = np.abs(np.arctan2(sides[..., 1], sides[..., 0])).argmin(axis=1)
    return np.array([np.roll(box, -top, axis=0) for box, top in zip(boxes, tops, strict=True)], np.float32)


def _read_line(crop: Pixels) -> tuple[str, float]:
    """One at a time: a batch is padded to its longest line, which costs more than it saves."""
    read = _engine().recognize_txt([crop])
    return clean(read.txts[0]), float(read.scores[0])


def _lengths(boxes: Boxes) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    return np.linalg.norm(boxes[:, 1] - boxes[:, 0], axis=1), np.linalg.norm(boxes[:, 3] - boxes[:, 0], axis=1)


def _is_sideways(boxes: Boxes) -> bool:
    widths, heights = _lengths(boxes)
    return bool(heights.sum() > widths.sum())


def _is_upside_down(pixels: Pixels, boxes: Boxes) -> bool:
    """Reads a few lines both ways up. RapidOCR's own classifier is unsure of short lines and of Latin script."""
    widths, heights = _lengths(boxes)
    # Lines of about ten characters say enough, and are quick to read.
    trial = np.argsort(np.abs(widths / heights - 7))[:_TRIAL_LINES]
    crops = [_crop(pixels, box) for box in boxes[trial]]
    as_it_is, turned = (sum(_read_line(np.rot90(crop, turns))[1] for crop in crops) for turns in (0, 2))
    return turned > as_it_is


def _turned(pixels: Pixels, boxes: Boxes) -> tuple[Pixels, Boxes]:
    """A quarter turn anticlockwise."""
    corners = np.stack((boxes[..., 1], pixels.shape[1] - boxes[..., 0]), axis=-1)
    return np.ascontiguousarray(np.rot90(pixels)), np.roll(corners, -1, axis=1)


def _levelled(boxes: Boxes) -> Boxes:
    """Undoes the slant of a scan or a photo, so that the two ends of a row are at one height."""
    along = boxes[:, 1] - boxes[:, 0] + boxes[:, 2] - boxes[:, 3]
    angles = np.arctan2(along[:, 1], along[:, 0])
    # A long line shows the slant best, and a short one hardly at all.
    order = np.argsort(angles)
    weights = np.cumsum(_lengths(boxes)[0][order] ** 2)
    rough = angles[order][np.searchsorted(weights, weights[-1] / 2)]

    # That can be a degree out, which is a whole line across a page. So take the angle nearby that lines up most boxes.
    middles = boxes.mean(axis=1)
    height = np.median(_lengths(boxes)[1])

    def alignment(angle: float) -> float:
        levels = middles[:, 1] * np.cos(angle) - middles[:, 0] * np.sin(angle)
        return float(np.exp(-(((levels[:, None] - levels) / (0.25 * height)) ** 2)).sum())

    nearby = sorted(np.radians(np.arange(-1.2, 1.25, 0.1)), key=abs)
    angle = rough + max(nearby, key=lambda step: alignment(rough + step) - 0.5 * abs(np.degrees(step)))
    cos, sin = np.cos(angle), np.sin(angle)
    return np.asarray(boxes @ np.array([[cos, -sin], [sin, cos]]), np.float32)
