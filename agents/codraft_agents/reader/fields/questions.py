"""A field as a question. The model is sensitive to wording, so a doubtful field is asked for in a second way."""

from codraft_agents.reader.fields.targets import Kind, Target
from codraft_agents.reader.text.words import any_of

_AS_THE_WRITER = {"are you": "am I", "were you": "was I", "yourself": "myself", "your": "my", "you": "I", "us": "them"}
_ADDRESSES_THE_WRITER = any_of("|".join(_AS_THE_WRITER))
_IS_A_QUESTION = any_of("^(?:what|why|how|which|when|where|who|do|does|did|is|am|was|have|has|will)")
_COMMAND = any_of("^(?:please )?(?:briefly )?(?:describe|explain|list|enter|tell them about)(?: the)?")
_EMPLOYER = any_of("organi[sz]ation|company|employer|affiliation|institution|business name")
_TYPE_WORD = any_of("(?:full |legal )?name(?: of)?|date(?: of)?|number of|count|my")


def questions_for(target: Target) -> list[str]:
    """One or two."""
    label = _ADDRESSES_THE_WRITER.sub(lambda match: _AS_THE_WRITER[match[0].lower()], target.label)
    if _IS_A_QUESTION.search(label):
        return [f"{label}?"]
    label = _COMMAND.sub("", label).strip()
    owner = f" of the {target.section}" if target.section else ""
    article = "" if label.lower().startswith("my ") else "the "
    return [f"What is {article}{label}{owner}?", _in_plain_words(target, label)]


def _in_plain_words(target: Target, label: str) -> str:
    thing = " ".join(_TYPE_WORD.sub("", f"{target.section} {label}").lower().split())
    if target.kind is Kind.PERSON:
        return f"Who is the {thing or 'person'}?"
    if target.kind is Kind.DATE:
        return f"When is the {thing or 'date'}?"
    if target.kind is Kind.NUMBER:
        return f"How much is the {thing}?" if target.wants_money else f"How many {thing.replace('quantity', '')}?"
    if _EMPLOYER.search(label):
        return "What company or organization is the person from?"
    if target.wants_a_proper_name and "name" in label.lower():
        return f"Who is the {thing}?"
    return f"What is my {' '.join(f'{target.section} {label}'.lower().removeprefix('my ').split())}?"
