"""Which fields a label names: by its very words, or else by some of them, as "Account" names "Account ID"."""

import re

from codraft_agents.reader.fields.cues import with_alike
from codraft_agents.reader.fields.targets import Kind, Target
from codraft_agents.reader.text.words import stems

_WRITERS_OWN = {Kind.PERSON: ["name"], Kind.EMAIL: ["email"], Kind.PHONE: ["phone", "tel", "phone number"]}
_SAME_LABELS = [
    {"firstname", "firstnames", "givenname", "givennames", "forename", "forenames"},
    {"lastname", "familyname", "surname"},
    {"dateofbirth", "birthdate", "dob"},
]


class Labels:
    def __init__(self, targets: list[Target]) -> None:
        self._terms = {target: with_alike(target.label_terms) | target.terms for target in targets}
        self._exact: dict[str, list[Target]] = {}
        for target in targets:
            path = target.field["path"]
            names = [target.field["label"], target.label, target.topic, path[-1], "".join(path)]
            if target.is_the_writers:
                names += _WRITERS_OWN[target.kind]
            for name in {_plain(name) for name in names} - {""}:
                self._exact.setdefault(name, []).append(target)
        for same in _SAME_LABELS:
            named = [target for target in targets if _plain(target.label) in same]
            for name in same - self._exact.keys() if named else ():
                self._exact[name] = named
        choices = {stems(label) for target in targets for _, label in target.choices}
        self._forms_own_words = choices | {target.label_terms for target in targets}

    def exactly(self, label: str) -> list[Target]:
        return self._exact.get(_plain(label), [])

    def named_by(self, label: str, heading: str = "") -> list[Target]:
        """Under the heading "Emergency contact", "Phone" is that person's. With nothing to say whose, the writer's."""
        said, above = stems(label), with_alike(stems(heading))
        loosely = [target for target, terms in self._terms.items() if said and said <= terms]
        under_heading = [target for target in loosely if target.terms - said and target.terms - said <= above]
        found = under_heading or self.exactly(label) or loosely
        return [target for target in found if target.is_the_writers] or found

    def is_a_label_or_choice(self, words: str) -> bool:
        """Such words belong to the form, and are no free text field's value."""
        return stems(words) in self._forms_own_words


def _plain(label: str) -> str:
    return re.sub(r"[\W_]+", "", label.casefold())
