"""Makes a prepared folder from a model's own files. It is done once, by one process, and is whole or absent."""

import json
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

from filelock import FileLock
from tokenizers import Tokenizer, models

from codraft_agents.reader import DEFAULT_MODEL
from codraft_agents.reader.messages import NotPrepared, Progress
from codraft_agents.reader.model import folder
from codraft_agents.reader.model.download import Repository, discard, download
from codraft_agents.reader.model.graph import FAMILIES, write_graph

WEIGHTS = "model.safetensors"
DEFAULT_ANSWERS = Repository(
    DEFAULT_MODEL,
    ("config.json", "vocab.json", "merges.txt", WEIGHTS),
    revision="adc3b06f79f797d1c575d5479d6f5efe54a9e3b4",
)
SIMILARITY = Repository(
    "Xenova/all-MiniLM-L6-v2",
    ("tokenizer.json", "onnx/model_quantized.onnx"),
    revision="751bff37182d3f1213fa05d7196b954e230abad9",
)
# The share of a progress bar that the download takes.
DOWNLOAD_SHARE = 0.85
MEGABYTE = 1_000_000


def prepare(model: str, report: Callable[[Progress], None]) -> Path:
    """The prepared folder. Raises `NotPrepared`, with the cause."""
    prepared = folder.prepared_folder(model)
    if folder.is_prepared(prepared):
        return prepared
    try:
        prepared.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{prepared}.lock"):
            if not folder.is_prepared(prepared):
                _fill(prepared, model, report)
    except OSError as error:
        raise NotPrepared(f"The model cannot be stored: {error.strerror}.") from None
    return prepared


def _fill(prepared: Path, model: str, report: Callable[[Progress], None]) -> None:
    def downloading(arrived: int, total: int) -> None:
        text = f"Downloading the model, one time: {arrived // MEGABYTE} of {total // MEGABYTE} MB."
        report(Progress(text, DOWNLOAD_SHARE * arrived / max(total, 1)))

    def converting(share: float) -> None:
        report(Progress("Preparing the model for this machine.", DOWNLOAD_SHARE + (0.99 - DOWNLOAD_SHARE) * share))

    repository = _repository_of(model)
    similarity, *fetched = download([SIMILARITY, repository] if repository else [SIMILARITY], downloading)
    source = fetched[0] if fetched else Path(model)
    converting(0)
    try:
        manifest = _convert(model, source, prepared, converting)
    except (NotPrepared, OSError):
        raise
    except Exception:
        # Each library has its own errors for a file that it cannot parse.
        if repository:
            discard(repository, source)
        raise NotPrepared(f"The files of {model} are damaged, or are not those of an extractive model.") from None
    shutil.copyfile(similarity / SIMILARITY.files[0], prepared / folder.SIMILARITY_TOKENIZER)
    shutil.copyfile(similarity / SIMILARITY.files[1], prepared / folder.SIMILARITY_GRAPH)
    unfinished = prepared / f"{folder.MANIFEST}.part"
    unfinished.write_text(json.dumps(manifest))
    unfinished.replace(prepared / folder.MANIFEST)


def _repository_of(model: str) -> Repository | None:
    if model == DEFAULT_ANSWERS.name:
        return DEFAULT_ANSWERS
    return None if Path(model).is_dir() else Repository(model, (*DEFAULT_ANSWERS.files, "tokenizer.json"))


def _convert(model: str, source: Path, prepared: Path, report: Callable[[float], None]) -> dict[str, Any]:
    """Writes the graph and the tokenizer. The manifest says how a question and a text are laid out as tokens."""
    if lacking := [name for name in ("config.json", WEIGHTS) if not (source / name).is_file()]:
        raise NotPrepared(f"{model} has no {lacking[0]}.")
    config = json.loads((source / "config.json").read_bytes())
    answers_questions = any(name.endswith("ForQuestionAnswering") for name in config.get("architectures", ()))
    if config.get("model_type") not in FAMILIES or not answers_questions:
        raise NotPrepared(f"{model} is not a question-answering model of these kinds: {', '.join(FAMILIES)}.")
    tokenizer = _tokenizer(model, source)
    tokenizer.save(prepared / folder.ANSWER_TOKENIZER, pretty=False)
    write_graph(config, source / WEIGHTS, prepared / folder.ANSWER_GRAPH, report)
    is_roberta = config["model_type"] == "roberta"
    opening, closing = map(tokenizer.compile().token_to_id, ("<s>", "</s>") if is_roberta else ("[CLS]", "[SEP]"))
    return {
        "opening": [opening],
        "between": [closing, closing] if is_roberta else [closing],
        "closing": [closing],
        "text_type": 1 if config.get("type_vocab_size", 1) > 1 else 0,
    }


def _tokenizer(model: str, source: Path) -> Tokenizer:
    if (source / "tokenizer.json").is_file():
        tokenizer = Tokenizer.from_file(source / "tokenizer.json")
        tokenizer.padding = None
        return tokenizer
    if not ((source / "vocab.json").is_file() and (source / "merges.txt").is_file()):
        raise NotPrepared(f"{model} has no tokenizer.json.")
    return Tokenizer(models.BPE(source / "vocab.json", source / "merges.txt", byte_level=True))
