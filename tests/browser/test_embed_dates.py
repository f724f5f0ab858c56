"""Date pickers, with the real libraries. The agent deals in ISO 8601, whatever the page's format."""

from playwright.async_api import expect

from browser.embedded import Embedded
from browser.widget_story import SENT, Case, libraries, page_with, refuse_all, tell_story

HEAD = libraries(
    *("flatpickr/dist/flatpickr.min.js", "flatpickr/dist/flatpickr.min.css"),
    *("pikaday/pikaday.js", "pikaday/css/pikaday.css"),
    *("air-datepicker/air-datepicker.js", "air-datepicker/air-datepicker.css"),
    "jquery/dist/jquery.min.js",
    *("jquery-ui-dist/jquery-ui.min.js", "jquery-ui-dist/jquery-ui.min.css"),
)
# Both name their plug-in `datepicker`, so no page has this beside jQuery UI.
BOOTSTRAP = libraries(
    "jquery/dist/jquery.min.js",
    "bootstrap-datepicker/dist/js/bootstrap-datepicker.min.js",
    "bootstrap-datepicker/dist/css/bootstrap-datepicker.standalone.min.css",
)
OPEN_CALENDARS = """.flatpickr-calendar.open, .pika-single:visible, .air-datepicker.-active-, .ui-datepicker:visible,
.datepicker-dropdown"""
SHOWN = "input:visible"
PIKADAY = """new Pikaday({field: NAME, toString: (date) => date.toLocaleDateString('en-GB'),
parse: (text) => new Date(text.split('/').reverse().join('-') + 'T00:00'), OPTIONS})"""
PHONE = "Mozilla/5.0 (Linux; Android 14) AppleWebKit/537.36 Chrome/130.0.0.0 Mobile Safari/537.36"


def box(value="", attributes=""):
    return f'<input id="NAME" name="NAME" value="{value}" {attributes}>'


def picking(day):
    async def pick(widget):
        await widget.locator(SHOWN).click()
        await widget.page.locator(day).click()

    return pick


def march(name, text, script, sent, day=None, shown=None, attributes=""):
    """Starts on 10 February. The agent proposes 4 March, and the person picks `day`, which is 17 February."""
    return Case(
        *(name, box(text, attributes), script, SHOWN, "2027-03-04", sent, f"^{shown or sent}$"),
        before="2027-02-10",
        change=day and picking(day),
        changed="2027-02-17",
    )


async def type_half_a_date(widget):
    await widget.locator(SHOWN).press_sequentially("04/0")


async def test_date_pickers_are_read_filled_and_undone_and_the_persons_day_wins(host, new_context):
    # West of Greenwich, midnight in UTC is on the day before.
    page = await (await new_context(timezone_id="America/Los_Angeles")).new_page()
    alt = "flatpickr(NAME, {altInput: true, altFormat: 'd.m.Y'})"
    with_time = "flatpickr(NAME, {enableTime: true, dateFormat: 'd/m/Y h:i K'})"
    time = "flatpickr(NAME, {enableTime: true, noCalendar: true, dateFormat: 'H.i', time_24hr: true})"
    ui = "$(NAME).datepicker({dateFormat: 'd M yy', showAnim: '', onSelect() {}})"
    air_day = ".-active- [data-iso-date='2027-02-17']"
    air = "new AirDatepicker(NAME, {startDate: '2027-02-10', autoClose: true})"
    air_time = "new AirDatepicker(NAME, {timepicker: true})"
    stay = "2027-03-04 to 2027-03-06"
    cases = [
        march("flat", "2027-02-10", alt, "2027-03-04", ".open [aria-label='February 17, 2027']", "04.03.2027"),
        Case("meeting", box(), with_time, SHOWN, "2027-03-04T15:30", "04/03/2027 3:30 PM", "3:30 PM"),
        Case("hour", box(), time, SHOWN, "09:45", "09.45", r"09\.45"),
        Case("stay", box(), "flatpickr(NAME, {mode: 'range'})", SHOWN, stay, stay),
        march(
            *("pika", "10/02/2027", PIKADAY.replace("OPTIONS", ""), "04/03/2027"),
            day=".pika-single:visible [data-pika-day='17']",
            attributes="readonly",
        ),
        Case("born", box(), PIKADAY.replace("OPTIONS", ""), SHOWN, "1961-12-31", "31/12/1961", "31/12/1961"),
        march("air", "10.02.2027", air, "04.03.2027", air_day),
        Case("airtime", box(), air_time, SHOWN, "2027-03-04T15:30", "04.03.2027 15:30", "15:30"),
        march("ui", "10 Feb 2027", ui, "4 Mar 2027", ".ui-datepicker a[data-date='17']", attributes="readonly"),
        Case(
            *("half", box(), "$(NAME).datepicker({showAnim: ''})", SHOWN, "2027-03-04", "03/04/2027", "03/04/2027"),
            change=type_half_a_date,
            changed="04/0",
        ),
    ]
    await tell_story(host, page, HEAD, cases, OPEN_CALENDARS)


