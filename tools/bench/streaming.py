"""In Chromium: from the moment that a model sends a chunk of its reply to the frame that shows it."""

import asyncio
import random
import time
from statistics import median

from playwright.async_api import expect

from bench.pages import FRAME_SECONDS, WATCH, chromium
from bench.rig import Figure, serving
from browser.dock import Dock
from providers.machine import picker
from support.streaming_model import CHAT, streaming_model

# Between two chunks, as from a model on a processor. A faster model's chunks are shown several at a time.
GAP_SECONDS = 0.15


async def chunk(rig):
    phases = random.Random(1)

    async def milliseconds(element, text, send):
        await element.page.bring_to_front()
        await element.evaluate(WATCH, text)
        await asyncio.sleep(GAP_SECONDS + phases.random() * FRAME_SECONDS)
        sent = await send()
        return await element.page.evaluate("window.painted") - sent * 1000

    async def from_the_model():
        sent = time.time()
        await answer.write(word)
        return sent

    async def from_a_socket():
        async with rig.http.post(f"{rig.bare_url}/push", data=text) as response:
            return await response.json()

    async with (
        streaming_model() as (options, answers),
        serving(rig.folder / "streaming", *options, providers=CHAT[0]) as server,
        chromium() as context,
    ):
        dock, bare = await _asked(server, await context.new_page()), await context.new_page()
        await bare.goto(f"{rig.bare_url}/text")
        await bare.wait_for_function("window.ready")
        answer, text, times = await answers.get(), "Words", []
        await answer.write(f'{{"set": [], "reply": "{text}')
        for number in range(rig.count(80)):
            text += (word := f" word{number}")
            ours = await milliseconds(dock.panel.locator("[data-partial]"), text, from_the_model)
            times.append((ours, await milliseconds(bare.locator("p"), text, from_a_socket)))
    return [Figure("from a chunk's arrival to its paint", *map(median, zip(*times, strict=True)), "ms", 2)]


async def _asked(server, page):
    """A dock that is launched to the chat driver, and has sent it a message."""
    await picker(server)
    await server.api().patch("/api/settings", {"chatExecutionDefault": {"provider": CHAT[0], "model": CHAT[1]}})
    dock = await Dock.open_page(server, page)
    await page.get_by_role("button", name="AI help", exact=True).click()
    await dock.button("Launch").click()
    await expect(dock.panel.get_by_role("log")).to_contain_text("Assistant:", timeout=60_000)
    await dock.message.fill("Please help.")
    await dock.button("Send").click()
    return dock
