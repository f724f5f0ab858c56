"""Select enhancers, with the real libraries."""

import json
from dataclasses import dataclass

import pytest

from browser.widget_story import Case, libraries, refuse_all, tell_story

PLANS = """<option value="">Choose</option><option value="7">Basic</option>
<optgroup label="More"><option value="9">Family</option><option value="11">Gold</option>
<option value="12" disabled>Retired</option></optgroup>"""
TOWNS = """<option value="1" selected>Oslo</option><option value="2">Riga</option>
<optgroup label="Italy"><option value="3">Rome</option></optgroup>
<optgroup label="USA"><option value="4">Rome</option></optgroup>"""
PEOPLE = [{"id": "41", "value": "41", "text": "Ada Byron"}, {"id": "42", "value": "42", "text": "Ada Lovelace"}]
SEARCH = "fetch('/people').then((answer) => answer.json())"
JQUERY = "jquery/dist/jquery.min.js"


@dataclass
class Library:
    files: tuple[str, ...]
    start: str
    """Has `OPTIONS` for the library's settings."""
    shown_in: str
    opener: str
    option: str
    """Selects the options of the list that is open."""
    remote: str | None = None
    tags: str | None = None
    tags_on: str = '<input id="NAME" name="NAME" value="red">'

    def script(self, options=""):
        return self.start.replace("OPTIONS", options)

    def choosing(self, words):
        async def choose(widget):
            await widget.locator(self.opener).click()
            await widget.page.locator(self.option).filter(has_text=words).click()
            await widget.page.keyboard.press("Escape")

        return choose


TAGS_SELECT = '<select id="NAME" name="NAME" multiple><option selected>red</option></select>'
LIBRARIES = {
    "select2": Library(
        (JQUERY, "select2/dist/js/select2.min.js", "select2/dist/css/select2.min.css"),
        "$('#NAME').select2({placeholder: 'Choose', OPTIONS})",
        ".select2-selection__rendered",
        ".select2-selection",
        ".select2-results__option[aria-selected]",
        "minimumInputLength: 2, ajax: {url: '/people', dataType: 'json', processResults: (results) => ({results})}",
        "tags: true",
        TAGS_SELECT,
    ),
    "choices": Library(
        ("choices.js/public/assets/scripts/choices.min.js", "choices.js/public/assets/styles/choices.min.css"),
        "((one = new Choices('#NAME', {OPTIONS})) => NAME.addEventListener('search', async () => "
        f"NAME.id.endsWith('remote') && one.setChoices(await {SEARCH}, 'id', 'text', true)))()",
        ".choices__inner .choices__list",
        ".choices__inner",
        ".is-open [data-choice-selectable]",
        "searchChoices: false",
        "removeItemButton: true",
    ),
    "tom": Library(
        ("tom-select/dist/js/tom-select.complete.min.js", "tom-select/dist/css/tom-select.css"),
        "new TomSelect('#NAME', {OPTIONS})",
        ".ts-control",
        ".ts-control",
        ".ts-dropdown .option:visible",
        f"loadThrottle: 50, load: (query, answer) => {SEARCH}.then(answer)",
        "create: true, persist: false",
    ),
    "selectize": Library(
        (JQUERY, "@selectize/selectize/dist/js/selectize.min.js", "@selectize/selectize/dist/css/selectize.css"),
        "$('#NAME').selectize({OPTIONS})",
        ".selectize-input",
        ".selectize-input",
        ".selectize-dropdown .option:visible",
        f"loadThrottle: 50, load: (query, answer) => {SEARCH}.then(answer)",
        "create: true",
    ),
    "slim": Library(
        ("slim-select/dist/slimselect.js", "slim-select/dist/slimselect.css"),
        "new SlimSelect({select: '#NAME', OPTIONS})",
        ".ss-single, .ss-value:not(.ss-value-out)",
        ".ss-arrow",
        ".ss-content.ss-open .ss-option",
        f"events: {{search: () => {SEARCH}}}",
        "events: {addable: (text) => text}",
        TAGS_SELECT,
    ),
    "chosen": Library(
        (JQUERY, "chosen-js/chosen.jquery.min.js", "chosen-js/chosen.min.css"),
        "$('#NAME').chosen()",
        ".chosen-single, .search-choice",
        ".chosen-single, .chosen-choices",
        ".chosen-with-drop .active-result",
    ),
    "bootstrap": Library(
        (
            *(JQUERY, "bootstrap/dist/js/bootstrap.bundle.min.js", "bootstrap/dist/css/bootstrap.min.css"),
            "bootstrap-select/dist/js/bootstrap-select.min.js",
        ),
        "$('#NAME').selectpicker()",
        ".filter-option",
        ".dropdown-toggle",
        ".dropdown-item:visible",
    ),
}
OPEN_LISTS = ", ".join(library.option for library in LIBRARIES.values())


def select(options, attributes=""):
    return f'<select id="NAME" name="NAME" {attributes}>{options}</select>'


def head_for(names):
    return libraries(*dict.fromkeys(file for name in names for file in LIBRARIES[name].files))


def cases_of(name):
    library = LIBRARIES[name]
    script, shown_in = library.script, library.shown_in
    yield Case(
        *(f"{name}one", select(PLANS), script(), shown_in, "Family", "9"),
        options=["Basic", "Family", "Gold"],
        change=library.choosing("Gold"),
        changed="Gold",
    )
    yield Case(
        *(f"{name}many", select(TOWNS, "multiple"), script(), shown_in, ["Riga", "Rome (USA)"], "2|4"),
        shown="^(?!.*Oslo).*Riga.*Rome",
        before=["Oslo"],
        options=["Oslo", "Riga", "Rome (Italy)", "Rome (USA)"],
        change=library.choosing("Riga"),
        changed=["Oslo", "Riga"],
    )
    if name == "choices":
        prompt = select('<option value="" disabled selected>Choose</option><option value="7">Basic</option>')
        yield Case("prompted", prompt, script(), shown_in, "Basic", "7", options=["Basic"])
    if library.remote:
        empty = select('<option value="">Choose</option>')
        yield Case(f"{name}remote", empty, script(library.remote), shown_in, "Ada Lovelace", "42", options=[])
    if library.tags:
        sent = "red|green" if library.tags_on == TAGS_SELECT else "red,green"
        yield Case(
            *(f"{name}tags", library.tags_on, script(library.tags), shown_in, ["red", "green"], sent),
            before=["red"],
            options=["red"],
        )


@pytest.mark.parametrize("names", ["select2 choices tom", "selectize slim chosen bootstrap"])
async def test_enhanced_selects_are_read_filled_and_undone_and_the_persons_choice_wins(host, page, names):
    host.pages["/people"] = json.dumps(PEOPLE)
    cases = [case for name in names.split() for case in cases_of(name)]
    await tell_story(host, page, head_for(names.split()), cases, OPEN_LISTS)


async def test_a_disabled_option_and_a_disabled_select_are_not_taken(host, page):
    cases = [
        Case(f"{name}{kind}", select(PLANS, attributes), library.script(), library.shown_in, value, "")
        for name, library in LIBRARIES.items()
        for kind, attributes, value in [("option", "", "Retired"), ("select", "disabled", "Basic")]
    ]
    await refuse_all(host, page, head_for(LIBRARIES), cases, OPEN_LISTS)
