import { expect, test } from "vitest";
import { disclose } from "../form/disclose";
import { tickedUnits } from "../session/consent";
import { form, json, list, object, remove, set, text } from "../testing/forms";
import { withChange } from "./change";
import { reconcile, undoChanges } from "./reconcile";

const never = { disclosure: "never" };
const optIn = { disclosure: "opt_in" };
const FORM = form({
  title: text({ required: true }),
  urgency: text({ empty: "medium" }),
  "a.b": text(),
  params: json(),
  notes: text(never),
  home: object({ city: text(), pin: text(never), iban: text(optIn), geo: object({ lat: text() }) }),
  tags: list(text()),
  people: list(object({ name: text(), age: text(), ssn: text(optIn), password: text(never) })),
});
const ANN = { name: "Ann", age: "1", ssn: "111", password: "a", rowId: 7 };

function patch(base, operations, { now = base, focused = [], manifest = FORM } = {}) {
  const frozen = disclose(manifest, { fields: base, rows: {}, revision: 1 }, tickedUnits(manifest, {}, []));
  const situation = { manifest, fields: now, focused };
  const changes = reconcile(situation, { operations, base: frozen.base, earlier: [] });
  if (!changes) return null;
  const applied = changes.filter(({ state }) => state === "applied");
  const patched = applied.reduce(withChange, situation);
  expect(undoChanges(patched, applied).reduce(withChange, patched).fields).toEqual(now);
  return {
    fields: patched.fields,
    outcome: Object.fromEntries(changes.map(({ name, state, obstacle }) => [name, obstacle ?? state])),
  };
}

test("each field is judged on its own", () => {
  const operations = [set("title", "T"), set("urgency", "U"), set("a.b", "X"), set(["home", "iban"], "I")];
  const { outcome, fields } = patch({}, operations, { now: { urgency: "mine" }, focused: ["a\\.b"] });
  expect(outcome).toEqual({ title: "applied", urgency: "edited", "a\\.b": "focused", "home.iban": "not_shared" });
  expect(fields).toEqual({ title: "T", urgency: "mine" });
});

test("a form may ask for suggestions only", () => {
  const manifest = form({ title: text() }, { patchBehavior: "suggest" });
  expect(patch({}, [set("title", "T")], { manifest }).outcome).toEqual({ title: "form_suggests" });
});

test("missing parents are made, remove returns to the default, and JSON is written as text", () => {
  const operations = [set(["home", "geo", "lat"], "53"), remove("urgency"), set("params", { n: 1 })];
  expect(patch({ urgency: "high" }, operations).fields).toEqual({
    home: { geo: { lat: "53" } },
    urgency: "medium",
    params: '{\n  "n": 1\n}',
  });
});

test.each([
  ["the root", set([], {})],
  ["an undeclared field", set("batch", "x")],
  ["a secret", set("notes", "x")],
  ["a secret inside an object", set("home", { pin: "1" })],
  ["a secret inside a list", set("people", [{ password: "1" }])],
  ["a wildcard", set(["people", "*", "name"], "x")],
  ["a prototype", set(["home", "__proto__"], {})],
  ["a duplicate", set("urgency", "low")],
  ["an overlap", set("tags", [])],
  ["a required field's removal", remove("title")],
  ["an object for text", set("title", { a: 1 })],
])("%s refuses the whole patch", (_, bad) => {
  expect(patch({}, [set("urgency", "high"), set(["tags", 0], "x"), bad])).toBeNull();
});

test("setting or removing a parent object leaves alone what was not shared", () => {
  const home = { city: "Leeds", pin: "1234", iban: "GB00", geo: { lat: "53" } };
  const replaced = patch({ home }, [set("home", { city: "York" })]);
  expect(replaced.fields.home).toEqual({ ...home, city: "York", geo: { lat: "" } });
  expect(replaced.outcome).toEqual({ "home.city": "applied", "home.geo.lat": "applied" });
  expect(patch({ home }, [remove("home")]).fields.home).toEqual({ ...home, city: "", geo: { lat: "" } });
});

test("a list of plain texts is one field, and positions are those that the agent saw", () => {
  const tags = ["a", "b", "c"];
  const operations = [remove(["tags", 0]), set(["tags", 9], "e"), remove(["tags", 1]), set(["tags", 3], "d")];
  expect(patch({ tags }, operations).fields.tags).toEqual(["c", "d", "e"]);
  expect(patch({ tags }, operations, { focused: ["tags.2"] }).outcome).toEqual({ tags: "focused" });
});

test("guessing an unticked value tells the agent nothing", () => {
  for (const guess of ["111", "999"]) {
    expect(patch({ people: [ANN] }, [set(["people", 0, "ssn"], guess)]).outcome).toEqual({
      "people.0.ssn": "not_shared",
    });
    expect(patch({ home: { iban: "111" } }, [set("home", { iban: guess })]).outcome["home.iban"]).toBe("not_shared");
  }
});
