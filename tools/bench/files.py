"""Files: what reading a PDF adds to PDFium's own work, how it grows, and what it takes from the rest of the server."""

import asyncio
import os
from contextlib import closing, suppress
from functools import partial
from statistics import median

import pypdfium2

from bench import usage
from bench.pages import chromium
from bench.rig import Figure, alternate, seconds
from codraft_contracts import limits
from codraft_dashboard.files.reading import FileReader
from support.api import new_id

ROWS_ON_A_PAGE = 32


async def files(rig):
    most = rig.count(limits.FILE_PAGES)
    long, short = await _statements(most, max(1, most // 10))
    before = set(usage.family(os.getpid()))
    reader = FileReader()

    async def read(data, report=lambda _: None):
        assert "Consulting" in (await reader.read("bench", "statement.pdf", data, report)).text

    async def pairs(ours, baseline):
        for _ in range(rig.count(30)):
            yield ours, baseline

    async def peak_megabytes(data):
        """Of the process that has the file, which ends with it, and so is looked at as each page is reported."""
        peaks = []

        def look(_progress):
            with suppress(OSError):
                peaks.append(usage.megabytes(*usage.family(worker)[1:], measure="VmHWM"))

        for _ in range(rig.count(5)):
            await read(data, look)
        return max(peaks)

    try:
        await read(short)
        worker = next(pid for pid in usage.family(os.getpid()) if pid not in before)
        alone = await alternate(pairs(partial(read, long), partial(_pdfium_alone, long)))
        growth = await alternate(pairs(partial(read, long), partial(read, short)))
        memory = await peak_megabytes(long), await peak_megabytes(short)
    finally:
        await reader.close()
    return [
        Figure("files: a text PDF, against pypdfium2 alone", *alone, "ms", 1.5),
        Figure("files: 100 pages against 10", *growth, "ms", 12),
        Figure("files: 100 pages against 10, the worker's memory", *memory, "MB", 1.3),
        Figure("files: another user's command, against idle", *await _commands_beside(rig, long), "ms", 2),
    ]


async def _statements(*page_counts):
    """PDFs as Chromium prints them, with a table of five columns on each page."""
    rows = "".join(
        f"<tr><td>{row}<td>Consulting for phase {row} of the project<td align=right>{row % 7}"
        f"<td align=right>{row * 3.5:.2f}<td align=right>€{row * 71.25:,.2f}"
        for row in range(ROWS_ON_A_PAGE)
    )
    header = "<tr><th>No<th align=left>Item<th align=right>Qty<th align=right>Price<th align=right>Amount"
    sheet = f"<h1 style='break-before: page'>Statement</h1><table width=100% cellpadding=3>{header}{rows}</table>"
    async with chromium() as context:
        page, printed = await context.new_page(), []
        for count in page_counts:
            await page.set_content(f"<body style='font: 13px sans-serif'>{sheet * count}")
            printed.append(await page.pdf(format="A4"))
    return printed


async def _pdfium_alone(data):
    with closing(pypdfium2.PdfDocument(data)) as pdf:
        for page in pdf:
            with closing(page), closing(page.get_textpage()) as text_page:
                text_page.get_text_range()


async def _commands_beside(rig, data):
    """Median milliseconds of another user's command, while files are uploaded one after another and while none is."""
    agent, busy, idle = await rig.server.pair(), [], []

    async def keep_attaching(session, until):
        for _ in range(limits.FILES_PER_LAUNCH - 1):
            await session.attach(new_id("file"), data)
            if until.is_set():
                return

    for _ in range(rig.count(6, least=1)):
        session = await rig.server.api(new_id("user")).launch()
        await session.attach("first", data)
        for times in (busy, idle):
            send, measured = rig.commands(await rig.server.api("other").launch(agent)), asyncio.Event()
            attaching = asyncio.create_task(keep_attaching(session, measured)) if times is busy else None
            times += [await seconds(send) for _ in range(rig.count(40))]
            measured.set()
            if attaching:
                assert not attaching.done()
                await attaching
        await session.end()
    return median(busy) * 1000, median(idle) * 1000
