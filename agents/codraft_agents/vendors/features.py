"""What a request asks for beyond the messages, and what to give up when a server refuses it."""

import re
from dataclasses import dataclass, replace

# Their makers warn that these repeat themselves at temperature 0.
REPEATS_AT_ZERO = re.compile(r"qwen-?3|qwq|deepseek.r1|magistral", re.IGNORECASE)
KEEPS_ITS_OWN_TEMPERATURE = re.compile(r"gemini-(?![12]\b)|gpt-oss", re.IGNORECASE)
WARM = 0.6

LOWEST_CAP_TOKENS = 512
NAMES_THE_CAP = re.compile(
    r"max(imum)?[_ ]?(completion|output|new)?[_ ]?tokens|(in|for) the (completion|output)", re.IGNORECASE
)
NAMES_A_LIMIT = re.compile(
    r"too (large|high)|exceed|at most|less than|<=| > |\brange\b|maximum context length", re.IGNORECASE
)
NAMES_STREAMING = re.compile(r"\bstream(ing)?\b", re.IGNORECASE)


@dataclass(frozen=True)
class Features:
    """The cap is the limit on an answer's tokens, and `max_tokens` is its size.

    Only chat completions have the rest. `cap_names` are the cap's names that are left to try, the first being in use.
    An empty name is no cap.
    """

    temperature: float | None
    schema: bool
    max_tokens: int
    cap_names: tuple[str, ...] = ()
    json_mode: bool = False
    stream: bool = False
    stream_options: bool = False

    def after_refusal(self, complaint: str) -> "Features | None":
        """Without what the server's complaint names. If it names nothing, the likeliest goes first."""
        no_schema, no_temperature = replace(self, schema=False), replace(self, temperature=None)
        no_format = replace(no_schema, json_mode=False)
        later_names = self.cap_names[1:]
        no_cap = replace(self, cap_names=later_names) if later_names else self
        other_cap = no_cap if any(later_names) else self
        named = {
            r"stream_options|include_usage": [replace(self, stream_options=False)],
            r"max_(completion_)?tokens": [other_cap, no_cap],
            r"temperature": [no_temperature],
            NAMES_STREAMING.pattern: [self.without_streaming()],
            r"schema|response_format|json_object|output_?config|grammar": [no_schema, no_format],
        }
        candidates = [
            each for words, some in named.items() if re.search(words, complaint, re.IGNORECASE) for each in some
        ]
        candidates += [no_temperature.without_streaming(), no_schema, other_cap, no_format, no_cap]
        return next((features for features in candidates if features != self), None)

    def with_lower_cap(self, complaint: str) -> "Features | None":
        """If the complaint is that the cap is more than the model writes, or than its context has room for."""
        is_too_high = NAMES_THE_CAP.search(complaint) and NAMES_A_LIMIT.search(complaint)
        if not is_too_high or self.max_tokens <= LOWEST_CAP_TOKENS:
            return None
        return replace(self, max_tokens=max(self.max_tokens // 2, LOWEST_CAP_TOKENS))

    def without_streaming(self) -> "Features":
        return replace(self, stream=False, stream_options=False)


def temperature_for(model_name: str) -> float | None:
    if KEEPS_ITS_OWN_TEMPERATURE.search(model_name):
        return None
    return WARM if REPEATS_AT_ZERO.search(model_name) else 0
