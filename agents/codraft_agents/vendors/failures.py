"""Whatever goes wrong at a model's API becomes fixed wording. The server's own words are matched, and go nowhere."""

import re
from http import HTTPStatus

from pydantic_ai import exceptions as errors
from pydantic_ai.messages import ModelResponse

from codraft_agents.vendors.catalogue import BEDROCK, COMPATIBLE, OLLAMA, Vendor
from codraft_agents.vendors.features import NAMES_STREAMING
from codraft_contracts.providers import OVERLOADED, DriverFailed

REFUSED = "The model's server refused the request, also in its plainest form."
BROKE_OFF = "The model's server reported an error in place of its answer."
CONNECTION_LOST = "The connection to the model's server broke before the answer was complete."
PROMPT_CUT = "Its server read only part of the request, so the answer was not used."
MORE_CONTEXT = "An operator can raise the model's context size."
MORE_OLLAMA_CONTEXT = "An operator can raise its context size. For Ollama, --models ollama:NAME asks for enough."

# pydantic-ai sorts most errors. These are the wordings that it leaves as a plain refusal.
FILTERED = re.compile(r"content_filter|content_policy|ResponsibleAIPolicy|invalid_prompt|flagged_input|content filter")
NO_CREDIT = re.compile(r"credit balance is too low|billing_error|insufficient_quota")
TOO_LARGE = re.compile(
    r"exceeds? the (available )?context|exceed_context_size|prompt is too long|context length of only"
)
STATUSES_FOR_NO_STREAMING = (
    HTTPStatus.METHOD_NOT_ALLOWED,
    HTTPStatus.NOT_ACCEPTABLE,
    HTTPStatus.UNSUPPORTED_MEDIA_TYPE,
    HTTPStatus.INTERNAL_SERVER_ERROR,
)


def complaint(error: Exception) -> str:
    """The server's own words. They are only for matching."""
    return str(getattr(error, "body", None) or error)


def is_refusal(error: Exception) -> bool:
    return isinstance(error, errors.ModelRequestRejectedError) or _status(error) == HTTPStatus.NOT_IMPLEMENTED


def may_be_about_a_feature(error: Exception) -> bool:
    """Whether a plainer request might be taken."""
    if isinstance(error, errors.ModelAuthenticationError | errors.ModelNotFoundError) or _lasting_failure(error):
        return False
    return is_refusal(error)


def may_be_about_streaming(error: Exception) -> bool:
    """A server that cannot stream does not always say so with a 400. Some just crash."""
    if isinstance(error, errors.ModelRateLimitError | errors.ModelConnectionError) or _lasting_failure(error):
        return False
    if not isinstance(error, errors.ModelAPIError):
        return False
    return _status(error) in STATUSES_FOR_NO_STREAMING or bool(NAMES_STREAMING.search(str(error.body)))


def failure_of_error(error: Exception, vendor: Vendor) -> DriverFailed:
    if failure := _lasting_failure(error):
        return failure
    status = _status(error)
    match error:
        case errors.ModelAuthenticationError():
            return DriverFailed("sign_in", sign_in(vendor))
        case errors.ModelRateLimitError():
            return DriverFailed("rate_limited")
        case errors.ModelNotFoundError():
            check = f"An operator can check {vendor.models_setting} and {vendor.address_setting}."
            return DriverFailed("exited", f"The server has no such model or address. {check}")
        case errors.ModelOverloadedError():
            return DriverFailed("exited", OVERLOADED)
        case errors.ModelRequestRejectedError():
            return DriverFailed("exited", REFUSED)
        case errors.ModelAPIError(in_stream=True):
            return DriverFailed("exited", BROKE_OFF)
        case errors.ModelAPIError() if status:
            return DriverFailed("exited", f"The model's server answered with status {status}.")
        case errors.ModelConnectionError(phase="read"):
            return DriverFailed("exited", CONNECTION_LOST)
        case errors.ModelConnectionError():
            return DriverFailed("exited", unreachable(vendor))
    hint = "It usually ends in /v1." if vendor is COMPATIBLE else ""
    check = f"An operator can check {vendor.address_setting}. {hint}"
    return DriverFailed("exited", f"The model's server did not answer as its API should. {check}")


def failure_of_answer(response: ModelResponse, vendor: Vendor) -> DriverFailed | None:
    match response.finish_reason:
        case "content_filter":
            return DriverFailed("filtered")
        case "length":
            advice = f"An operator can raise {vendor.max_tokens_setting}, or the model's context size."
            return DriverFailed("cut_off", advice)
        case "error":
            return DriverFailed("exited", BROKE_OFF)
    return None


def prompt_cut(vendor: Vendor) -> DriverFailed:
    return DriverFailed("too_large", f"{PROMPT_CUT} {MORE_CONTEXT if vendor is OLLAMA else MORE_OLLAMA_CONTEXT}")


def sign_in(vendor: Vendor) -> str:
    if vendor is BEDROCK:
        return "An operator can check the AWS credentials, and that they may use this model."
    return f"An operator can set a valid key in {' or '.join(vendor.key_settings)}."


def unreachable(vendor: Vendor) -> str:
    return f"The model's server cannot be reached. An operator can check the network and {vendor.address_setting}."


def _lasting_failure(error: Exception) -> DriverFailed | None:
    """One that the same messages would meet again, however they were sent."""
    words = complaint(error)
    if isinstance(error, errors.ModelQuotaExceededError) or NO_CREDIT.search(words):
        return DriverFailed("no_credit")
    if isinstance(error, errors.ContentFilterError) or FILTERED.search(words):
        return DriverFailed("filtered")
    is_too_large = isinstance(error, errors.ModelContextWindowExceededError) or TOO_LARGE.search(words)
    if is_too_large or _status(error) == HTTPStatus.REQUEST_ENTITY_TOO_LARGE:
        return DriverFailed("too_large")
    return None


def _status(error: Exception) -> int | None:
    return int(error.status_code) if isinstance(error, errors.ModelHTTPError) else None
