"""Tells a question such as "why was it rejected?" from text for a field, and answers it in the page's own words."""

import re
from collections.abc import Iterator

from codraft_agents.findings import Field
from codraft_agents.replies import MOST_LISTED, full_label
from codraft_contracts.forms.faults import clip
from codraft_contracts.forms.form import Form

NO_ERRORS = (
    "I see no error message on the page at the fields that you have shared. "
    "I cannot see the other fields, or a message elsewhere on the page."
)
HOW_TO_MEND = "Tell me the right values, and I will propose them."

# A longer message is a letter, and a question in it is its writer's.
MESSAGE_CHARACTERS = 400
ERROR_CHARACTERS = 250
# "Why was my expense claim rejected?" has two words that could be about anything.
MOST_OTHER_WORDS = 2

_SENTENCE = re.compile(r"[^.?!\n]+[.?!]*")
_REJECTED = re.compile(
    r"\b(?:reject|refus|declin|denied|bounce|abgelehnt|rejet|rechaz)"
    r"|\b(?:not|cannot|nicht|pas|no se)\b.*"
    r"\b(?:sav(?:e|ing)|submit|accept|through|send|sent|gespeichert|enregistr|guard)"
)
_WRONG = re.compile(
    r"\b(?:wrong|errors?|errores|erreurs?|fehler|falsch|invalid|fail\w*|problems?|issues?|mistakes?|complain\w*|red)\b"
    r"|\b(?:not|cannot)\b.*\b(?:work\w*|valid|continue)\b|^\W*what happened\W*$|\bfix(?:ing|ed)?\b"
)
_ASKS = re.compile(r"\?|\b(?:why|what|which|how come|warum|wieso|pourquoi|por qu[eé])\b")
_PLAIN_WORDS = """
a about accept accepted again all am an and any anything are at back be been being but can cannot check come continue
correct could did do does explain field fields for form get getting give gives giving go going gone got happened has
have help here hey hi hmm how i in is it its just keep keeps know let like list m me mean means message messages my need
needs not now of oh ok okay on page please pls re resolve s say saying says see server should show showing shown shows
site so some something still submission t tell that the them there these they this those through to up us validation
ve was we went were what when where which why will with would you
warum wieso wurde es das ist was die der formular nicht pourquoi a été il le les est pas ça formulaire
por qué que se fue ha sido el los no formulario
"""


def errors_on(form: Form, fields: list[Field]) -> list[tuple[str, str]]:
    """Each field's label with the page's error text there."""
    return [error for field in fields for error in _errors_at(form, field)]


def without_question(form: Form, fields: list[Field], text: str) -> str | None:
    """The rest of a message that asks about the page's errors. None if it does not ask."""
    if len(text) > MESSAGE_CHARACTERS:
        return None
    names = " ".join([_PLAIN_WORDS, form.manifest.title, *(field["label"] for field in fields)])
    known, has_errors = set(_words(names)), bool(errors_on(form, fields))

    def blanked(sentence: re.Match[str]) -> str:
        # What follows a label is that field's value, whatever it says.
        line = text[text.rfind("\n", 0, sentence.start()) + 1 : sentence.end()]
        is_question = not re.search("[:=\t]", line) and _asks_about_errors(sentence[0], known, has_errors)
        return "" if is_question else sentence[0]

    rest = _SENTENCE.sub(blanked, text)
    if rest == text:
        return None
    return rest.strip() if set(_words(rest)) - set(_words(_PLAIN_WORDS)) else ""


def error_report(errors: list[tuple[str, str]]) -> str:
    if not errors:
        return NO_ERRORS
    lines = [f"- {label}: “{clip(text, ERROR_CHARACTERS)}”" for label, text in errors[:MOST_LISTED]]
    more = [f"…and {len(errors) - MOST_LISTED} more."] if len(errors) > MOST_LISTED else []
    return "\n".join([f"The page shows {'this error' if len(errors) == 1 else 'these errors'}:", *lines, *more])


def _errors_at(form: Form, field: Field) -> Iterator[tuple[str, str]]:
    label = full_label(form, field)
    if error := field.get("page_error"):
        yield label, error
    for row in field.get("rows", ()):
        if error := row.get("page_error"):
            numbers = ".".join(str(step + 1) for step in row["path"] if isinstance(step, int))
            yield f"{label}, row {numbers}", error


def _asks_about_errors(sentence: str, known: set[str], has_errors: bool) -> bool:
    """“Fix the errors” does. “Fix the login errors” may be a task's title, so other words need a question."""
    said = " ".join(_words(sentence)) + ("?" if "?" in sentence else "")
    is_rejected = bool(_REJECTED.search(said))
    if not (is_rejected or _WRONG.search(said)):
        return False
    others = [word for word in _words(said) if word not in known and not _is_of_errors(word)]
    may_have_others = _ASKS.search(said) and (is_rejected or has_errors)
    return len(others) <= (MOST_OTHER_WORDS if may_have_others else 0)


def _is_of_errors(word: str) -> bool:
    return bool(_REJECTED.search(f"not {word}") or _WRONG.search(f"not {word}"))


def _words(text: str) -> list[str]:
    """“Won't”, “wont” and “didn't” all become “not”, with or without their verb."""
    text = re.sub(r"\b(?:wo|ca|did|does|do|is|was|has|would|could|are)n['\u2019]?t\b", "not", text.casefold())
    return re.findall(r"\w+", text.replace("whats", "what"))
