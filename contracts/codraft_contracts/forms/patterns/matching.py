"""A pattern is matched by the validator's own engines, because Python's regular expressions are not JSON Schema's.

They start no match that could take more than `MATCH_STEPS`. A pattern with a lookaround or a back reference is tried
with few backtracks first and then with more, so that the usual match is counted as cheap. What they may not start is
left to `stepwise.py`, because most texts are nowhere near a pattern's worst case.
"""

import re
import threading
from collections.abc import Callable
from contextlib import suppress

import jsonschema_rs
from cachetools import LRUCache, cached
from jsonschema_rs import FancyRegexOptions, RegexOptions, ValidationError, ValidationErrorKind, Validator

from codraft_contracts import limits
from codraft_contracts.forms.patterns.cost import Cost
from codraft_contracts.forms.patterns.stepwise import Stepwise, can_step_through
from codraft_contracts.forms.patterns.syntax import strict
from codraft_contracts.lazy import lazy
from codraft_contracts.work import expect, remembered, spend

_BACKTRACKS = (16, 128, 1_024, 8_192, 65_536, 524_288)
# Of the units of `Cost`.
_UNITS_PER_STEP = 200
_CALL_STEPS = 2
_SMALL_BYTES = 32 * limits.KIB
_SMALL_STEPS = 300
_BYTES_PER_STATE = 200
_BYTES_PER_CHARACTER = 100
# The library refuses a larger pattern by itself, but not one that has lookarounds.
_MOST_STATES = 100_000
# About a megabyte. Matching stepwise spells out no count.
_MANY_STATES = 5_000
_MATCH_CACHE_BYTES = 256 * limits.KIB
# A pattern that is too slow for text of this length is refused at load.
_ORDINARY_LENGTH = 100
_IGNORES_SPACES = re.compile(r"\(\?[a-zA-Z]{0,8}x")


