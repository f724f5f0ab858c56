"""What `/metrics` shows. Every label comes from a fixed list in the code, so no caller can add a series or content."""

from functools import cache

from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, Counter, Gauge, Histogram, generate_latest

from codraft_contracts.refusals import Refusal

CONTENT_TYPE = CONTENT_TYPE_PLAIN_0_0_4
BUCKETS_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.5, 2.5, 10, 60)

STORE_BYTES = Gauge("codraft_store_bytes", "The size of the log and the records.")
STORE_FULL = Gauge("codraft_store_full", "1 while new work is refused for want of room.")
RELOAD_FAULTS = Gauge("codraft_reload_faults", "Files of forms or sites whose last edit could not be loaded.")
MODEL_REQUESTS = Counter("codraft_model_requests", "Requests that hosted drivers made of models.", ["provider"])
MODEL_TOKENS = Counter("codraft_model_tokens", "Tokens, as the providers reported them.", ["provider", "direction"])
VALUES = Counter("codraft_values", "Agents' values, by what the pages reported of them.", ["outcome"])


class Meter:
    """Counts and times one kind of work."""

    def __init__(self, name: str, label: str, what: str) -> None:
        # Finding a label's series takes a lock and costs more than the counting, so each is found once.
        self._count = cache(Counter(f"codraft_{name}", f"{what}, by outcome.", [label, "outcome"]).labels)
        seconds = Histogram(f"codraft_{name}_seconds", f"{what}: time taken.", [label], buckets=BUCKETS_SECONDS)
        self._time = cache(seconds.labels)

    def record(self, label: str, outcome: object, seconds: float) -> None:
        self._count(label, code_of(outcome)).inc()
        self._time(label).observe(seconds)


COMMANDS = Meter("commands", "command", "Commands that a broker answered")
REQUESTS = Meter("requests", "route", "API requests that a dashboard answered")
TOOL_CALLS = Meter("tool_calls", "tool", "Tool calls that a gateway answered")


def code_of(outcome: object) -> str:
    return outcome.code if isinstance(outcome, Refusal) else "ok"


def exposition() -> bytes:
    """The whole process's: under `codraft serve`, every role's."""
    return generate_latest()
