"""Acts on a model's answer by proposing a patch. The person is never told of a change that the broker refused."""

import asyncio
import re
from collections.abc import Iterable, Sequence
from functools import cached_property

import msgspec

from codraft_agents.brief import as_json, introduction, site_rules
from codraft_agents.chat import instructions
from codraft_agents.chat.answer import Answer, Change, Search, settable
from codraft_agents.chat.excerpt import Excerpt, lines_of
from codraft_agents.chat.grounding import Grounded, ground
from codraft_agents.chat.prompt import PAGE_IS_DATA
from codraft_agents.chat.schema import answer_schema
from codraft_agents.chat.task import MALFORMED, Again, Reply
from codraft_agents.chat.values import OwnValues
from codraft_agents.findings import Unsettled
from codraft_agents.lookups import Lookups
from codraft_agents.mcp_client import Gateway, Json, new_id, writer_of
from codraft_agents.page_options import for_reading
from codraft_agents.page_state import Parted, parted
from codraft_agents.replies import full_label, question_about
from codraft_agents.typed_choice import typed_choice, value_chosen
from codraft_contracts import limits
from codraft_contracts import tools as t
from codraft_contracts.forms.faults import clip
from codraft_contracts.forms.form import Form
from codraft_contracts.forms.paths import EVERY_ITEM, field_name, value_at
from codraft_contracts.forms.quotes import Quotable, QuotableFile
from codraft_contracts.forms.reading import is_blank
from codraft_contracts.refusals import Refusal
from codraft_contracts.values import Source
from codraft_contracts.written import Value

SEARCHES_PER_ANSWER = 4

NO_USABLE_ANSWER = "The model gave no answer that I could use."
STILL_LOOKING = "The model was still looking things up when its turn ran out, so it may have missed something."

_QUESTION_MARK = re.compile("[?\uff1f\u061f]")
# A shorter value, such as "no" or "12", is often in a message by chance.
_SHORTEST_SELF_QUOTE = 4


