// @vitest-environment happy-dom
// What a receipt says of a write, against what the page comes to hold.

import { describe, expect, test, vi } from "vitest";
import { list, text } from "../../../testing/forms";
import { pass, withFakeTimers, writtenPage } from "../../../testing/writtenPage";
import { optionsOf } from "../options";
import { setWidgets } from "../widget";
import { wipeControls } from "../wipe";

withFakeTimers();

describe("a text box", () => {
  const open = (type, change, delayMs, field = text(), value = "Old") =>
    writtenPage({ code: field }, `<input name="code" value="${value}">`, (box) =>
      box("code").addEventListener(type, ({ target }) => {
        const typed = target.value;
        setTimeout(() => Object.assign(target, { value: change(typed) }), delayMs);
      }),
    );

  test.each([
    ["reverts it in a timer", () => "Old"],
    ["cuts it short", (typed) => typed.slice(0, 3)],
  ])("has not taken a value if the page %s, and is as it was", async (_, change) => {
    const page = await open("input", change, 100);
    expect([await page.patch({ code: "abcdef" }), page.values("code")]).toEqual([{ code: "pending" }, ["Old"]]);
  });

  test("has taken an amount that is formatted when the box is left, and Undo brings back the one before", async () => {
    const format = (typed) => Number.parseFloat(typed).toLocaleString("en-US", { minimumFractionDigits: 2 });
    const page = await open("blur", format, 0, { kind: "number" }, "2,000.00");
    expect([await page.patch({ code: 1500 }), page.values("code")]).toEqual([{ code: "applied" }, ["1,500.00"]]);
    expect([await page.undo(), page.values("code")]).toEqual([{ code: "undone" }, ["2,000.00"]]);
  });

  test("does not read 1500, which its mask shows as 1.500, for one and a half", async () => {
    const page = await open("input", (typed) => Number(typed).toLocaleString("de"), 0, { kind: "number" }, "");
    expect([await page.patch({ code: 1500 }), page.draft.read().fields]).toEqual([
      { code: "applied" },
      { code: "1.500" },
    ]);
  });

  test("keeps what the person types while the page settles, which Undo leaves too", async () => {
    const page = await writtenPage({ code: text() }, `<input name="code">`);
    await page.begin({ code: "Agent's" });
    page.type("code", "Mine");
    await pass(5000);
    await page.undo();
    expect([page.values("code"), page.edits]).toEqual([["Mine"], ["code"]]);
  });

  test("keeps what a button of the page gives it when the person presses that while the page settles", async () => {
    const page = await writtenPage({ code: text() }, `<input name="code"><button type="button">Usual code</button>`);
    await page.begin({ code: "Agent's" });
    const press = Object.defineProperty(new Event("pointerdown", { bubbles: true }), "isTrusted", { value: true });
    document.querySelector("button").dispatchEvent(press);
    document.querySelector("input").value = "Usual";
    await pass(5000);
    expect(page.values("code")).toEqual(["Usual"]);
  });

  test("is left after a kept value is put back, for a page that stores it only then", async () => {
    const stored = vi.fn();
    const load = () =>
      writtenPage({ code: text() }, `<input name="code">`, (box) =>
        box("code").addEventListener("blur", ({ target }) => stored(target.value)),
      );
    const left = await load();
    left.type("code", "Mine");
    left.leave();
    await load();
    expect(stored.mock.calls).toEqual([["Mine"]]);
  });

  test("keeps the dial code that moves into a picker beside it, also over a reload", async () => {
    const html = `<div><div><button type="button">+1</button></div><input name="phone" type="tel"></div>`;
    const load = () =>
      writtenPage({ phone: text() }, html, (box, form) =>
        box("phone").addEventListener("input", ({ target }) => {
          const [, code, rest] = /^(\+\d+) (.*)/.exec(target.value) ?? [];
          if (code) [form.querySelector("button").textContent, target.value] = [code, rest];
        }),
      );
    const left = await load();
    expect(await left.patch({ phone: "+44 20 7946 0958" })).toEqual({ phone: "applied" });
    left.leave();
    const page = await load();
    await pass(5000);
    expect([page.element.textContent, page.values("phone")]).toEqual(["+44", ["20 7946 0958"]]);
  });

  test("is emptied by its own clear button too, for a picker that ignores an empty text", async () => {
    const cleared = vi.fn();
    const html = `<div><input name="day"><span role="button" class="picker-clear"></span></div>`;
    const page = await writtenPage({ day: text() }, html, (box) =>
      box("day").nextSibling.addEventListener("click", cleared),
    );
    await page.patch({ day: "2027-03-04" });
    expect([await page.undo(), cleared.mock.calls.length]).toEqual([{ day: "undone" }, 1]);
  });

  test("has no value while it shows only its mask", async () => {
    const page = await writtenPage({ code: text() }, `<input name="code" value="+1 (___) ___-____">`);
    expect(page.draft.read().fields).toEqual({});
  });
});

