"""What deriving a form needs a real browser for: layout, the browser's own messages, and the server's compiler."""

import json
from html import escape

from playwright.async_api import expect

from browser.embedded import Embedded
from browser.locators import button, field
from embedding.host import sign

LAYOUT = """<style>.away {position: absolute; left: -9999px} .flat {height: 0; overflow: hidden}
.unseen {position: absolute; width: 1px; height: 1px; overflow: hidden; clip: rect(0, 0, 0, 0)} .later {display: none}
</style><form data-codraft>
<label>Name <input name="name"></label>
<input class="unseen" type="checkbox" id="agree" name="agree"><label for="agree">I agree</label>
<label>Region <select name="region" disabled></select></label>
<div style="height: 40px; overflow: auto"><p style="height: 900px"></p><label>Far down <input name="far"></label></div>
<div class="away"><label>Website <input name="away"></label></div>
<div class="flat"><label>Fax <input name="flat"></label></div>
<label class="unseen">Company <input name="unseen"></label>
<input name="clear" style="opacity: 0"><input name="invisible" style="visibility: hidden">
<div class="later"><label><input type="checkbox" name="later"> Later</label></div></form>"""
NAMES = [
    "children",
    "elements",
    "id",
    "__proto__",
    "constructor",
    "a",
    "a[b]",
    "a[]",
    "a.b.c",
    "*",
    " ",
    "x" * 5000,
    "d" + "[d]" * 40,
    "\\",
    "[0]",
]
PATTERNS = [r"\p{RGI_Emoji}", r"\ud800", "(a{1000}){1000}", "a{99999999999}", "(", r"[\(\-\&]+", r"\p{L}{1,255}"]
FORMSET = """<form data-codraft method="post" action="/claims">
<input type="hidden" name="items-TOTAL_FORMS" value="3">
<table><thead><tr><th>What</th><th>Cost</th><th>Delete</th></tr></thead><tbody>{}</tbody></table>
<label>Email <input type="email" name="email"></label><button>Save</button></form>"""
ROW = """<tr id="row{0}"><td><input name="items-{0}-what" value="{1}"></td>
<td><input type="number" step=".01" name="items-{0}-cost"></td>
<td><input type="checkbox" name="items-{0}-DELETE" onchange="row{0}.hidden = true"></td></tr>"""


async def test_only_what_a_person_can_see_is_a_field(host, page):
    await page.goto(host.real_page(LAYOUT))
    described = await page.evaluate("Codraft.describe()")
    assert [one["name"] for one in described["fields"]] == ["name", "agree", "region", "far"]
    assert [one["name"] for one in described["skipped"]] == ["away", "flat", "unseen", "clear", "invisible", "later"]


async def test_the_server_compiles_what_is_derived_from_an_odd_or_a_huge_form(host, page):
    odd = [f'<label>{"Long " * 500}<input name="{escape(name)}" required></label>' for name in NAMES * 2]
    odd += [f'<input pattern="{escape(pattern)}" maxlength="-1" data-codraft-lookup="a/b">' for pattern in PATTERNS]
    odd += ['<input type="number" step="0" min="1e400" aria-label="&#xD800;&#1;">', "<select multiple></select>"]
    odd += [f'<h2>{who}</h2><label>Tax id <input name="{who}"></label>' for who in ("Your-own-details", "Theirs")]
    huge = [f'<input name="q{number}" aria-label="Question">' for number in range(2100)]
    manifests = []
    for controls in (odd, huge):
        markup = f'<form id="f" data-codraft-instructions="{"Rule. " * 900}">{"".join(controls)}</form>'
        await page.goto(host.real_page(markup))
        described = await page.evaluate("async () => JSON.stringify(await Codraft.describe(f))")
        body = {"formId": "page:odd", "definition": json.loads(described)["definition"]}
        manifests.append((await host.api(sign(host.user, ["*"])).post("/api/forms/compile", body))["manifest"])
    assert [one["disclosure"] for one in manifests[0]["fields"] if "Tax id" in one["label"]] == ["opt_in"] * 2
    assert len(manifests[1]["fields"]) == 2000


async def test_a_formset_is_filled_past_a_deleted_row_and_the_browsers_message_is_told(host, page):
    rows = "".join(ROW.format(*row) for row in enumerate(["Lunch", "", ""]))
    dock = await Embedded.at(host, page, host.real_page(FORMSET.format(rows)))
    await page.locator("[name=items-0-DELETE]").click()
    await field(page, "Email").press_sequentially("ines")
    await field(page, "Email").blur()
    await dock.open()
    assert (await dock.launch())["snapshot"] == {"email": "ines"}
    assert "include an '@'" in str(await dock.send())
    await dock.agent.propose({"items": [{"what": "Taxi", "cost": 18.5}, {"what": "Hotel", "cost": 90}]})
    await dock.statuses("applied")
    await field(page, "Email").clear()
    await button(page, "Save").click()
    await expect(page.get_by_text("Thank you.")).to_be_visible()
    sent = {"items-0-what": "Lunch", "items-0-DELETE": "on", "items-1-what": "Taxi", "items-2-cost": "90"}
    assert sent.items() <= dict(host.posted[0]).items()
