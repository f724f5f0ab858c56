"""Scores invoices and receipts. Each is uploaded, and sent with no words, to the example's expense claim."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from codraft_dashboard.files.reading import has_ocr
from evals.letters import is_right
from evals.made_bills import LAYOUTS, PrintingError, Sample, samples_of
from evals.serving import FileRefusedError, Json, Subject

FORM = Path(__file__).parents[2] / "examples/forms/expense-claim.json"
SAMPLES_OF_A_LAYOUT = 3
MAIN_FIELDS = ("receipt_number", "date", "total")


def run(subject: Subject, corpus: Path | None) -> None:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for group, sample in samples(corpus):
        if sample.is_a_picture and not has_ocr():
            print(f"{sample.name} was left out: OCR is not installed.")
            continue
        try:
            patches = subject.send(FORM.stem, {}, "", file=(sample.name, sample.content))["patches"]
        except FileRefusedError as error:
            print(f"{sample.name} was refused, and its values count as missed. {error}")
            patches = []
        result = score(sample.expected, [each for patch in patches for each in patch["operations"]])
        counts[group] += result + Counter(files=1)
        if result["main wrong"] + result["other wrong"] + result["rows wrong"]:
            print(f"{sample.name} has a wrong value that was applied.")
    if not counts:
        return
    print(f"{'':38}{'number, date and total':32}{'merchant and currency':32}rows")
    print(f"{'':30}files" + "   of  right  applied  wrong    " * 3)
    for group, count in counts.items():
        parts = (
            f"{count[part]:5}{count[f'{part} right']:7}{count[f'{part} applied']:9}{count[f'{part} wrong']:7}    "
            for part in ("main", "other", "rows")
        )
        print(f"{group:30}{count['files']:5}{''.join(parts)}")
    print("“applied” is right and applied, and “wrong” is wrong and applied.")


def score(expected: dict[str, Any], operations: list[Json]) -> Counter[str]:
    """Counts for each of "main", "other" and "rows": those expected, "right", right and "applied", and "wrong"."""
    counts: Counter[str] = Counter()

    def count(part: str, operation: Json, *, right: bool) -> None:
        applied = not operation.get("suggest")
        counts.update({f"{part} right": right, f"{part} applied": right and applied})
        counts.update({f"{part} wrong": applied and not right})

    by_name = {operation["path"][0]: operation for operation in operations}
    for name in expected.keys() - {"items"}:
        part = "main" if name in MAIN_FIELDS else "other"
        counts[part] += 1
        if operation := by_name.get(name):
            count(part, operation, right=is_right(expected[name], operation.get("value"), is_long=False))
    unmatched = list(expected.get("items", ()))
    counts["rows"] = len(unmatched)
    for operation in (each for each in operations if each["path"][0] == "items" and "items" in expected):
        value = operation.get("value")
        for row in value if isinstance(value, list) else [value]:
            match = next((each for each in unmatched if _is_that_row(each, row)), None)
            if match:
                unmatched.remove(match)
            count("rows", operation, right=match is not None)
    return counts


def _is_that_row(expected: Json, row: Any) -> bool:
    """It has the amount, and the words of the description. It may have more, such as the item's code."""
    if not isinstance(row, dict) or row.get("amount") != expected["amount"]:
        return False
    wanted, given = (set(re.findall(r"\w+", str(each.get("description")).casefold())) for each in (expected, row))
    return wanted <= given


def samples(corpus: Path | None) -> Iterator[tuple[str, Sample]]:
    """Each with the name of its line in the table."""
    try:
        yield from _made_samples()
    except PrintingError as error:
        print(f"The made invoices were left out. {error}")
    if corpus:
        yield from _corpus_samples(corpus)


def _made_samples() -> Iterator[tuple[str, Sample]]:
    for folder in ("tuned", "held_out"):
        for layout in sorted((LAYOUTS / folder).glob("*.html")):
            for sample in samples_of(layout, SAMPLES_OF_A_LAYOUT):
                kind = "pictures" if sample.is_a_picture else "English" if sample.is_english else "other languages"
                yield f"{folder.replace('_', ' ')}, {kind}", sample


def _corpus_samples(corpus: Path) -> Iterator[tuple[str, Sample]]:
    for labels in sorted(corpus.glob("*.json")):
        for file in sorted(set(labels.parent.glob(f"{labels.stem}.*")) - {labels}):
            is_a_picture = file.suffix != ".pdf"
            yield "corpus", Sample(file.name, file.read_bytes(), _expected(labels), is_a_picture=is_a_picture)


def _expected(labels: Path) -> dict[str, Any]:
    """From a file of invoice2data's."""
    (given,) = json.loads(labels.read_bytes())
    names = {"invoice_number": "receipt_number", "date": "date", "amount": "total", "currency": "currency"}
    expected = {ours: given[theirs] for theirs, ours in names.items() if theirs in given}
    rows = [each for each in given.get("lines", ()) if each.keys() >= {"name", "price_subtotal"}]
    items = [{"description": each["name"].partition("\n")[0], "amount": each["price_subtotal"]} for each in rows]
    return expected | ({"items": items} if items else {})
