"""A pattern is matched by the validator's own engines, because Python's regular expressions are not JSON Schema's.

No match starts that could take more than `MATCH_STEPS`. A pattern with a lookaround or a back reference is tried with
few backtracks first and then with more, so that the usual match is counted as cheap.
"""

import re
import threading
from collections.abc import Callable

import jsonschema_rs
from cachetools import LRUCache, cached
from jsonschema_rs import FancyRegexOptions, RegexOptions, ValidationError, ValidationErrorKind, Validator

from codraft_contracts import limits
from codraft_contracts.forms.patterns.cost import Cost
from codraft_contracts.forms.patterns.syntax import strict
from codraft_contracts.work import expect, spend

_BACKTRACKS = (16, 128, 1_024, 8_192, 65_536, 524_288)
# Of the units of `Cost`.
_UNITS_PER_STEP = 200
_CALL_STEPS = 2
_SMALL_BYTES = 32 * limits.KIB
_SMALL_STEPS = 300
_BYTES_PER_STATE = 200
# The library refuses a larger pattern by itself, but not one that has lookarounds.
_MOST_STATES = 100_000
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
        self.size_bytes = _SMALL_BYTES // 2 + len(source)
        self.compile_steps = _SMALL_STEPS + len(source) + self._cost.folding_steps
        if self._is_too_large or self._cost.backtracks or not self._compiles_small():
            states = min(self._cost.states, _MOST_STATES)
            self.size_bytes += states * _BYTES_PER_STATE * (len(_BACKTRACKS) if self._cost.backtracks else 1)
            self.compile_steps += states
            if not self._is_too_large:
                self._validator(_BACKTRACKS[0])

    @property
    def why_too_slow(self) -> str | None:
        if _IGNORES_SPACES.search(self.source):
            return "the flag `x` is not ECMAScript, and hides how slow the pattern may be"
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

    def fits(self, text: str) -> bool:
        return self.match(text) is True

    @property
    def _is_too_large(self) -> bool:
        cost = self._cost
        has_too_many_states = cost.backtracks and cost.states > _MOST_STATES
        return has_too_many_states or cost.has_tangled_lookbehind or cost.folding_steps > limits.MATCH_STEPS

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