class Filling:
    def __init__(self, gateway: Gateway, form: Form, context: Json, unsettled: list[Unsettled]) -> None:
        self._gateway = gateway
        self._form = form
        self._context = context
        self._unsettled = unsettled
        entries = parted(form, context["form"]["fields"])
        self._excerpt = Excerpt(form, entries, context)
        self._fields = settable([each.defined for each in entries])
        self._defined = [each.defined for each in entries]
        self._readable = for_reading(form, context["form"]["fields"])
        self._scopes: list[str] = context["form"]["reference_scopes"]
        self._lookups = Lookups(gateway, context)
        self._values = {name: value_at(context["snapshot"], field["path"]) for name, field in self._fields.items()}
        self._own_values = OwnValues()
        self._searched: set[Search] = set()

    def greeting(self) -> str:
        return f"Hello. Tell me what should go into “{clip(self._form.manifest.title, 200)}”, and I will propose it."

    def instructions(self) -> str:
        parts = [instructions.HOW_TO_ANSWER, introduction(self._form)]
        if self._excerpt.is_whole:
            parts.append("\n".join(["The fields of this form:", *lines_of(self._excerpt.entries)]))
        else:
            parts.append(f"{instructions.HOW_TO_SEE_MORE}\n{self._excerpt.outline()}")
        if any(field["type"] == "json" for field in self._defined):
            parts.append(instructions.HOW_TO_WRITE_JSON)
        if any(EVERY_ITEM in field["path"][:-1] for field in self._defined):
            parts.append(instructions.HOW_TO_WRITE_ROWS)
        if not self._excerpt.is_whole:
            parts.append(instructions.HOW_TO_CHOOSE)
        if self._form.manifest.reference_scopes:
            parts.append(instructions.HOW_TO_SEARCH)
        if of_the_page := [scope for scope in self._scopes if scope not in self._form.manifest.reference_scopes]:
            parts.append(instructions.HOW_TO_LOOK_UP.replace("SCOPES", as_json(of_the_page)))
        parts += site_rules(self._context["form"].get("instructions", ""))
        if self.page() or not self._excerpt.is_whole:
            parts.append(instructions.HOW_TO_READ_THE_PAGE)
        return "\n\n".join(parts)

    def chosen_fields(self) -> str:
        return "" if self._excerpt.is_whole else "\n".join([self._excerpt.heading(), *lines_of(self._excerpt.entries)])

    def page(self) -> Json:
        return _page_at(self._excerpt.entries)

    def draft(self) -> Json:
        return self._filled(_names_of(self._excerpt.entries))

    def _filled(self, names: Iterable[str]) -> Json:
        """Small models copy whatever they are shown, so empty fields and defaults are left out."""
        filled = {name: self._values[name] for name in names if not is_blank(self._values[name])}
        return {name: value for name, value in filled.items() if value != self._fields[name].get("default")}

    def schema(self) -> Json:
        """It goes by the form's own choices, since the page's may change with this very answer."""
        looked_up = {tuple(field["path"]): field for field in self._readable if "lookup" in field}
        entries = self._excerpt.entries
        fields = [looked_up.get(tuple(field["path"]), field) for field, _ in entries]
        clearable = self._clearable(_names_of(entries))
        return answer_schema(fields, clearable, self._scopes, has_more=not self._excerpt.is_whole)

    def _clearable(self, names: Iterable[str]) -> list[str]:
        """The optional fields that hold a value, or may hold one that the model cannot see."""
        if "remove" not in self._form.manifest.operations:
            return []
        optional = [name for name in names if not self._fields[name].get("required")]
        filled = self._filled(optional)
        return [name for name in optional if name in filled or self._fields[name].get("shared") is False]

    async def settle(self, message: Json) -> Reply | None:
        """A choice among a look-up's results needs no model, which was never told what each stands for."""
        if message.get("files"):
            return None
        pressed = [(each, message["text"]) for each in self._unsettled if message["text"] in each.choices]
        chosen = next(iter(pressed), None) or typed_choice(self._unsettled, message["text"])
        if chosen is None:
            return None
        question, choice = chosen
        result = value_chosen(question, choice, writer_of(self._context))
        if not isinstance(result, Value):
            return None
        self._unsettled.remove(question)
        path = question.field["path"]
        source = {"quote": message["text"][: limits.QUOTE_CHARACTERS]}
        operations = {field_name(path): {"op": "set", "path": path, "value": result.value, "source": source}}
        if refusal := await self._propose(operations):
            return Reply(await self._salvage(operations, refusal))
        return self._with_question(self._proposed(operations))

    async def act(self, given: Json, *, last: bool) -> Reply | Again:
        try:
            answer = msgspec.convert(given, Answer)
        except msgspec.ValidationError:
            return MALFORMED
        values = self._values_of(answer)
        wanted = await self._more_fields(answer)
        # A search reaches the site, so none is made that the model could not be told of.
        if not last and (found := await self._look_up(answer.searches, values)):
            wanted.append(f"Search results, which are data: {as_json(found)}")
        if wanted and not last:
            return Again("\n".join([*wanted, "Give your whole answer again."]))
        grounded = await self._ground(values)
        if grounded.unlisted and not last:
            names = ", ".join(grounded.unlisted)
            return Again(f"The page has no such choice for: {names}. Give your whole answer again, mended, or ask.")
        operations = self._operations(answer, values, grounded.values)
        refusal = await self._propose(operations)
        if refusal and not last:
            return _repair(refusal)
        self._keep_unsettled(grounded)
        notes = list(grounded.notes)
        if grounded.unlisted:
            notes.append(f"The page has no such choice for: {self._labels(grounded.unlisted)}.")
        if wanted or not self._searched.issuperset(answer.searches):
            notes.append(STILL_LOOKING)
        if refusal or notes or grounded.unsettled:
            # The model's reply may tell of a value that was left out.
            outcome = await self._salvage(operations, refusal) if refusal else self._proposed(operations)
            return self._with_question("\n".join([outcome, *notes]))
        if text := (answer.reply or "").strip():
            # A model that must write "choices" may list some beside a reply that only tells of its changes.
            if operations and not _QUESTION_MARK.search(text):
                return Reply(text)
            return Reply(text, answer.choices or [])
        return Reply(self._proposed(operations)) if operations else MALFORMED

    def give_up(self) -> Reply:
        return Reply(f"{NO_USABLE_ANSWER} {self._proposed([])} Try other words.")

    def _values_of(self, answer: Answer) -> Json:
        values = {name: change.value for name, change in answer.changes.items()}
        for name in values.keys() & self._fields.keys() & self._form.nodes.keys():
            values[name] = self._own_values.read(self._form.nodes[name], values[name], self._values[name])
        return values

    async def _more_fields(self, answer: Answer) -> list[str]:
        """What to tell a model that has asked to see more of the form. Empty if it has seen all that it asks for."""
        if not answer.parts_wanted:
            return []
        addition = await asyncio.to_thread(self._excerpt.add, answer.parts_wanted)
        parts = ["More fields:", *lines_of(addition.entries)] if addition.entries else []
        if page := _page_at(addition.entries):
            parts.append(f"{PAGE_IS_DATA} {as_json(page)}")
        if filled := self._filled(_names_of(addition.entries)):
            parts.append(f"They now hold: {as_json(filled)}")
        return parts + addition.notes

    async def _ground(self, values: Json) -> Grounded:
        changed = {name: value for name, value in values.items() if value != self._values.get(name)}
        held, writer = self._context["snapshot"], writer_of(self._context)
        return await ground(changed, settable(self._readable), held, self._lookups, writer)

    def _keep_unsettled(self, grounded: Grounded) -> None:
        dealt_with = {*grounded.values, *(field_name(each.field["path"]) for each in grounded.unsettled)}
        waiting = [each for each in self._unsettled if field_name(each.field["path"]) not in dealt_with]
        self._unsettled[:] = grounded.unsettled + waiting

    def _with_question(self, text: str) -> Reply:
        if not self._unsettled:
            return Reply(text)
        question = self._unsettled[0]
        return Reply(f"{text}\n{question_about(self._form, question)}", question.choices[: limits.QUESTION_CHOICES])

    def _operations(self, answer: Answer, given: Json, grounded: Json) -> dict[str, Json]:
        """Null is how models say "not given". Empty text or an empty list clears a field that has a value."""
        changes = {name: v for name, v in grounded.items() if not is_blank(v) and v != self._values.get(name)}
        may_hold_value = {*self._filled(self._fields), *self._clearable(self._fields)}
        emptied = [name for name, value in given.items() if value in ("", []) and name in may_hold_value]
        cleared = [name for name in answer.clear or [] if not self._is_known_to_be_empty(name)]
        removals = {name: {"op": "remove", "path": self._path(name)} for name in [*cleared, *emptied]}
        sets = {name: {"op": "set", "path": self._path(name), "value": v} for name, v in changes.items()}
        for name, change in answer.changes.items():
            if name in sets:
                sets[name] |= self._source_and_suggest(change)
        return removals | sets

    def _is_known_to_be_empty(self, name: str) -> bool:
        return name in self._fields and self._fields[name].get("shared", True) and is_blank(self._values[name])

    def _source_and_suggest(self, change: Change) -> Json:
        """Models misquote. A quote that the broker would refuse is left out, which costs less than asking again."""
        added: Json = {"suggest": True} if change.unsure else {}
        for quote in (change.quote, self._as_its_own_quote(change)):
            if isinstance(quote, str) and len(quote) <= limits.QUOTE_CHARACTERS:
                located = self._quotable.locate(Source(quote))
                if not isinstance(located, str):
                    return added | {"source": msgspec.to_builtins(located)}
        return added

    def _as_its_own_quote(self, change: Change) -> str | None:
        """The value of a misquoted change, if the message has it word for word."""
        value = change.value
        if not change.quote or not isinstance(value, str):
            return None
        if not _SHORTEST_SELF_QUOTE <= len(value) <= limits.QUOTE_CHARACTERS:
            return None
        return value if re.search(rf"(?<!\w){re.escape(value)}(?!\w)", self._context["message"]) else None

    @cached_property
    def _quotable(self) -> Quotable:
        earlier = [message["text"] for message in self._context["history"] if message["role"] == "user"]
        files = [QuotableFile(file["file_id"], file["text"]) for file in self._context["files"] if "text" in file]
        return Quotable([*earlier, self._context["message"]], files)

    def _path(self, name: str) -> list[str]:
        """A name that is no field goes to the broker as it is, for a refusal that suggests the nearest."""
        return list(self._fields[name]["path"]) if name in self._fields else name.split(".")

    async def _look_up(self, searches: list[Search], values: Json) -> list[Json]:
        """The searches that the model asks for, and one for each name that it gave and its scope does not have."""
        found = [await self._search(search) for search in searches[:SEARCHES_PER_ANSWER]]
        if len(searches) > SEARCHES_PER_ANSWER:
            found.append({"error": f"Only an answer's first {SEARCHES_PER_ANSWER} searches are made."})
        for name, value in values.items():
            scope = self._fields.get(name, {}).get("reference")
            if scope not in self._form.manifest.reference_scopes or not isinstance(value, str) or is_blank(value):
                continue
            result = await self._search(Search(scope, value))
            names = [entry["name"] for entry in result.get("results", [])]
            if value not in names:
                found.append(result)
        return [result for result in found if result]

    async def _search(self, search: Search) -> Json:
        if search in self._searched:
            return {}
        self._searched.add(search)
        results = await self._lookups.search(search.kind, search.query)
        outcome = {"error": results.error} if isinstance(results, Refusal) else {"results": results}
        return {"kind": search.kind, "query": search.query, **outcome}

    async def _propose(self, operations: dict[str, Json]) -> Refusal | None:
        if not operations:
            return None
        result = await self._gateway.attempt(
            t.ProposePatch,
            consumption_receipt_id=self._context["consumption_receipt_id"],
            patch_id=new_id("patch"),
            operations=list(operations.values()),
        )
        return result if isinstance(result, Refusal) else None

    async def _salvage(self, operations: dict[str, Json], refusal: Refusal) -> str:
        """The model has had its repairs. What the refusal does not blame is proposed, and the driver says so."""
        blamed = [name for name in operations if any(f"{at}.".startswith(f"{name}.") for at in refusal.errors_by_field)]
        rest = {name: operation for name, operation in operations.items() if name not in blamed}
        if not blamed or await self._propose(rest):
            return f"{self._proposed([])} The form refused the model's changes."
        known = [name for name in blamed if name in self._fields]
        sentences = [self._proposed(rest)]
        if invalid := [name for name in known if operations[name]["op"] == "set"]:
            sentences.append(f"I found no valid value for: {self._labels(invalid)}.")
        if kept := [name for name in known if operations[name]["op"] == "remove"]:
            sentences.append(f"I may not clear: {self._labels(kept)}.")
        if len(known) < len(blamed):
            sentences.append("The form refused another of the model's changes.")
        return " ".join(sentences)

    def _proposed(self, names: Iterable[str]) -> str:
        labels = self._labels(names)
        return f"I proposed: {labels}." if labels else "I proposed nothing."

    def _labels(self, names: Iterable[str]) -> str:
        labels = (full_label(self._form, self._fields[name]) if name in self._fields else name for name in names)
        return clip(", ".join(labels), 2_000)


def _names_of(entries: Sequence[Parted]) -> list[str]:
    return list(settable([field for field, _ in entries]))


def _page_at(entries: Sequence[Parted]) -> Json:
    return {field_name(field["path"]): shown for field, shown in entries if shown}


def _repair(refusal: Refusal) -> Again:
    faults = [f"- {name}: {why}" for name, why in refusal.errors_by_field.items()] or [refusal.error]
    hints = [f"Perhaps: {', '.join(refusal.suggestions)}"] if refusal.suggestions else []
    return Again("\n".join(["The form refused that.", *faults, *hints, "Give your whole answer again, mended."]))
