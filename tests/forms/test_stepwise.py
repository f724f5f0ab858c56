"""A pattern whose worst case is too slow for the library still judges ordinary texts as the library would."""

from random import Random

import jsonschema_rs
import pytest

from codraft_contracts.forms.form import compile_form
from codraft_contracts.forms.patterns.matching import compiled
from codraft_contracts.forms.patterns.stepwise import Stepwise, can_step_through
from codraft_contracts.forms.submit import check_submission

PROSE = "The quick brown fox jumps over the lazy dog. " * 88 + "End"
NAME = "José María O'Neil"


def generated_pattern(random, depth):
    written = ""
    for _ in range(random.randint(1, 3)):
        kind = random.random()
        if kind < 0.15:
            written += random.choice(["^", "$", r"\b", r"\B"])
        elif kind < 0.27 and depth:
            written += random.choice(["(?=", "(?!", "(?<=", "(?<!"]) + generated_pattern(random, depth - 1) + ")"
        else:
            if kind < 0.5 and depth:
                written += random.choice(["(", "(?:"]) + generated_pattern(random, depth - 1) + ")"
            else:
                written += random.choice(["a", "b", "A", ".", r"\w", r"\s", "[^a]"])
            written += random.choice(["", "", "", "*", "+", "?", "{2}", "{1,2}", "*?", "+?"])
    return f"{written}|{generated_pattern(random, depth - 1)}" if depth and random.random() < 0.2 else written


def test_generated_patterns_get_the_verdict_of_the_library():
    random, verdicts = Random(1), []
    for _ in range(300):
        pattern = random.choice(["{}", "(?i){}", "(?s){}", r"(.+?){}\1"]).format(generated_pattern(random, 2))
        try:
            library = jsonschema_rs.validator_for({"pattern": pattern})
        except ValueError:
            continue
        stepwise = Stepwise(pattern, lambda alone, character: compiled(alone).match(character))
        for _ in range(10):
            text = "".join(random.choices("aab A\né", k=random.randint(0, 5)))
            verdicts.append(stepwise.match(text))
            assert verdicts[-1] == library.is_valid(text), (pattern, text)
    assert 0.2 < sum(verdicts) / len(verdicts) < 0.8
    assert len(verdicts) > 2_000


@pytest.mark.parametrize("pattern", ["(?m)^a$", "a(?i)b", "a*+b", "(?>a)b", "(?i:a)b", "(?P<n>a)b", r"(a)\10", "(ab"])
def test_syntax_that_is_not_ecmascript_is_left_to_the_library(pattern):
    assert not can_step_through(pattern)


@pytest.mark.parametrize(
    ("pattern", "right", "wrong"),
    [
        (r"^(?!\s)[\p{L}\p{M}' .-]{1,100}(?<!\s)$", NAME, "R2D2"),
        (r"^(?!\s*$)[\p{L}\p{M}\p{N}\p{P}\p{Zs}]{1,100}$", NAME, "a" * 101),
        (r"(?i)^\p{L}[\p{L}\p{M}]*(?:[ '-]\p{L}[\p{L}\p{M}]*)*(?:, \p{L}+)?$", NAME, "R2D2"),
        (r"^[\pL\pN]+$", "Zoë2", "!"),
        (r"^\x{41}+$", "AA", "B"),
        ("(?x) ^ \\d{3} [ ] \\d{4} $  # as in [555 0134", "555 0134", "555 013"),
        (r"^(?!.*(.)\1{2})(?=.*[A-Z]).{8,}$", "aB3$" * 32, "aB3$" * 32 + "!!!"),
        (r"^(?!.*(.)\1{9}).*$", PROSE[:1_000] + "x", "N" + "o" * 10),
        (r"^(?!\s*$).{1,20000}$", PROSE, "Two\nlines"),
        (r"(?!^\s+$)^.*$", PROSE, "Two\nlines"),
        (r"^\W*(?:\w+\b\W*){10,1000}$", PROSE, "Too short."),
        (
            r"^https?://(?:\S+(?::\S*)?@)?(?!127\.)(?:(?:[a-z0-9][a-z0-9-]{0,62})?[a-z0-9]\.)+[a-z]{2,}(?:/\S*)?$",
            "https://docs.example.com/a?" + "utm_source=abc&" * 130,
            "https://example",
        ),
    ],
    ids=lambda each: ascii(each[:20]),
)
def test_an_everyday_pattern_loads_and_tells_right_from_wrong(pattern, right, wrong):
    form = compile_form({"properties": {"x": {"type": "string", "pattern": pattern}}}, "f")
    assert check_submission(form, {"x": right}, {}) == {"x": right}
    assert "too long to check" not in check_submission(form, {"x": wrong}, {}).errors_by_field["x"]


def test_a_form_may_have_many_names_of_different_lengths():
    names = {f"n{most}": {"pattern": rf"^\p{{L}}[\p{{L}}\p{{M}}' .-]{{1,{most}}}$"} for most in range(30, 130, 10)}
    values = dict.fromkeys(names, NAME)
    assert check_submission(compile_form({"properties": names}, "f"), values, {}) == values
