"""Why a value does not fit, as few complaints on the parts to change. One search collects `CHECK_ERRORS` and stops."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from codraft_contracts import limits
from codraft_contracts.forms import sentences
from codraft_contracts.forms.assertions import Assertions
from codraft_contracts.forms.branches import tagged
from codraft_contracts.forms.errors import FormError
from codraft_contracts.forms.evaluation import ASSERTIONS, Evaluation, Failed, FailedWithin
from codraft_contracts.forms.faults import clip
from codraft_contracts.forms.presentation import spelled
from codraft_contracts.forms.rules import Rule, Union
from codraft_contracts.forms.shape import Shape
from codraft_contracts.values import Path
from codraft_contracts.work import OverBudget, spend, steps_left

_COMPLAINT_STEPS = 10
# With no more left of its budget, a search makes do with what it has found, so that this can still be reported.
_RESERVE_STEPS = 200_000


class Complaint(NamedTuple):
    """`options` are the values that would do. Any one of the fields in `instead` would do, and those named in
    `together` may not all be there. `types` are those that the value should have.
    """

    path: Path
    keyword: str
    message: str
    options: Sequence[Any] = ()
    instead: Sequence[Path] = ()
    together: Sequence[str] = ()
    types: Sequence[str] = ()


class Complaints(NamedTuple):
    found: list[Complaint]
    has_more: bool = False


def complaints(shape: Shape, value: Any, ignored: Collection[str] = ()) -> Complaints:
    """None of them has an `ignored` keyword."""
    evaluation, rule = Evaluation(), shape.validator.rule
    if evaluation.accepts(rule, value):
        return Complaints([])
    search = _Search(shape, evaluation, ignored)
    try:
        found = search.of(rule, value, [])
    except RecursionError:
        raise OverBudget from None
    wanted = [each for each in found if each.keyword not in ignored]
    if not wanted and evaluation.gave_up_on_a_pattern:
        return Complaints([Complaint([], "pattern", sentences.TOO_SLOW_TO_MATCH)])
    if not found:
        # Only a rule that leads back to itself on the same value can fail for no cause.
        return Complaints([Complaint([], "not", sentences.sentence("not"))])
    return Complaints(wanted[: limits.CHECK_ERRORS], search.ran_short or len(wanted) > limits.CHECK_ERRORS)


class _Search:
    def __init__(self, shape: Shape, evaluation: Evaluation, ignored: Collection[str]) -> None:
        self._rules, self._evaluation, self._ignored = shape.rules, evaluation, ignored
        self._known: dict[tuple[Rule, tuple[str | int, ...]], list[Complaint]] = {}
        self.ran_short = False

    def of(self, rule: Rule, value: Any, path: Path) -> list[Complaint]:
        spend(_COMPLAINT_STEPS + len(path) // 8)
        key = (rule, tuple(path))
        if key not in self._known:
            self._known[key] = []
            self._known[key] = self._first(self._every(rule, value, path))
        return self._known[key]

    def _first(self, every: Iterable[Complaint]) -> list[Complaint]:
        """Ignored complaints still tell branches apart, so some are kept, but they do not use up the others' places."""
        kept: dict[tuple[str | int, ...], Complaint] = {}
        wanted = 0
        for complaint in every:
            spend(1 + len(complaint.path) // 16)
            # Several rules may ask the same of one value.
            if (key := (complaint.message, *complaint.path)) in kept:
                continue
            if wanted and steps_left() < _RESERVE_STEPS:
                self.ran_short = True
                break
            if complaint.keyword not in self._ignored:
                wanted += 1
            elif len(kept) > limits.CHECK_ERRORS:
                continue
            kept[key] = complaint
            if wanted > limits.CHECK_ERRORS:
                break
        return list(kept.values())

    def _every(self, rule: Rule, value: Any, path: Path) -> Iterator[Complaint]:
        # A pattern's advice says more than a format's, and comes after the lengths.
        of_format = []
        for failure in self._evaluation.failures(rule, value):
            if isinstance(failure, FailedWithin):
                if failure.key is None:
                    yield from self.of(failure.rule, value, path)
                else:
                    yield from self.of(failure.rule, value[failure.key], [*path, failure.key])
            elif isinstance(failure.argument, Union):
                yield from self._of_union(failure.argument, value, path)
            else:
                for complaint in _of_keyword(failure, value, path):
                    if complaint.keyword == "format" and rule.pattern:
                        of_format.append(complaint)
                    else:
                        yield complaint
        yield from of_format

    def _of_union(self, union: Union, value: Any, path: Path) -> Iterable[Complaint]:
        meant = self._meant_branch(union, value)
        if meant and (found := self.of(meant, value, path)):
            return found
        return of_likeliest_branch(path, [self.of(branch, value, path) for branch in union.branches])

    def _meant_branch(self, union: Union, value: Any) -> Rule | None:
        """The one that the value's tag picks, if the union has a tag."""
        if not isinstance(value, dict) or not union.pointers or union.at_once:
            return None
        # Loading a form does not read the inside of a part that no value can fill.
        with suppress(FormError):
            tags = tagged(self._rules, union.pointers)
            if tags and (position := tags.position_for(value)) is not None:
                return union.branches[position]
        return None


def _of_keyword(failure: Failed, value: Any, path: Path) -> Iterator[Complaint]:
    keyword, argument = failure
    if keyword == ASSERTIONS:
        assertions: Assertions = argument
        for each in assertions.failing(value):
            yield from _of_keyword(Failed(*each), value, path)
    elif keyword == "required":
        yield from (_at(path, key, keyword, sentences.REQUIRED) for key in argument if key not in value)
    elif keyword == "dependentRequired":
        for key in sorted(argument.keys() & value.keys()):
            yield from _of_keyword(Failed("required", argument[key]), value, path)
    elif keyword in ("additionalProperties", "unevaluatedProperties"):
        yield from (_at(path, key, keyword, sentences.UNEXPECTED) for key in argument)
    elif keyword == "type":
        spend(_COMPLAINT_STEPS)
        types = [argument] if isinstance(argument, str) else argument
        yield Complaint(path, keyword, sentences.must_be(types), types=types)
    else:
        spend(_COMPLAINT_STEPS)
        options = [argument] if keyword == "const" else argument if keyword == "enum" else ()
        together = argument.assertions.keywords.get("required", ()) if keyword == "not" and argument.assertions else ()
        yield Complaint(path, keyword, clip(sentences.sentence(keyword, argument, value), 600), options, (), together)


def _at(path: Path, key: str, keyword: str, message: str) -> Complaint:
    spend(2 + len(path) // 8)
    return Complaint([*path, key], keyword, message)


def of_likeliest_branch(path: Path, branches: list[list[Complaint]]) -> Iterator[Complaint]:
    """The branch that was meant is the one of the right type, with the right choices, and then with fewest faults."""

    def distance(branch: list[Complaint]) -> tuple[bool, int, int]:
        spend(1 + len(branch))
        wrong_type = any(fault.keyword == "type" and fault.path == path for fault in branch)
        return wrong_type, sum(fault.keyword in ("const", "enum") for fault in branch), len(branch)

    distances = [distance(branch) for branch in branches]
    least = min(distances)
    tied = [branch for branch, each in zip(branches, distances, strict=True) if each == least]
    best = tied[0]
    missing = [fault for branch in tied for fault in branch if fault.keyword == "required"]
    if not best:
        yield Complaint(path, "oneOf", "These answers could mean several things. Fill in only those that apply.")
    elif len(best) == 1 and len(missing) == len(tied) and len({field.path[-1] for field in missing}) > 1:
        names = clip(", ".join(dict.fromkeys(str(fault.path[-1]) for fault in missing)), 400)
        paths = [fault.path for fault in missing]
        yield from (fault._replace(message=f"One of these is required: {names}.", instead=paths) for fault in missing)
    elif types := _other_types_too(path, best, branches):
        yield Complaint(path, "type", sentences.must_be(types), types=types)
    elif len(tied) == 1:
        yield from best
    else:
        yield from _with_every_option(best, tied)


def _other_types_too(path: Path, best: list[Complaint], branches: list[list[Complaint]]) -> list[str]:
    """Where no branch takes the value's type, all that they do take, if that is more than the likeliest one names."""

    def wanted(branch: list[Complaint]) -> list[str]:
        return [name for fault in branch if fault.path == path for name in fault.types if name != "null"]

    if not (own := wanted(best)):
        return []
    every = list(dict.fromkeys(name for branch in branches for name in wanted(branch)))
    return every if set(every) > set(own) else []


def _with_every_option(best: list[Complaint], tied: list[list[Complaint]]) -> Iterator[Complaint]:
    """Where equally likely branches each want another value of one field, any of those values would do."""
    options_at: dict[tuple[str | int, ...], dict[str, Any]] = {tuple(each.path): {} for each in best if each.options}
    for other in (other for branch in tied for other in branch if tuple(other.path) in options_at):
        spend(2 * len(other.options))
        options_at[tuple(other.path)].update((spelled(option), option) for option in other.options)
    for fault in best:
        if fault.options:
            options = list(options_at[tuple(fault.path)].values())
            yield fault._replace(message=sentences.one_of(options), options=options)
        else:
            yield fault
