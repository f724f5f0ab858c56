"""Compares a form's declared fields with the controls that its page has bound with `fieldProps`."""

from playwright.async_api import expect

BOUND = "data-codraft-field"
READ_CONTROLS = """(controls, bound) =>
  controls.map((control) => [control.getAttribute(bound), (control.labels?.[0] ?? control.firstChild)?.textContent])"""


def slots(fields):
    """Each field that has a control of its own. A list is one, and is empty on a new page."""
    for field in fields:
        yield from slots(field["children"]) if field["kind"] == "object" else [field]


async def breaches(page, manifest):
    await expect(page.locator("form")).to_be_visible()
    declared = {field["name"]: field["label"] for field in slots(manifest["fields"])}
    controls = dict(await page.locator(f"[{BOUND}]").evaluate_all(READ_CONTROLS, BOUND))
    return [
        *(f"{name} has no control" for name in declared if name not in controls),
        *(f"{name} is not a field" for name in controls if name not in declared),
        *(f"{name} is labelled {label!r}" for name, label in controls.items() if declared.get(name, label) != label),
    ]
