"""Where a prepared model is kept, and what is in it. The manifest is written last, so a folder with one is whole."""

import re
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from platformdirs import user_cache_path

MANIFEST = "codraft-reader.json"
ANSWER_GRAPH = "answers.onnx"
ANSWER_TOKENIZER = "answers-tokenizer.json"
SIMILARITY_GRAPH = "similarity.onnx"
SIMILARITY_TOKENIZER = "similarity-tokenizer.json"
# Raised when the files above change, so that a model is prepared again.
LAYOUT_VERSION = 1


def is_prepared(folder: Path) -> bool:
    return (folder / MANIFEST).is_file()


def prepared_folder(model: str) -> Path:
    """`model` is a name on the hub, a folder with a model's own files, or a folder that was prepared elsewhere."""
    given = Path(model)
    if is_prepared(given):
        return given
    identity = model
    if given.is_dir():
        # Other weights in the same folder are another model.
        changed = [file.stat().st_mtime_ns for file in sorted(given.glob("*.safetensors"))]
        identity = f"{given.resolve()} {changed}"
    digest = sha256(f"{LAYOUT_VERSION} {identity}".encode(errors="replace")).hexdigest()[:12]
    name = re.sub(r"[^\w.-]+", "-", given.name)[:60]
    return user_cache_path("codraft") / "reader" / f"{name}-{digest}"


def forget(prepared: Path) -> None:
    """The model is prepared afresh the next time."""
    with suppress(OSError):
        (prepared / MANIFEST).unlink()
