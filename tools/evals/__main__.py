"""Scores one provider through a real `codraft serve`: on short requests, then on the corpus's letters.

Usage: make eval ARGS="[options] PROVIDER [options of `codraft serve`]"
"""

import argparse
import os
from pathlib import Path

from evals import letters, short_requests
from evals.serving import serving


def main() -> None:
    corpus = os.environ.get("CODRAFT_CORPUS")
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--model", help="the provider's first, unless named")
    parser.add_argument(
        "--letters", type=Path, default=corpus and Path(corpus, "fill"), help="a folder of forms and texts"
    )
    parser.add_argument("--form", action="append", default=[], help="only this form's letters, and no short requests")
    parser.add_argument("--texts", type=int, help="only so many letters of each form")
    parser.add_argument("provider")
    parser.add_argument("options", nargs=argparse.REMAINDER)
    given = parser.parse_args()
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
