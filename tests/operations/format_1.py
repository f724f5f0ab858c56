"""Data as the first release wrote it, by `make_format_1.py` of commit 1010bc4. Every later one must open it."""

from pathlib import Path

FOLDER = Path(__file__).with_name("format-1")

STORE = FOLDER / "store.tar.gz"
EXPORT = FOLDER / "log.jsonl"
BACKUP = FOLDER / "backup.gz"
EXPECTED = FOLDER / "expected.json"

FORMS = ("task-create", "job-create")


async def lists(api):
    return {
        f"{form}/{kind}": await api.get(f"/api/forms/{form}/{kind}")
        for form in FORMS
        for kind in ("records", "proposals")
    }