describe("a choice that depends on another", () => {
  const REGIONS = { Canada: ["Yukon", "North"], Norway: ["Troms", "North"], "": [] };
  const optionsFor = (country) => ["", ...REGIONS[country]].map((one) => `<option value="${one}">${one}</option>`);
  async function open({ delayMs = 300, country = "", region = "" } = {}) {
    const html = `<select name="country"><option value=""></option><option value="Canada">Canada</option>
      <option value="Norway">Norway</option></select><select name="region"></select><input name="note">`;
    return writtenPage({ region: text(), country: text(), note: text() }, html, (box) => {
      const load = () => {
        box("region").innerHTML = optionsFor(box("country").value).join("");
        box("region").value = "";
        box("region").disabled = !box("country").value;
      };
      box("country").value = country;
      load();
      box("region").value = region;
      box("country").addEventListener("change", () => setTimeout(load, delayMs));
    });
  }
  const both = (page) => page.values("country", "region");
  const PATCH = { region: "Yukon", country: "Canada" };

  test.each([0, 300, 2500])("is filled when it comes after %i ms, and both are undone", async (delayMs) => {
    const page = await open({ delayMs, country: "Norway", region: "Troms" });
    expect(await page.patch(PATCH)).toEqual({ region: "applied", country: "applied" });
    expect([both(page), page.edits]).toEqual([["Canada", "Yukon"], []]);
    expect(await page.undo()).toEqual({ region: "undone", country: "undone" });
    expect(both(page)).toEqual(["Norway", "Troms"]);
  });

  test.each([300, 1500])("is filled again if the page empties it after %i ms", async (delayMs) => {
    const page = await open({ delayMs, country: "Norway" });
    expect(await page.patch({ region: "North", country: "Canada" })).toEqual({ region: "applied", country: "applied" });
    expect(both(page)).toEqual(["Canada", "North"]);
  });

  test("is suggested if it never comes, at once if nothing else has changed", async () => {
    const page = await open();
    await page.begin({ region: "Yukon" });
    expect(page.ledger.find("1")).toMatchObject({ writing: undefined, changes: [{ obstacle: "declined" }] });
    expect(await page.patch({ region: "Troms", country: "Canada" })).toEqual({ region: "pending", country: "applied" });
  });

  test("is suggested if it needed no change, and the page has emptied it", async () => {
    const page = await open({ country: "Norway", region: "North" });
    expect(await page.patch({ region: "North", country: "Canada" })).toEqual({ region: "pending", country: "applied" });
  });

  test("comes back with the Undo of the choice for which the page emptied it", async () => {
    const page = await open({ country: "Norway", region: "Troms" });
    await page.patch({ country: "Canada" });
    expect(both(page)).toEqual(["Canada", ""]);
    await page.undo();
    expect(both(page)).toEqual(["Norway", "Troms"]);
  });

  test.each([
    ["the person goes into it", (page) => page.box("region").focus()],
    ["the agent is stopped", (page) => Object.assign(page, { isStopped: true })],
    ["the draft closes", (page) => page.draft.close()],
  ])("is left alone if %s meanwhile", async (_, act) => {
    const page = await open({ country: "Norway" });
    await page.begin(PATCH);
    act(page);
    await pass(5000);
    expect([page.outcome(), both(page)]).toEqual([{ region: "pending", country: "applied" }, ["Canada", ""]]);
  });

  test("does not hide what the person types elsewhere meanwhile", async () => {
    const page = await open();
    await page.begin(PATCH);
    page.type("note", "Mine");
    await pass(5000);
    expect([page.edits, page.draft.read().fields]).toEqual([["note"], { ...PATCH, note: "Mine" }]);
  });

  test("comes back after a reload", async () => {
    const left = await open();
    await left.patch(PATCH);
    left.leave();
    const page = await open();
    await pass(5000);
    expect([both(page), page.draft.offered]).toEqual([["Canada", "Yukon"], []]);
  });
});

