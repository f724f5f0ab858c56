"""What a request asks for beyond the messages, and what to give up when a server refuses it. The cap always stays."""

import re
from dataclasses import dataclass, replace

# Their makers warn that these repeat themselves at temperature 0.
REPEATS_AT_ZERO = re.compile(r"qwen-?3|qwq|deepseek.r1|magistral", re.IGNORECASE)
KEEPS_ITS_OWN_TEMPERATURE = re.compile(r"gemini-(?![12]\b)|gpt-oss", re.IGNORECASE)
WARM = 0.6


@dataclass(frozen=True)
class Features:
    """`cap` is the name of the limit on an answer's tokens. It is none where the API is not OpenAI-style, and there
    `stream` and `stream_options` do not apply either."""

    temperature: float | None
    schema: bool
    cap: str | None
    stream: bool = True
    stream_options: bool = True
    has_renamed_cap: bool = False

    def after_refusal(self, complaint: str) -> "Features | None":
        """Without what the server's complaint names. If it names nothing, the likeliest goes first."""
        no_schema, no_temperature = replace(self, schema=False), replace(self, temperature=None)
        whole, no_stream_options, other_cap = self, self, self
        if self.cap:
            whole = replace(self, stream=False, stream_options=False)
            no_stream_options = replace(self, stream_options=False)
        if self.cap and not self.has_renamed_cap:
            other_name = "max_completion_tokens" if self.cap == "max_tokens" else "max_tokens"
            other_cap = replace(self, cap=other_name, has_renamed_cap=True)
        named = {
            r"stream_options|include_usage": no_stream_options,
            r"max_(completion_)?tokens": other_cap,
            r"temperature": no_temperature,
            r"\bstream(ing)?\b": whole,
            r"schema|response_format|output_?config|grammar": no_schema,
        }
        candidates = [features for words, features in named.items() if re.search(words, complaint, re.IGNORECASE)]
        candidates += [replace(whole, temperature=None), no_schema, other_cap]
        return next((features for features in candidates if features != self), None)


def temperature_for(model_name: str) -> float | None:
    if KEEPS_ITS_OWN_TEMPERATURE.search(model_name):
        return None
    return WARM if REPEATS_AT_ZERO.search(model_name) else 0
