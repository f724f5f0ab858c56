"""Sends each request through a real `codraft serve`, in a session of its own, and prints field accuracy.

The requests are grouped by form, so that a local server can reuse its work on the start of the prompt.

Usage: run.py [--model MODEL] PROVIDER [options of `codraft serve`]
"""

import argparse
import json
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from secrets import token_hex
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any

import httpx2
import msgspec
from scoring import Request, Score, score

from codraft_contracts.canonical import canonical, sha256
from codraft_contracts.forms.catalog import load_forms
from codraft_contracts.values import Identity

Json = dict[str, Any]

CODRAFT = (sys.executable, "-m", "codraft")
POLL_SECONDS = 0.5
IDENTITY = dict.fromkeys(Identity.__struct_encode_fields__, "eval")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--model", help="the provider's first, unless named")
    parser.add_argument("provider")
    parser.add_argument("options", nargs=argparse.REMAINDER)
    given = parser.parse_args()
    requests = msgspec.json.Decoder(Request).decode_lines(Path(__file__).with_name("requests.jsonl").read_bytes())
    with _serving(given.provider, given.options) as http:
        execution = _choose(http, given.model)
        scores = [_try(http, execution, number, request) for number, request in enumerate(requests, 1)]
    print(f"\n{execution['provider']}, {execution['model']}")
    for form in dict.fromkeys(request.form for request in requests):
        print(_summary(form, [each for each, request in zip(scores, requests, strict=True) if request.form == form]))
    print(_summary("all", scores))


@contextmanager
def _serving(provider: str, options: list[str]) -> Iterator[httpx2.Client]:
    with TemporaryDirectory() as data, TemporaryFile("w+") as log:
        fixed = ["--data", data, "--port", "0", "--mcp-port", "0", "--no-browser", "--providers", provider]
        with subprocess.Popen([*CODRAFT, "serve", *fixed, *options], stdout=subprocess.PIPE, stderr=log) as server:
            try:
                if not (server.stdout and server.stdout.readline()):
                    log.seek(0)
                    sys.exit(log.read())
                url = json.loads(Path(data, "runtime.json").read_bytes())["dashboard_url"]
                token = subprocess.check_output([*CODRAFT, "token", "--data", data], text=True).strip()
                headers = {"Authorization": f"Bearer {token}"}
                with httpx2.Client(base_url=url, headers=headers, timeout=60, trust_env=False) as http:
                    yield http
            finally:
                server.terminate()


def _call(http: httpx2.Client, method: str, path: str, body: Json | None = None) -> Json:
    response = http.request(method, path, json=body)
    answer: Json = response.json()
    return answer if response.is_success else sys.exit(f"Codraft refused: {answer['error']}")


def _choose(http: httpx2.Client, model: str | None) -> Json:
    options = _call(http, "GET", "/api/providers")["options"]
    if (option := next((each for each in options if model in (None, each["model"])), None)) is None:
        sys.exit(f"There is no such model. Choose from: {', '.join(each['model'] for each in options)}.")
    if option["unavailable"]:
        sys.exit(option["unavailable"])
    execution = {"provider": option["provider"], "model": option["model"]}
    _call(http, "PATCH", "/api/settings", {"assistance": True, "chatExecutionDefault": execution})
    return execution


def _try(http: httpx2.Client, execution: Json, number: int, request: Request) -> Score:
    today, view = datetime.now(UTC).date(), _converse(http, execution, request)
    draft = dict(request.draft)
    for operation in (operation for patch in view["patches"] for operation in patch["operations"]):
        name, *inside = operation["path"]
        if inside:
            # Both forms are flat, so this is a position in a list.
            items = draft.get(name) or []
            draft[name] = [*items[: inside[0]], operation.get("value"), *items[inside[0] + 1 :]]
        else:
            draft[name] = operation.get("value")
    fields = load_forms(None)[request.form].manifest.fields
    result = score(request, draft, {field.name: field.empty for field in fields if field.empty}, today)
    notes = [f"{name}={json.dumps(draft.get(name))[:60]}" for name in result.wrong]
    notes += [f"unasked {name}" for name in result.unasked]
    notes += [f"stopped: {view['failure']['code']}"] if view["failure"] else []
    print(f"{number:2} {request.form:12} {len(result.right)}/{len(request.expected)}  {'; '.join(notes)}", flush=True)
    return result


def _converse(http: httpx2.Client, execution: Json, request: Request) -> Json:
    prepare = {"requestId": token_hex(8), "formId": request.form, "identity": IDENTITY}
    session = f"/api/assistance/sessions/{_call(http, 'POST', '/api/assistance/sessions', prepare)['sessionId']}"
    snapshot = {"draftRevision": 0, "fields": request.draft, "hash": sha256(canonical(request.draft))}
    start = {"requestId": "start", "expectedControlRevision": 0, "initialSnapshot": snapshot, "timeZone": "UTC"}
    _call(http, "POST", f"{session}/start", start | execution)
    if (view := _answered(http, session))["phase"] == "active":
        _call(http, "POST", f"{session}/snapshots", {"messageId": "request", **snapshot})
        _call(http, "POST", f"{session}/messages", {"messageId": "request", "text": request.message})
        view = _answered(http, session)
    _call(http, "POST", f"{session}/end", {"requestId": "end"})
    return view


def _answered(http: httpx2.Client, session: str) -> Json:
    while (view := _call(http, "GET", session))["awaitingAgent"]:
        time.sleep(POLL_SECONDS)
    return view


def _summary(name: str, scores: list[Score]) -> str:
    right, wrong = sum(len(each.right) for each in scores), sum(len(each.wrong) for each in scores)
    unasked, whole = sum(len(each.unasked) for each in scores), sum(not (s.wrong or s.unasked) for s in scores)
    accuracy = f"{right}/{right + wrong} fields right ({right / (right + wrong):.0%})"
    return f"{name:12} {accuracy}, {unasked} changed unasked, {whole}/{len(scores)} requests wholly right"


if __name__ == "__main__":
    main()