describe("a widget", () => {
  /** It shows its value 50 ms late. Unless it `isBroken`, the site then gets it too. */
  async function open({ isBroken = false, field = text({ optionsOnPage: true }) } = {}) {
    const state = { shown: "Home", sent: "Home" };
    const options = [
      { label: "Home", value: "7" },
      { label: "Car", value: "8" },
    ];
    const page = await writtenPage({ policy: field }, `<div><input name="policy" type="hidden"></div>`, (box, form) => {
      const set = async (value) => {
        await new Promise((resolve) => setTimeout(resolve, 50));
        state.shown = value;
        if (!isBroken) state.sent = value;
        state.tell();
      };
      const onChange = (tell) => Object.assign(state, { tell });
      const where = { control: box("policy"), element: form.firstChild, kind: "choice" };
      const reading = { get: () => state.shown, isInStep: () => state.shown === state.sent, options: () => options };
      setWidgets(form, [{ ...where, ...reading, set, onChange }]);
    });
    return { ...page, state };
  }

  test("takes a value, and only a change that is not the write's counts as the person's", async () => {
    const page = await open();
    expect([await page.patch({ policy: "Car" }), page.state.sent]).toEqual([{ policy: "applied" }, "Car"]);
    page.state.tell();
    expect(page.edits).toEqual([]);
    page.state.shown = "Home";
    page.state.tell();
    expect(page.edits).toEqual(["policy"]);
  });

  test("is put back if the site would not get what it shows", async () => {
    const page = await open({ isBroken: true });
    expect([await page.patch({ policy: "Car" }), page.state.shown]).toEqual([{ policy: "pending" }, "Home"]);
  });

  test.each(["8", "car"])("of a declared text field takes %s, and reads as the option's value", async (policy) => {
    const page = await open({ field: text() });
    await page.patch({ policy });
    expect([page.state.shown, page.draft.read().fields]).toEqual(["Car", { policy: "8" }]);
  });

  test("does not keep a value that arrives after the form was reset", async () => {
    const page = await open();
    await page.begin({ policy: "Car" });
    page.element.reset();
    await pass(5000);
    expect(page.state.shown).toBe("Home");
  });

  test.each(["Car", "Bike"])("that is taken over half way, and left at %s, is reported as filled", async (last) => {
    const page = await open();
    await page.begin({ policy: "Boat" });
    await pass(60);
    page.state.shown = page.state.sent = "Car";
    const press = Object.defineProperty(new Event("pointerdown", { bubbles: true }), "isTrusted", { value: true });
    page.element.firstChild.dispatchEvent(press);
    page.state.shown = page.state.sent = last;
    if (last !== "Car") page.state.tell();
    await pass(5000);
    expect([page.outcome(), page.state.shown]).toEqual([{ policy: "applied" }, last]);
  });

  test("is emptied for the next user, also of a value that was on its way", async () => {
    const page = await open();
    await page.begin({ policy: "Car" });
    page.state.shown = undefined;
    page.draft.close();
    wipeControls([page.box("policy")], new WeakSet(), false);
    await pass(5000);
    expect([page.state.shown, page.state.sent]).toEqual([undefined, undefined]);
  });
});

test.each([
  [true, "Mine", 0],
  [false, "", 1],
])("a kept value returns to a hidden control only if its stand-in follows: %s", async (follows, value, offers) => {
  const html = `<div><input name="code" style="opacity: 0"><span></span></div>`;
  const load = () =>
    writtenPage({ code: text() }, html, (box) => {
      const standIn = box("code").nextSibling;
      standIn.style = "visibility: visible";
      standIn.getBoundingClientRect = () => new DOMRect(0, 0, 200, 20);
      standIn.parentElement.getClientRects = () => [{}];
      if (follows) box("code").addEventListener("input", ({ target }) => standIn.replaceChildren(target.value));
    });
  const left = await load();
  left.type("code", "Mine");
  left.leave();
  const page = await load();
  await pass(5000);
  expect([page.values("code"), page.draft.offered.length]).toEqual([[value], offers]);
});

describe("a select's options", () => {
  const SELECT = `<select name="town"><option value="0">Choose a town</option><option value="1" disabled>Closed</option>
    <optgroup label="Maine"><option value="2">Portland</option></optgroup>
    <optgroup label="Oregon"><option value="3">Portland</option><option value="4">Salem</option>
    <option value="5">Salem</option></optgroup></select>`;

  test("are told by their words, and namesakes by their group or a number", async () => {
    const field = text({ optionsOnPage: true });
    const page = await writtenPage({ town: field }, SELECT, (box) => Object.assign(box("town"), { value: "0" }));
    const values = optionsOf(field, [page.box("town")]).map(({ value }) => value);
    expect(values).toEqual(["Portland (Maine)", "Portland (Oregon)", "Salem (1)", "Salem (2)"]);
    expect(page.draft.read().fields).toEqual({});
    await page.patch({ town: "Salem (2)" });
    expect([page.values("town"), page.draft.read().fields]).toEqual([["5"], { town: "Salem (2)" }]);
    await page.undo();
    expect(page.values("town")).toEqual(["0"]);
  });

  test("are read by their values in a declared text field, which also takes their words", async () => {
    const page = await writtenPage({ town: text() }, SELECT);
    expect(await page.patch({ town: "Portland (Oregon)" })).toEqual({ town: "applied" });
    expect(page.draft.read().fields).toEqual({ town: "3" });
  });

  test("may be chosen several at once", async () => {
    const fields = { town: list(text({ optionsOnPage: true })) };
    const page = await writtenPage(fields, SELECT.replace("<select", "<select multiple"));
    expect(await page.patch({ town: ["Salem (1)", "Portland (Maine)"] })).toEqual({ town: "applied" });
    expect(page.draft.read().fields.town).toEqual(["Portland (Maine)", "Salem (1)"]);
  });
});

test("Undo of a radio gives the page's listener an empty value, and leaves the radio's own", async () => {
  const heard = vi.fn();
  const page = await writtenPage({ size: text() }, `<input type="radio" name="size" value="big">`, (box) =>
    box("size").addEventListener("change", ({ target }) => heard(target.value)),
  );
  await page.patch({ size: "big" });
  expect(await page.undo()).toEqual({ size: "undone" });
  expect([heard.mock.calls.flat(), page.box("size").checked, page.values("size")]).toEqual([
    ["big", ""],
    false,
    ["big"],
  ]);
});
