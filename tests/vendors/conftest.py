import asyncio
import os

import pytest

from codraft.nats_server import find_program
from codraft_agents.vendors.provider import load_model
from vendors.mock_vendor import MockVendor, Record

ACCOUNTS = ("AWS_", "AZURE_", "GOOGLE_", "GEMINI_", "OPENAI_", "ANTHROPIC_", "MISTRAL_", "OPENROUTER_", "OLLAMA_")


@pytest.fixture
async def vendor(monkeypatch, tmp_path):
    """The machine's own accounts are out of reach, and a request for any other host fails the test."""
    mock = await MockVendor().start()
    # With a new home, a server would otherwise download nats-server again.
    monkeypatch.setenv("CODRAFT_NATS_SERVER", str(find_program().path))
    for name in list(os.environ):
        if name.startswith(ACCOUNTS) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    proxies = {"HTTP_PROXY": mock.url, "HTTPS_PROXY": mock.url, "NO_PROXY": "127.0.0.1"}
    for name, value in {"HOME": str(tmp_path), "AWS_EC2_METADATA_DISABLED": "true", **proxies}.items():
        monkeypatch.setenv(name, value)
    yield mock
    await mock.close()
    assert mock.strays == []


@pytest.fixture
def record():
    return Record()


@pytest.fixture
async def load(vendor, record):
    models = []

    async def load(target):
        models.append(await asyncio.to_thread(load_model, target, record.request, record.usage))
        return models[-1]

    yield load
    for model in models:
        await model.close()
