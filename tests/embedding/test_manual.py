"""docs/embedding.md says what the examples do."""

import re
import shlex

from embedding.host import ROOT
from support.processes import codraft

MANUAL = (ROOT / "docs/embedding.md").read_text()
QUOTES = re.findall(r"(?:<!-- (\S+) -->\n)?```(json|python|html|tsx|css)\n(.*?)```", MANUAL, re.DOTALL)


def lines(text):
    return "\n".join(line.strip() for line in text.strip().splitlines())


def test_every_quote_is_in_the_file_that_it_names():
    assert len(QUOTES) == 6
    for name, _, quote in QUOTES:
        for passage in quote.split("\n\n"):
            assert lines(passage) in lines((ROOT / name).read_text()), name


def test_the_react_hook_form_adapter_takes_at_most_ten_added_lines():
    (quoted,) = (quote for _, language, quote in QUOTES if language == "tsx")
    added = set(lines(quoted).splitlines()) - {""}
    app = "\n".join(file.read_text() for file in (ROOT / "examples/react-hook-form/src").glob("*.tsx"))
    rest = [line for line in lines(app).splitlines() if line not in added]
    assert not re.search("codraft|embedding|AiHelp", "\n".join(rest), re.IGNORECASE)
    assert len(lines(app).splitlines()) - len(rest) == 3


async def test_the_examples_page_passes_the_manuals_check(monkeypatch):
    monkeypatch.chdir(ROOT)
    command = re.search("^codraft (forms check .*)", MANUAL, re.MULTILINE)[1]
    assert "never shared or filled: door_code" in (await codraft(*shlex.split(command))).out
