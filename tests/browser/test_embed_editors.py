"""Rich-text editors, with the real libraries. The agent deals in plain text, and formatting outlives it."""

from playwright.async_api import expect

from browser.embedded import Embedded
from browser.locators import button
from browser.widget_story import Case, libraries, page_with, state_of, tell_story
from support.api import new_id
from support.waiting import until

HEAD = libraries(
    *("quill/dist/quill.js", "quill/dist/quill.snow.css", "trix/dist/trix.umd.min.js", "trix/dist/trix.css"),
    *("tinymce/tinymce.min.js", ".bundled/editors.js"),
)
KEPT = "<p>Kept <strong>words</strong></p>"
OLD = f"<p>Old <strong>words</strong></p>{KEPT}"
NEW = "New <b>text</b> & more\nKept words\nLast"
NEW_HTML = f"<p>New &lt;b&gt;text&lt;/b&gt; &amp; more</p>{KEPT}<p>Last</p>"
TINY_HTML = NEW_HTML.replace("</p><p>", "</p>\n<p>")
HIDDEN = f'<input type="hidden" id="NAME" name="NAME" value="{OLD}">'
TEXTAREA = f'<textarea id="NAME" name="NAME">{OLD}</textarea>'
EDITABLE = "[contenteditable=true]"
QUILL = """((one = new Quill(NAME.nextElementSibling, {theme: 'snow'})) => {
one.on('text-change', () => NAME.value = one.root.innerHTML); delete window.Quill })()"""
TINY = "tinymce.init({selector: '#NAME', license_key: 'gpl', menubar: false, height: 200}).then(([one]) => one.save())"


async def type_at_the_end(widget, text="!"):
    await widget.locator("[contenteditable=true]:visible, iframe, trix-editor").click()
    await widget.page.keyboard.press("Control+End")
    await widget.page.keyboard.type(text)


def editor(name, html, script, sent=NEW_HTML, shown_in=EDITABLE):
    return Case(
        *(name, html, script, shown_in, NEW, sent),
        before="Old words\nKept words",
        change=type_at_the_end,
        changed="Old words\nKept words!",
    )


def as_divs(html):
    return html.replace("p>", "div>")


def as_lexical(html):
    words = '<span data-lexical-text="true">'
    html = html.replace("<p>", f'<p dir="auto">{words}').replace("<strong>", '</span><strong data-lexical-text="true">')
    return html.replace("</p>", "</span></p>").replace("</strong></span>", "</strong>")


def editors():
    on_blur = f'{HIDDEN}<div contenteditable="true" onblur="NAME.value = this.innerHTML">{OLD}</div>'
    trix = f'{as_divs(HIDDEN)}<trix-editor input="NAME"></trix-editor>'
    lexical = '<div contenteditable="true"></div><input type="hidden" id="NAME" name="NAME">'
    return [
        editor("quill", f"{HIDDEN}<div>{OLD}</div>", QUILL),
        editor("tiptap", f"<div></div>{HIDDEN}", "startTiptap(NAME.previousElementSibling, NAME)"),
        editor("prose", f"{HIDDEN}<div></div>", "startProseMirror(NAME.nextElementSibling, NAME)"),
        editor("lexical", lexical, "startLexical(NAME.previousElementSibling, NAME)", as_lexical(NEW_HTML)),
        editor("ck", TEXTAREA, "startCKEditor(NAME)"),
        editor("tiny", TEXTAREA, TINY, TINY_HTML, "iframe"),
        editor("inline", f'<div id="NAME">{OLD}</div>', TINY.replace("height: 200", "inline: true"), TINY_HTML),
        editor("rails", trix, "", as_divs(NEW_HTML), "trix-editor"),
        editor("plain", on_blur, ""),
    ]


async def test_editors_take_plain_text_and_undo_brings_their_formatting_back(host, page):
    await tell_story(host, page, HEAD, editors(), ".ql-tooltip:visible, .trix-dialog:visible")


async def test_the_next_user_of_the_page_cannot_undo_an_editor_back_to_the_last_ones_words(host, page):
    cases = editors()
    await page.goto(host.real_page(page_with(HEAD, cases)))
    await page.evaluate("started")
    await expect(button(page, "AI help")).to_be_visible()
    for one in cases:
        await type_at_the_end(one.on(page), "4711")
    host.user = new_id("bob")
    await page.evaluate("Codraft.refresh()")

    async def holding_it():
        return [name for name, state in (await state_of(page, cases)).items() if "47" in str(state)]

    async def is_wiped():
        return not await holding_it()

    await until(is_wiped)
    for one in cases:
        await type_at_the_end(one.on(page), "")
        for keys in ("Control+z", "Control+Shift+z"):
            await page.keyboard.press(keys)
            assert "47" not in await one.text(page), (one.name, keys)


async def test_quill_on_a_page_that_copies_it_only_at_the_submit_keeps_a_list(host, page):
    body = f"""{libraries("quill/dist/quill.js", "quill/dist/quill.snow.css")}
    <form data-codraft method="post" action="/stories"
    onsubmit="this.elements.story.value = quill.getSemanticHTML()">
    <input type="hidden" name="csrf_token"><input type="hidden" name="story"><label>Title <input name="title"></label>
    <label>Story</label><div id="editor"><p>To do</p><ul><li>Pack</li><li>Go</li></ul></div><button>Save</button></form>
    <script>const quill = new Quill("#editor", {{theme: "snow"}})</script>"""
    dock = await Embedded.launched(host, page, host.real_page(body))
    assert (await dock.send())["snapshot"] == {"story": "To do\nPack\nGo"}
    await dock.agent.propose({"story": "Today\n\nPack\nGo"})
    await dock.statuses("applied")
    await button(page, "Save").click()
    await expect(page.get_by_text("Thank you.")).to_be_visible()
    assert dict(host.posted[0])["story"] == "<p>Today</p><p></p><ul><li>Pack</li><li>Go</li></ul>"
