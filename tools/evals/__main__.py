"""Scores one provider through a real `codraft serve`: on short requests, the corpus's letters, then documents.

Usage: make eval ARGS="[options] PROVIDER [options of `codraft serve`]"
"""

import argparse
import os
from pathlib import Path

from evals import documents, letters, short_requests
from evals.serving import serving


def main() -> None:
    corpus = os.environ.get("CODRAFT_CORPUS")
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--model", help="the provider's first, unless named")
    parser.add_argument(
        "--letters", type=Path, default=corpus and Path(corpus, "fill"), help="a folder of forms and texts"
    )
    only = parser.add_mutually_exclusive_group()
    only.add_argument("--form", action="append", default=[], help="only this form's letters, and nothing else")
    only.add_argument("--documents", action="store_true", help="only the invoices and receipts")
    parser.add_argument("--texts", type=int, help="only so many letters of each form")
    parser.add_argument("provider")
    parser.add_argument("options", nargs=argparse.REMAINDER)
    given = parser.parse_args()
    if not given.documents:
        _score_messages(given)
    if not given.form:
        with serving(given.provider, given.model, ["--forms", str(documents.FORM.parent), *given.options]) as subject:
            print(f"\n{subject.execution['provider']}, {subject.execution['model']}, on documents\n")
            documents.run(subject, Path(corpus, "documents") if corpus else None)


def _score_messages(given: argparse.Namespace) -> None:
    forms = ["--forms", str(given.letters)] if given.letters else []
    with serving(given.provider, given.model, [*forms, *given.options]) as subject:
        print(f"{subject.execution['provider']}, {subject.execution['model']}\n")
        if not given.form:
            short_requests.run(subject)
            print()
        if given.letters:
            letters.run(subject, given.letters, given.form, given.texts)
        else:
            print("No letters were scored. Name a folder of them with --letters, or set CODRAFT_CORPUS.")


if __name__ == "__main__":
    main()
