"""axe-core, from the front end's own packages, run on a page as it stands."""

from pathlib import Path

SOURCE = Path(__file__).parents[2] / "frontend" / "node_modules" / "axe-core" / "axe.min.js"
WIDTHS = (1280, 390)
THEMES = ("light", "dark")


async def violations(page):
    """One line for each element that breaks a rule."""
    # Evaluated, not added as a script tag, which the page's CSP would refuse.
    if not await page.evaluate("'axe' in window"):
        await page.evaluate(SOURCE.read_text(encoding="utf-8"))
    found = await page.evaluate("axe.run({resultTypes: ['violations']}).then((results) => results.violations)")
    return [f"{rule['id']} at {node['target']}: {node['failureSummary']}" for rule in found for node in rule["nodes"]]


async def violations_everywhere(page):
    """The same on a desktop and a phone, in both themes. The page gets its own size back."""
    size, found = page.viewport_size, []
    for width in WIDTHS:
        await page.set_viewport_size({"width": width, "height": size["height"]})
        for theme in THEMES:
            await page.emulate_media(color_scheme=theme, reduced_motion="reduce")
            found += [f"{width}px, {theme}: {line}" for line in await violations(page)]
    await page.set_viewport_size(size)
    await page.emulate_media(color_scheme="null", reduced_motion="null")
    return found
