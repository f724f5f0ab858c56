"""The fields that a model is shown: all of a small form, and of a large one those that the message is likely about.

Whatever is left out is counted in what the model is told, and it can ask for it.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from codraft_agents.brief import as_json, field_line
from codraft_agents.chat.outline import outline
from codraft_agents.chat.relevance import Relevance, terms_of, terms_of_label
from codraft_agents.findings import Field
from codraft_agents.mcp_client import Json
from codraft_agents.page_state import Parted
from codraft_contracts.forms.describe import describe_choices
from codraft_contracts.forms.faults import clip
from codraft_contracts.forms.form import Form
from codraft_contracts.forms.manifest import Choice
from codraft_contracts.forms.paths import EVERY_ITEM, field_name, value_at
from codraft_contracts.forms.presentation import spelled
from codraft_contracts.forms.reading import is_blank
from codraft_contracts.forms.tree import Node

# These count the fields' lines. The instructions, the outline and the schema bring a request to about 25 kB.
WHOLE_FORM_BYTES = 10_000
CHOSEN_BYTES = 8_500
# A long text is about more fields, so each of its characters adds a byte, up to this many.
FOR_A_LONG_TEXT_BYTES = 16_000
# For all that one answer asks for.
MORE_BYTES = 24_000
# A longer list of choices is shortened in a large form, until the model asks for that field by name.
CHOICES_BYTES = 250

# A short answer such as "in 2019" is about whatever was said just before.
_RECENT_MESSAGES = 2
_RECENT_WEIGHT = 0.4
_ROW_WIDTH_PENALTY = 0.3
_FIELDS_FOR_WORDS = 15
_MOST_REQUESTS = 20
_MOST_NAMED = 20
_CHOICE_KEYS = ("choices", "choice_labels", "choices_omitted")


@dataclass(frozen=True)
class Addition:
    """The `entries` that the model is now shown too, and `notes` for it on what it asked for and did not get."""

    entries: list[Parted]
    notes: list[str]


def lines_of(entries: Iterable[Parted]) -> list[str]:
    return [field_line(_node_name(field["path"]), field) for field, _ in entries]


class Excerpt:
    """For one turn. Making one takes time in step with the form and the files, so it is done off the event loop."""

    def __init__(self, form: Form, entries: Sequence[Parted], context: Json) -> None:
        self._form = form
        self._all = {tuple(entry.defined["path"]): entry for entry in entries}
        has_every_choice = not any("choices_omitted" in entry.defined for entry in entries)
        self.is_whole = has_every_choice and _bytes(lines_of(entries)) <= WHOLE_FORM_BYTES
        self._shown = dict(self._all) if self.is_whole else {}
        self._asked: set[str] = set()
        self._terms: dict[str, float] = {}
        self._scores: dict[str, float] = {}
        if not self.is_whole and "message" in context:
            self._choose(context)

    @property
    def entries(self) -> list[Parted]:
        """In the form's order."""
        return [self._shown[path] for path in self._all if path in self._shown]

    def outline(self) -> str:
        return outline(self._form, (self._form.nodes[name].path for name in self._paths))

    def heading(self) -> str:
        shown = sum(map(self._is_shown, self._paths))
        return f"{shown} of the form's {len(self._paths)} fields, chosen for this message:"

    def add(self, requests: Sequence[str]) -> Addition:
        """Each request is the name of a field, that of a section, or words to look for. A repeat adds nothing."""
        before, notes = dict(self._shown), []
        requests = [] if self.is_whole else [each for each in dict.fromkeys(requests) if each not in self._asked]
        if len(requests) > _MOST_REQUESTS:
            notes.append(f"You may ask for {_MOST_REQUESTS} parts at a time. The later ones were not looked for.")
        bytes_left = MORE_BYTES
        for request in requests[:_MOST_REQUESTS]:
            self._asked.add(request)
            name = request.partition(f".{EVERY_ITEM}")[0]
            names = self._names_for(name)
            bytes_left = self._show(names, bytes_left, in_full=names == [name])
            if not names:
                notes.append(f"The form has nothing like {as_json(clip(request, 80))}.")
            elif left_out := [each for each in names if not self._is_shown(each)]:
                notes.append(_too_large(request, left_out))
        added = [entry for entry in self.entries if before.get(tuple(entry.defined["path"])) != entry]
        return Addition(added, notes)

    def _choose(self, context: Json) -> None:
        texts = [context["message"], *(file.get("text", "") for file in context["files"])]
        recent = [message["text"] for message in context["history"][-_RECENT_MESSAGES:]]
        self._terms = dict.fromkeys(terms_of("\n".join(recent)), _RECENT_WEIGHT)
        self._terms |= dict.fromkeys(terms_of("\n".join(texts)), 1.0)
        self._scores = self._relevance.scores(self._terms)

        def rank(name: str) -> tuple[bool, float, bool, int]:
            """Fields with an error come first. Room that is left goes to empty required ones, and then to top ones."""
            path = self._form.nodes[name].path
            has_error = any(_has_error(self._all[each].shown) for each in self._paths[name])
            is_needed = self._all[path].defined.get("required") and is_blank(value_at(context["snapshot"], path))
            # A list with wide rows has many words, and takes the room of many fields.
            worth = self._scores.get(name, 0) / len(self._paths[name]) ** _ROW_WIDTH_PENALTY
            return not has_error, -worth, not is_needed, len(path)

        room = CHOSEN_BYTES + min(sum(map(len, texts)), FOR_A_LONG_TEXT_BYTES)
        self._show(sorted(self._paths, key=rank), room, in_full=False)

    def _names_for(self, request: str) -> list[str]:
        """The likeliest first."""
        if request in self._paths:
            return [request]
        in_section = [name for name in self._paths if f".{request.casefold()}." in f".{name.casefold()}."]
        if in_section:
            return sorted(in_section, key=lambda name: -self._scores.get(name, 0))
        scores = self._relevance.scores(dict.fromkeys(terms_of(request), 1.0))
        return sorted(scores, key=lambda name: -scores[name])[:_FIELDS_FOR_WORDS]

    def _show(self, names: Iterable[str], bytes_left: int, *, in_full: bool) -> int:
        """Shows each of these fields that still fits, and gives the room that is left."""
        for name in names:
            paths = [path for path in self._paths[name] if in_full or path not in self._shown]
            entries = [self._all[path] if in_full else self._shortened(self._all[path]) for path in paths]
            size = _bytes(lines_of(entries)) + _bytes(as_json(shown) for _, shown in entries if shown)
            if size <= bytes_left:
                self._shown.update(zip(paths, entries, strict=True))
                bytes_left -= size
            elif in_full:
                bytes_left = self._show([name], bytes_left, in_full=False)
        return bytes_left

    def _is_shown(self, name: str) -> bool:
        return self._form.nodes[name].path in self._shown

    def _shortened(self, entry: Parted) -> Parted:
        node = self._form.nodes.get(_node_name(entry.defined["path"]))
        own_choices = node.field.choices if node else []
        defined = _with_likely_choices(entry.defined, own_choices, self._terms)
        on_page = entry.shown.get("choices", [])
        labels = entry.shown.get("choice_labels") or map(spelled, on_page)
        return Parted(defined, _with_likely_choices(entry.shown, list(map(Choice, on_page, labels)), self._terms))

    @cached_property
    def _paths(self) -> dict[str, list[tuple[str, ...]]]:
        """For each field that can be set, the entries that tell of it: its sections', its own and its rows'."""
        found: dict[str, list[tuple[str, ...]]] = {}
        for path, (field, _) in self._all.items():
            if EVERY_ITEM in path:
                found.get(field_name(path[: path.index(EVERY_ITEM)]), []).append(path)
            elif field["type"] != "object" and field_name(path) in self._form.nodes:
                sections = (path[:length] for length in range(1, len(path)))
                found[field_name(path)] = [*(section for section in sections if section in self._all), path]
        return found

    @cached_property
    def _relevance(self) -> Relevance:
        def nodes_at(paths: list[tuple[str, ...]]) -> list[Node]:
            names = dict.fromkeys(_node_name(path[: end + 1]) for path in paths for end in range(len(path)))
            return [self._form.nodes[name] for name in names if name in self._form.nodes]

        return Relevance({name: nodes_at(paths) for name, paths in self._paths.items()})


