"""What a person would notice while Codraft works a page's widgets, and what the agent is told of them."""

import asyncio

PATIENCE_SECONDS = 15
# Notes a list that is visible in any frame, and each time that the focus goes into the form or one of its lists.
WATCH = """() => {
  window.noticed = new Set();
  const standing = [...document.querySelectorAll("[role=listbox]")].filter((list) => list.checkVisibility());
  (function eachFrame() {
    for (const list of document.querySelectorAll("[role=listbox], .el-picker-panel, .react-datepicker")) {
      const isSeen = list.checkVisibility({ opacityProperty: true, visibilityProperty: true });
      if (isSeen && !standing.includes(list)) noticed.add(`a list: ${list.textContent}`);
    }
    requestAnimationFrame(eachFrame);
  })();
  addEventListener("focusin", ({ isTrusted, target }) => {
    const isField = target.matches("form :is(input, [role]), [role=listbox], [role=option]");
    if (isTrusted && isField && !target.shadowRoot) noticed.add(`the focus: ${target.outerHTML}`);
  }, true);
}"""
NOTICED = """[...noticed, ...[...document.querySelectorAll("form [aria-expanded=true][aria-controls]")]
  .filter((one) => one.matches("[role=combobox], [aria-haspopup]")).map((one) => `left open: ${one.outerHTML}`)]"""


async def turn_with_choices(dock, expected):
    """Closed lists are read one by one once the dock is open, so an early message may go without some."""
    turn = await dock.send()
    async with asyncio.timeout(PATIENCE_SECONDS):
        while choices_in(turn).keys() < expected.keys():
            await dock.agent.ack()
            turn = await dock.send()
    assert choices_in(turn) == expected
    return turn


def choices_in(context):
    """Each field's options, as the agent reads them."""
    return {entry["path"][0]: entry["choices"] for entry in context["form"]["fields"] if "choices" in entry}