async def test_bootstrap_datepicker_on_a_box_and_on_a_group(host, new_context):
    page = await (await new_context(timezone_id="America/Los_Angeles")).new_page()
    start = "$(NAME).datepicker({format: 'dd.mm.yyyy', autoclose: true})"
    group = f'<div class="input-group date">{box()}<span class="input-group-addon">Open</span></div>'
    cases = [
        march("plain", "10.02.2027", start, "04.03.2027", ".datepicker-days .day:text-is('17')"),
        Case("group", group, "$(NAME.parentNode).datepicker()", SHOWN, "2027-03-04", "03/04/2027", "03/04/2027"),
    ]
    await tell_story(host, page, BOOTSTRAP, cases, OPEN_CALENDARS)


SATURDAY, TOO_LATE = "2027-03-06", "2027-04-01"


def refused(name, text, script):
    yield Case(f"{name}weekend", box(text), script, SHOWN, SATURDAY, "")
    yield Case(f"{name}late", box(text), script, SHOWN, TOO_LATE, "")


async def test_a_day_that_the_calendar_disables_is_not_taken(host, page):
    last, is_weekend = "new Date(2027, 2, 31)", "date.getDay() % 6 === 0"
    air = f"maxDate: {last}, onRenderCell: ({{date}}) => ({{disabled: {is_weekend}}})"
    cases = [
        *refused("flat", "2027-02-10", f"flatpickr(NAME, {{maxDate: {last}, disable: [(date) => {is_weekend}]}})"),
        *refused("pika", "10/02/2027", PIKADAY.replace("OPTIONS", f"maxDate: {last}, disableWeekends: true")),
        *refused("air", "10.02.2027", f"new AirDatepicker(NAME, {{{air}}})"),
        *refused("ui", "", f"$(NAME).datepicker({{maxDate: {last}, beforeShowDay: $.datepicker.noWeekends}})"),
        Case("disabled", box("", "disabled"), "flatpickr(NAME, {altInput: true})", SHOWN, "2027-03-04", ""),
    ]
    await refuse_all(host, page, HEAD, cases, OPEN_CALENDARS)


async def test_a_day_that_bootstrap_datepicker_disables_is_not_taken(host, page):
    script = "$(NAME).datepicker({endDate: '03/31/2027', daysOfWeekDisabled: [0, 6]})"
    await refuse_all(host, page, BOOTSTRAP, list(refused("bootstrap", "02/10/2027", script)), OPEN_CALENDARS)


async def test_a_declared_form_with_flatpickr_on_a_phone_loads_only_its_own_adapters(host, new_context):
    page = await (await new_context(user_agent=PHONE)).new_page()
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))
    head = libraries("flatpickr/dist/flatpickr.min.js", "tom-select/dist/js/tom-select.complete.min.js")
    cabins = '<select id="NAME" name="NAME"><option value=""></option><option value="7">business</option></select>'
    cases = [
        Case("start", box(), "flatpickr(NAME, {dateFormat: 'd.m.Y'})", "", "", ""),
        Case("cabin", cabins, "new TomSelect(NAME)", "", "", ""),
    ]
    dock = await Embedded.launched(host, page, host.real_page(page_with(head, cases, "trip")))
    await dock.send()
    await dock.agent.propose({"start": "2027-03-04", "cabin": "business"})
    await dock.statuses("applied")
    await expect(page.locator("input[type=date]")).to_have_value("2027-03-04")
    await expect(page.locator(".ts-control")).to_have_text("business")
    assert await page.evaluate(SENT) == {"start": "04.03.2027", "cabin": "7"}
    adapters = ("flatpickr", "tomSelect", "select2", "choices", "pikaday", "airDatepicker", "quill", "contentEditable")
    assert [name for name in adapters if f"/embed-{name}-" in str(fetched)] == ["flatpickr", "tomSelect"]