def _with_likely_choices(entry: Field, choices: list[Choice], terms: Mapping[str, float]) -> Field:
    """Those that the text has the most words of come first."""
    if "choices" not in entry or _bytes(as_json(entry.get(key, "")) for key in _CHOICE_KEYS) <= CHOICES_BYTES:
        return entry

    def unlikeness(choice: Choice) -> float:
        own = terms_of_label(f"{spelled(choice.value)} {choice.label}")
        return -sum(terms.get(term, 0) for term in own) / (len(own) + 1)

    likely = describe_choices(sorted(choices, key=unlikeness), CHOICES_BYTES)
    omitted = len(entry["choices"]) + entry.get("choices_omitted", 0) - len(likely["choices"])
    others = {key: value for key, value in entry.items() if key not in _CHOICE_KEYS}
    return others | likely | {"choices_omitted": omitted} if omitted else entry


def _too_large(request: str, left_out: list[str]) -> str:
    if left_out == [request]:
        return f"{request} is too large to show you now. If the message is about it, tell the person so."
    examples = ", ".join(left_out[:_MOST_NAMED])
    return (
        f"{as_json(clip(request, 80))} is too large to show at once. Of its fields, {len(left_out)} are left out, "
        f"such as {examples}. Ask for those that you need."
    )


def _has_error(shown: Field) -> bool:
    return any("page_error" in each for each in (shown, *shown.get("rows", ())))


def _node_name(path: Sequence[str]) -> str:
    return ".".join(step if step == EVERY_ITEM else field_name([step]) for step in path)


def _bytes(lines: Iterable[str]) -> int:
    """As they are sent, inside a JSON string."""
    return sum(len(as_json(line).encode()) for line in lines)
