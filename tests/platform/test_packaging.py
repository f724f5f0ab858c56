"""What a user installs runs by itself: in an empty environment, away from the checkout, with its pages."""

import asyncio
import json
import re
import subprocess
import sys
from pathlib import Path

import aiohttp
import pytest
from uv import find_uv_bin

CHECKOUT = Path(__file__).parents[2]
SERVE = ["serve", "--port", "0", "--mcp-port", "0", "--no-browser", "--providers", "offline", "--data", "data"]


def uv(*arguments, cwd):
    subprocess.run([find_uv_bin(), *arguments], cwd=cwd, check=True)


def wheel(folder):
    # uv builds the wheel from an unpacked sdist. That tests the sdist too, and leaves the checkout's pages alone.
    uv("build", "--python", sys.executable, "--out-dir", "dist", CHECKOUT, cwd=folder)
    return next(folder.glob("dist/*.whl"))


def last_commit(_folder):
    if not (CHECKOUT / ".git").exists():
        pytest.skip("needs a git checkout")
    commit = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=CHECKOUT, text=True).strip()
    return f"git+{CHECKOUT.as_uri()}@{commit}"


@pytest.fixture(params=[wheel, last_commit])
def installed(request, tmp_path, monkeypatch):
    monkeypatch.setenv("npm_config_prefer_offline", "true")  # The checkout's own set-up has filled npm's cache.
    uv("venv", "--no-project", "--python", sys.executable, "venv", cwd=tmp_path)
    pins = (CHECKOUT / "requirements.txt").as_uri()
    uv("pip", "install", "--python", "venv", "--constraint", pins, request.param(tmp_path), cwd=tmp_path)
    return tmp_path / "venv/bin/codraft"


# Without the extra `ocr`, and without the packages that only the tests have.
READ_FILES = """
import asyncio, io
from PIL import Image
from codraft_dashboard.files import reading, refusals

async def main():
    reader, picture = reading.FileReader(), io.BytesIO()
    Image.new("L", (99, 99)).save(picture, "PNG")
    assert (await reader.read("ann", "note", b"Please pay.", print)).text == "Please pay."
    assert await reader.read("ann", "photo", picture.getvalue(), print) == refusals.NO_OCR
    await reader.close()

asyncio.run(main())
"""


@pytest.mark.timeout(600)
async def test_an_installed_codraft_serves_its_pages_and_forms(installed, tmp_path):
    runtime_file = tmp_path / "data/runtime.json"
    process = await asyncio.create_subprocess_exec(installed, *SERVE, cwd=tmp_path)
    try:
        while not runtime_file.exists():
            assert process.returncode is None
            await asyncio.sleep(0.05)
        runtime = json.loads(runtime_file.read_text())
        cookies = aiohttp.CookieJar(unsafe=True)  # Otherwise it keeps none for an IP address.
        async with aiohttp.ClientSession(runtime["dashboard_url"], cookie_jar=cookies, raise_for_status=True) as http:

            async def get(url):
                async with http.get(url) as response:
                    return response.content_type, await response.text()

            _, page = await get(runtime["login_url"])
            assert await get("/forms/task-create") == ("text/html", page)
            types = {(await get(link))[0] for link in re.findall(r'(?:src|href)="(/[^"]+)"', page)}
            assert {kind.partition("/")[2] for kind in types} == {"javascript", "css", "svg+xml"}
            assert "task-create" in (await get("/api/forms"))[1]
    finally:
        if process.returncode is None:
            process.terminate()
        await process.wait()
    assert process.returncode == 0
    reading = await asyncio.create_subprocess_exec(installed.with_name("python"), "-c", READ_FILES, cwd=tmp_path)
    assert await reading.wait() == 0
