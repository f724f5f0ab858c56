import { expect, test } from "vitest";
import cases from "../../../../tests/forms/conditions.json";
import { form, list, object, text } from "../../core/testing/forms";
import { leftOut, withoutLeftOut } from "./applying";

/** A manifest with a field for each value in the samples, and with the conditions that the server sends. */
function manifestOf(samples, conditions) {
  function shapeOf(values, name) {
    const more = { appliesWhen: conditions[name] };
    if (Array.isArray(values[0])) return list(shapeOf(values.flat(), `${name}.*`), more);
    return typeof values[0] === "object" ? object(shapesIn(values, `${name}.`), more) : text(more);
  }
  function shapesIn(values, prefix) {
    const keys = [...new Set(values.flatMap(Object.keys))];
    const valuesAt = (key) => values.map((value) => value[key]).filter((value) => value !== undefined);
    return Object.fromEntries(keys.map((key) => [key, shapeOf(valuesAt(key), prefix + key)]));
  }
  return form(shapesIn(samples, ""));
}

test.each(cases)("the page leaves out what the server does: $name", ({ appliesWhen, typedAndStored }) => {
  const samples = typedAndStored.map(([typed]) => typed);
  const manifest = manifestOf(samples, appliesWhen);
  expect(samples.map((typed) => [typed, withoutLeftOut(manifest, typed)])).toEqual(typedAndStored);
});

test("a field stays while it depends on a number that only the server can read", () => {
  const appliesWhen = { test: "atLeast", keys: ["income"], values: [1000] };
  const manifest = form({ income: { kind: "number" }, source: text({ appliesWhen }) });
  expect([...leftOut(manifest, { income: "85k" }).keys()]).toEqual([]);
  expect([...leftOut(manifest, { income: 85 }).keys()]).toEqual(["source"]);
});

test("a box that needs an answer is a no before it is touched", () => {
  const appliesWhen = { test: "among", keys: ["married"], values: [false] };
  const manifest = form({ married: { kind: "boolean", untickedIsNo: true }, contact: text({ appliesWhen }) });
  expect([...leftOut(manifest, {}).keys()]).toEqual([]);
});

test("a value that picks a branch does so in any letter case", () => {
  const appliesWhen = { test: "among", keys: ["country"], values: ["USA"] };
  const manifest = form({ country: text({ branchValues: ["USA"] }), state: text({ appliesWhen }) });
  expect([leftOut(manifest, { country: "usa " }).size, leftOut(manifest, { country: "Peru" }).size]).toEqual([0, 1]);
});
