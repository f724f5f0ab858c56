"""A hosted agent that is a real child process: it answers the broker as Claude Code does, and uses no model.

It is as hard to be rid of as a program can be. It has a child, both ignore SIGTERM, and it outlives its input.
Only the standard library is used, so that it starts quickly.
"""

import json
import os
import re
import signal
import subprocess
import sys
import time
import urllib.request
from contextlib import suppress
from http.client import HTTPException
from pathlib import Path

MODEL = "stand-in"
LINGER_SECONDS = 900
ATTEMPTS = 40

direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class RefusedError(Exception):
    pass


def post(url, body, **headers):
    headers |= {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
    with direct.open(urllib.request.Request(url, json.dumps(body).encode(), headers), timeout=4) as response:
        return json.load(response)


def option(name):
    return sys.argv[sys.argv.index(name) + 1]


class Agent:
    def __init__(self):
        self.url = json.loads(option("--mcp-config"))["mcpServers"]["codraft"]["url"]
        self.binding = re.search(r'binding "([^"]+)', Path(option("--system-prompt-file")).read_text("utf-8"))[1]

    def call(self, tool, **arguments):
        params = {"name": tool, "arguments": {"binding": self.binding, **arguments}}
        request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
        for _ in range(ATTEMPTS):
            with suppress(OSError, HTTPException):
                result = post(self.url, request, Authorization=f"Bearer {os.environ['CODRAFT_KEY']}")["result"]
                answer = json.loads(result["content"][0]["text"])
                if not result.get("isError"):
                    return answer
                if answer["code"] != "unavailable":
                    raise RefusedError
            time.sleep(0.25)
        raise RefusedError

    def wake(self):
        self.call("assisted_draft_context_get")
        self.call("conversation_send", reply_id="greeting", text="Hello.")
        if (message := self.call("conversation_receive", timeout_seconds=0))["status"] == "message":
            turn = message["message_id"]
            receipt = self.call("assisted_draft_context_get", message_id=turn)["consumption_receipt_id"]
            patch = {"patch_id": f"patch-{turn}", "operations": [{"op": "set", "path": ["title"], "value": turn}]}
            self.call("assisted_draft_propose_patch", consumption_receipt_id=receipt, **patch)
            self.call("conversation_send", reply_id=f"reply-{turn}", text="Done.")
            self.call("conversation_ack", message_id=turn)


def converse(wake):
    known = {"models": [{"resolvedModel": MODEL}], "mcpServers": [{"status": "connected"}]}
    for message in map(json.loads, sys.stdin):
        if message["type"] == "user":
            with suppress(RefusedError, OSError):
                wake()
            answer = {"type": "result"}
        else:
            answer = {"type": "control_response", "response": {"request_id": message["request_id"], "response": known}}
        print(json.dumps(answer), flush=True)


def main():
    if "--mcp-config" in sys.argv:
        agent = Agent()
        with Path(sys.argv[1]).open("a") as launches:
            launches.write(f"{agent.binding}\n")
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        child = subprocess.Popen(["sleep", str(LINGER_SECONDS)], stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
        with suppress(OSError):
            converse(agent.wake)
        child.wait()
    elif "--print" in sys.argv:
        # The broker's rehearsal, against its own stand-in for the vendor.
        converse(lambda: post(os.environ["ANTHROPIC_BASE_URL"], {"model": MODEL}))


if __name__ == "__main__":
    main()