class Pattern:
    """Raises `ValueError` if the text is no pattern."""

    def __init__(self, source: str) -> None:
        self.source = strict(source)
        self._cost = Cost(self.source)
        self._steps: dict[tuple[int, int], float] = {}
        self._validators: dict[int, Validator] = {}
        self.size_bytes: int = _SMALL_BYTES // 2 + _BYTES_PER_CHARACTER * len(source)
        self.compile_steps: int = _SMALL_STEPS + len(source) + self._cost.folding_steps
        self._can_step = can_step_through(self.source)
        self._is_too_large = self._is_too_large_to_compile()
        if not self._is_too_large and not self._cost.backtracks and self._compiles_small():
            return
        self._is_too_large |= self._is_smaller_stepwise()
        if self._is_too_large and self._can_step:
            characters = [compiled(alone) for alone in self._stepwise.alone.values()]
            self._can_step = not any(each.why_too_slow for each in characters)
            self.compile_steps = _SMALL_STEPS + len(source) + sum(each.compile_steps for each in characters)
            return
        states = min(self._cost.states, _MOST_STATES)
        self.size_bytes += states * _BYTES_PER_STATE * (len(_BACKTRACKS) if self._cost.backtracks else 1)
        self.compile_steps += states
        if not self._is_too_large:
            self._validator(_BACKTRACKS[0])

    @property
    def why_too_slow(self) -> str | None:
        if self._can_step:
            return None
        if _IGNORES_SPACES.search(self.source):
            return "the flag `x` hides how slow this pattern may be; put it at the very start"
        if self._cost.folding_steps > limits.MATCH_STEPS:
            return "this pattern ignores letter case in too many wide ranges of characters"
        if self._cost.has_tangled_lookbehind:
            return "a lookbehind in this pattern holds a lookaround or a back reference, which is too slow to compile"
        if self._is_too_large:
            return "this pattern is too large with its counts spelled out; use `maxLength` in place of a large count"
        if self._steps_for(_ORDINARY_LENGTH, _BACKTRACKS[0]) > limits.MATCH_STEPS:
            return f"this pattern is too slow even for {_ORDINARY_LENGTH} characters; nest fewer counts and lookarounds"
        return None

    def match(self, text: str) -> bool | None:
        """None if it would take too long to tell."""
        return remembered((self, text), lambda: self._match(text))

    def fits(self, text: str) -> bool:
        return self.match(text) is True

    @lazy
    def _stepwise(self) -> Stepwise:
        return Stepwise(self.source, lambda alone, character: compiled(alone).match(character))

    def _match(self, text: str) -> bool | None:
        matched = self._match_at_once(text)
        if matched is None and self._can_step:
            # The library takes some pieces that make no sense alone, such as a class inside a class.
            with suppress(ValueError):
                return self._stepwise.match(text)
        return matched

    def _match_at_once(self, text: str) -> bool | None:
        for backtracks in () if self._is_too_large else _BACKTRACKS:
            steps = self._steps_for(len(text), backtracks)
            if steps > limits.MATCH_STEPS:
                break
            spend(int(steps))
            validator = self._validator(backtracks)
            if validator.is_valid(text):
                return True
            if not self._cost.backtracks:
                return False
            if not isinstance(next(validator.iter_errors(text)).kind, ValidationErrorKind.BacktrackLimitExceeded):
                return False
        return None

    def _is_too_large_to_compile(self) -> bool:
        cost = self._cost
        has_too_many_states = cost.backtracks and cost.states > _MOST_STATES
        return has_too_many_states or cost.has_tangled_lookbehind or cost.folding_steps > limits.MATCH_STEPS

    def _is_smaller_stepwise(self) -> bool:
        """As `\\p{L}{1,100}` is. A repeated group is left to the engine that never backtracks, where it can be."""
        cost = self._cost
        return self._can_step and cost.states > _MANY_STATES and (cost.backtracks or not cost.repeats_a_group)

    def _steps_for(self, length: int, backtracks: int) -> float:
        # Rounded up, by a quarter at most, so that few lengths have to be worked out.
        low_bits = max(length.bit_length() - 3, 3)
        rounded = ((length >> low_bits) + 1) << low_bits
        if (rounded, backtracks) not in self._steps:
            self._steps[rounded, backtracks] = _CALL_STEPS + self._cost.of_match(rounded, backtracks) / _UNITS_PER_STEP
        return self._steps[rounded, backtracks]

    def _compiles_small(self) -> bool:
        """The library needs next to nothing for some patterns with a large count, such as `^.{1,5000}$`."""
        expect(self.compile_steps)
        try:
            self._validators[_BACKTRACKS[0]] = self._compiled(RegexOptions(_SMALL_BYTES, _MATCH_CACHE_BYTES))
        except ValidationError:
            return False
        return True

    def _validator(self, backtracks: int) -> Validator:
        if backtracks not in self._validators:
            spend(self.compile_steps)
            linear = RegexOptions(dfa_size_limit=_MATCH_CACHE_BYTES)
            backtracking = FancyRegexOptions(backtrack_limit=backtracks, dfa_size_limit=_MATCH_CACHE_BYTES)
            self._validators[backtracks] = self._compiled(backtracking if self._cost.backtracks else linear)
        return self._validators[backtracks]

    def _compiled(self, options: RegexOptions | FancyRegexOptions) -> Validator:
        return jsonschema_rs.validator_for({"pattern": self.source}, pattern_options=options)


def _cached_size(pattern: Pattern) -> int:
    return min(pattern.size_bytes, limits.COMPILED_PATTERNS_BYTES)


@cached(LRUCache(limits.COMPILED_PATTERNS_BYTES, _cached_size), key=str, lock=threading.Lock())
def compiled(pattern: str) -> Pattern:
    return Pattern(pattern)


def matcher(pattern: str) -> Callable[[str], bool]:
    """Text that would take too long to match does not fit. Raises `ValueError` if the pattern is none."""
    return compiled(pattern).fits
