"""In Chromium: from a patch's acceptance to its paint, and the cost of a keystroke in a large form."""

import asyncio
import json
import random
import re
from contextlib import asynccontextmanager
from datetime import datetime
from pathlib import Path
from statistics import median

from playwright.async_api import async_playwright, expect

from bench.rig import Figure, serving
from browser.chromium import launch
from browser.dock import Dock
from browser.embedded import Embedded
from codraft_contracts import limits
from embedding.host import running_host

FIELDS = 300
FRAME_SECONDS = 1 / 60
# The time just after the first frame that shows the text. A message posted in a frame is read once it is painted.
WATCH = """(element, text) => {
  window.painted = new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => resolve(Date.now() + 0.5);
    const shown = () => element.value ?? element.textContent;
    const look = () => (shown() === text ? port2.postMessage(0) : requestAnimationFrame(look));
    requestAnimationFrame(look);
  });
}"""


@asynccontextmanager
async def chromium():
    async with async_playwright() as playwright, await launch(playwright) as browser:
        yield await browser.new_context(viewport={"width": 1280, "height": 900})


async def paint(rig):
    phases = random.Random(1)

    async def time_of(control, text, cause):
        await control.page.bring_to_front()
        await control.evaluate(WATCH, text)
        # Otherwise the browser's last answer would put every message at the same point in a frame.
        await asyncio.sleep(0.05 + phases.random() * FRAME_SECONDS)
        await cause(text)
        return await control.page.evaluate("window.painted")

    async def push(text):
        async with rig.http.post(f"{rig.bare_url}/push", data=text) as response:
            sent.append(await response.json())

    async with chromium() as context:
        dock, bare = await Dock.launched(rig.server, await context.new_page()), await context.new_page()
        await bare.goto(rig.bare_url)
        await bare.wait_for_function("window.ready")
        sent, painted = [], []
        for number in range(rig.count(80)):
            if number % limits.PATCHES_PER_TURN == 0:
                await dock.send()
                await dock.agent.ack()
            ours = await time_of(
                dock.field("Title"), f"Title {number}", lambda text: dock.agent.propose({"title": text})
            )
            painted.append((ours, await time_of(bare.locator("input"), f"Title {number}", push)))
        # A patch's time is when it was decided, so its append and sync count against it.
        accepted = [datetime.fromisoformat(patch["at"]).timestamp() for patch in (await dock.session())["patches"]]
    times = [(o - a * 1000, b - s * 1000) for (o, b), a, s in zip(painted, accepted, sent, strict=True)]
    return [Figure("from a patch's acceptance to its paint", *map(median, zip(*times, strict=True)), "ms", 2)]


async def keystroke(rig):
    """The page's main thread: script, style, layout and paint. Time to the next frame would hide any difference."""
    (forms := rig.folder / "forms").mkdir()
    properties = {f"field_{n}": {"type": "string", "title": f"Field {n}"} for n in range(FIELDS)}
    (forms / "large.json").write_text(json.dumps({"title": "Large", "properties": properties}))
    build = ["npx", "vite", "build", "bench", "--logLevel", "error", "--outDir", rig.folder / "pages"]
    assert await (await asyncio.create_subprocess_exec(*build, cwd=Path(__file__).parents[2] / "frontend")).wait() == 0

    async with (
        serving(rig.folder / "typing", "--forms", forms, "--pages", rig.folder / "pages") as server,
        chromium() as context,
    ):
        dock, bare = await Dock.launched(server, await context.new_page(), "large"), await context.new_page()
        await bare.goto(f"{server.dashboard_url}/bare")
        rounds = [[await _typing(page, n, rig.count(40)) for page in (dock.page, bare)] for n in range(rig.count(11))]
    return [Figure("a keystroke in a 300-field form", *map(median, zip(*rounds[1:], strict=True)), "ms", 1.2)]


async def derived_keystroke(rig):
    """As `keystroke`, on a site's plain HTML, where the page itself does almost nothing for a key."""
    (folder := rig.folder / "site").mkdir()
    boxes = "".join(f'<p><label>Field {n} <input id="field_{n}" name="field_{n}"></label>' for n in range(FIELDS))
    async with running_host(folder) as host, chromium() as context:
        url = host.real_page(f"<form data-codraft>{boxes}</form>")
        host.pages["/bare"] = re.sub("<script.*?</script>", "", host.pages["/"])
        dock, bare = await Embedded.launched(host, await context.new_page(), url), await context.new_page()
        await bare.goto(f"{host.url}/bare")
        rounds = [[await _typing(page, n, rig.count(40)) for page in (dock.page, bare)] for n in range(rig.count(11))]
    times = map(median, zip(*rounds[1:], strict=True))
    return [Figure("a keystroke in a site's derived form of 300 fields", *times, "ms", 1.2)]


async def _typing(page, number, keys):
    await page.bring_to_front()
    await (control := page.locator(f"#field_{number}")).focus()
    devtools = await page.context.new_cdp_session(page)
    await devtools.send("Performance.enable", {"timeDomain": "threadTicks"})

    async def busy_seconds():
        metrics = (await devtools.send("Performance.getMetrics"))["metrics"]
        return next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration")

    before = await busy_seconds()
    await page.keyboard.type("x" * keys, delay=60)
    spent = await busy_seconds() - before
    await expect(control).to_have_value("x" * keys)
    await devtools.detach()
    return spent * 1000 / keys
