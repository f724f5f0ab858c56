"""The words in a picture, with their places once it is upright and level. Needs the extra `ocr`."""

import os
from functools import cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import rapidocr
from numpy.typing import NDArray
from PIL import Image
from rapidocr.utils.process_img import get_rotate_crop_image

from codraft_dashboard.files.layout import Word
from codraft_dashboard.files.rows import clean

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


def words_of(picture: Image.Image) -> list[Word]:
    pixels = np.ascontiguousarray(np.asarray(picture)[:, :, ::-1])
    boxes = _find_lines(pixels)
    if not len(boxes):
        return []
    if _is_sideways(boxes):
        pixels, boxes = _turned(pixels, boxes)
    if _is_upside_down(pixels, boxes):
        pixels, boxes = _turned(*_turned(pixels, boxes))
    lines = _read_lines([get_rotate_crop_image(pixels, box) for box in boxes])
    words: list[Word] = []
    for box, (text, score) in zip(_levelled(boxes), lines, strict=True):
        if score >= _LEAST_SCORE and (text := clean(text)):
            left, right = float(box[:, 0].min()), float(box[:, 0].max())
            top, bottom = float(box[:2, 1].mean()), float(box[2:, 1].mean())
            margin = _MARGIN * min(bottom - top, right - left)
            words.append((left + margin, right - margin, top + margin, max(bottom - margin, top + margin + 1), text))
    return words


@cache
def _engine() -> Any:
    """Given the paths of its models, RapidOCR downloads nothing."""
    settings = {
        "Global.log_level": "critical",
        "Det.model_path": str(_MODELS / "PP-OCRv6_det_small.onnx"),
        "Det.limit_type": "max",
        "Det.limit_side_len": 100_000,
        "Rec.model_path": str(_MODELS / "PP-OCRv6_rec_small.onnx"),
        # A batch is padded to its longest line, which costs more than it saves.
        "Rec.rec_batch_num": 1,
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
    return np.asarray(found * (width / size[0], height / size[1]), np.float32)


def _read_lines(crops: list[Pixels]) -> list[tuple[str, float]]:
    read = _engine().recognize_txt(crops)
    return list(zip(read.txts, read.scores, strict=True))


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
    crops = [get_rotate_crop_image(pixels, box) for box in boxes[trial]]
    as_it_is = np.mean([score for _, score in _read_lines(crops)])
    turned = np.mean([score for _, score in _read_lines([np.rot90(crop, 2) for crop in crops])])
    return bool(turned > as_it_is)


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
