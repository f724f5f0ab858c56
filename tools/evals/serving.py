"""A real `codraft serve` with one provider, and a script's conversation with it."""

import json
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from secrets import token_hex
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any

import httpx2

from codraft_contracts.canonical import canonical, sha256
from codraft_contracts.providers import CHECKING
from codraft_contracts.values import Identity

Json = dict[str, Any]

CODRAFT = (sys.executable, "-m", "codraft")
POLL_SECONDS = 0.05
IDENTITY = dict.fromkeys(Identity.__struct_encode_fields__, "eval")
LOCALE = "en-US"


class FileRefusedError(Exception):
    """Codraft did not read a file. The message is its own."""


@dataclass(frozen=True)
class Subject:
    """The provider and model that is being scored."""

    http: httpx2.Client
    execution: Json

    def send(self, form: str, draft: Json, text: str, file: tuple[str, bytes] | None = None) -> Json:
        """One message in a session of its own, perhaps with a file's name and bytes.

        It gives the session as it is once the agent has answered.
        """
        prepare = {"requestId": token_hex(8), "formId": form, "identity": IDENTITY}
        session_id = _call(self.http, "POST", "/api/assistance/sessions", prepare)["sessionId"]
        session = f"/api/assistance/sessions/{session_id}"
        snapshot = {"draftRevision": 0, "fields": draft, "hash": sha256(canonical(draft))}
        start = {"requestId": "start", "expectedControlRevision": 0, "initialSnapshot": snapshot}
        _call(self.http, "POST", f"{session}/start", start | {"timeZone": "UTC", "locale": LOCALE} | self.execution)
        view = self._answered(session)
        if view["phase"] == "active":
            _call(self.http, "POST", f"{session}/snapshots", {"messageId": "request", **snapshot})
            message: Json = {"messageId": "request", "text": text}
            if file:
                uploaded = self.http.post(f"{session}/files", params={"name": file[0]}, content=file[1])
                if not uploaded.is_success:
                    _call(self.http, "POST", f"{session}/end", {"requestId": "end"})
                    raise FileRefusedError(uploaded.json()["error"])
                message["files"] = [uploaded.json()["fileId"]]
            _call(self.http, "POST", f"{session}/messages", message)
            view = self._answered(session)
        _call(self.http, "POST", f"{session}/end", {"requestId": "end"})
        return view

    def _answered(self, session: str) -> Json:
        while (view := _call(self.http, "GET", session))["awaitingAgent"]:
            time.sleep(POLL_SECONDS)
        return view


@contextmanager
def serving(provider: str, model: str | None, options: list[str]) -> Iterator[Subject]:
    with TemporaryDirectory() as data, TemporaryFile("w+") as log:
        fixed = ["--data", data, "--port", "0", "--mcp-port", "0", "--no-browser", "--providers", provider]
        fixed += ["--launches-per-user", "0"]
        with subprocess.Popen([*CODRAFT, "serve", *fixed, *options], stdout=subprocess.PIPE, stderr=log) as server:
            try:
                if not (server.stdout and server.stdout.readline()):
                    log.seek(0)
                    sys.exit(log.read())
                url = json.loads(Path(data, "runtime.json").read_bytes())["dashboard_url"]
                token = subprocess.check_output([*CODRAFT, "token", "--data", data], text=True).strip()
                headers = {"Authorization": f"Bearer {token}"}
                with httpx2.Client(base_url=url, headers=headers, timeout=120, trust_env=False) as http:
                    yield Subject(http, _choose(http, model))
            finally:
                server.terminate()


def _choose(http: httpx2.Client, model: str | None) -> Json:
    """A provider that fetches its model does so once AI help is on, and is waited for."""
    _call(http, "PATCH", "/api/settings", {"assistance": True})
    while True:
        options = _call(http, "GET", "/api/providers")["options"]
        if any(each["unavailable"] == CHECKING for each in options):
            continue
        if (option := next((each for each in options if model in (None, each["model"])), None)) is None:
            sys.exit(f"There is no such model. Choose from: {', '.join(each['model'] for each in options)}.")
        if option["progress"] is None:
            break
        time.sleep(1)
    if option["unavailable"]:
        sys.exit(option["unavailable"])
    execution = {"provider": option["provider"], "model": option["model"]}
    _call(http, "PATCH", "/api/settings", {"chatExecutionDefault": execution})
    return execution


def _call(http: httpx2.Client, method: str, path: str, body: Json | None = None) -> Json:
    response = http.request(method, path, json=body)
    answer: Json = response.json()
    return answer if response.is_success else sys.exit(f"Codraft refused: {answer['error']}")
