"""What kind of file some bytes are. Magika decides, from the content alone."""

from functools import cache
from typing import Literal

import onnxruntime
from magika import Magika, PredictionMode

Kind = Literal["pdf", "picture", "docx", "xlsx", "mail", "html", "text", "other"]

# Several of Magika's labels are one format under another name, such as a PDF from Illustrator.
_LABELS: dict[Kind, tuple[str, ...]] = {
    "pdf": ("pdf", "ai"),
    "picture": ("png", "jpeg", "webp"),
    "docx": ("docx",),
    "xlsx": ("xlsx",),
    "mail": ("eml", "mht"),
    "html": ("html", "vue"),
    # Text to Magika, but not to a person.
    "other": ("rtf", "postscript", "svg"),
}
_KINDS = {label: kind for kind, labels in _LABELS.items() for label in labels}


class _MagikaOnOneThread(Magika):
    """The worker forks after loading it, and a pool of threads would not survive that."""

    def _init_onnx_session(self) -> onnxruntime.InferenceSession:
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        return onnxruntime.InferenceSession(self._model_path, options, providers=["CPUExecutionProvider"])


@cache
def _magika() -> Magika:
    return _MagikaOnOneThread(prediction_mode=PredictionMode.MEDIUM_CONFIDENCE)


def kind_of(data: bytes, text: str | None) -> Kind:
    """`text` is the data decoded, if it is text in some encoding."""
    # Magika knows HTML and mail best in UTF-8.
    found = _magika().identify_bytes(data if text is None else text.encode()).output
    # A few words with accents, or in another script, look like random bytes to it.
    is_text = found.is_text or (found.label == "unknown" and text is not None)
    return _KINDS.get(found.label, "text" if is_text else "other")
