// @vitest-environment happy-dom

import { expect, test } from "vitest";
import { derive } from ".";
import { bound, drawWidgets, labels, matcherOf, show } from "./testing/pages";

const box = (name, value = "", label = "") => `<label>${label} <input name="${name}" value="${value}"></label>`;
const hidden = (name, value = "") => `<input type="hidden" name="${name}" value="${value}">`;
const read = (markup) => bound(matcherOf(show(markup)));
const item = (label, inner = "<input>") =>
  `<div class="el-form-item"><div class="el-form-item__label">${label}</div><div class="el-form-item__content">${inner}</div></div>`;
const typed = (value) => `<input value="${value}">`;

test("a Django formset is a list, without its management form, ids and template row", () => {
  const form = show(`${box("claim-title", "t")}${hidden("items-TOTAL_FORMS", 2)}
    <div>${hidden("items-0-id", 7)}${box("items-0-cost", "a", "Item 1 cost")}<input type="checkbox" name="items-0-DELETE"></div>
    <div>${box("items-1-cost", "b", "Item 2 cost")}</div>
    <div hidden>${box("items-__prefix__-cost", "c")}</div>`);
  const matcher = matcherOf(form);
  expect(labels(form)).toEqual({ "claim-title": "Claim title", "items.*.cost": "Item cost" });
  expect(bound(matcher)).toEqual({ "claim-title": "t", "items.0.cost": "a", "items.1.cost": "b" });
  const rows = [...matcher.match().children.get("items").children.values()];
  expect(rows.map(({ hasUndeclared }) => hasUndeclared)).toEqual([true, undefined]);
});

test("Rails' nested attributes are rows in the page's order, and a date's three selects are its parts", () => {
  const row = (index, value) => box(`claim[items_attributes][${index}][cost]`, value);
  const part = (n) => `<select name="claim[day(${n}i)]"><option>${n}</option></select>`;
  expect(read(`${row(1767000000000, "a")}${row(0, "b")}<label>Day</label>${part(1)}${part(2)}`)).toEqual({
    "claim.items_attributes.0.cost": "a",
    "claim.items_attributes.1.cost": "b",
    "claim.day.year": "1",
    "claim.day.month": "2",
  });
  expect(derive(document.forms[0]).properties.claim.properties).toMatchObject({
    items_attributes: { title: "Items" },
    day: { title: "Day", properties: { year: { title: "Year" } } },
  });
});

test("PHP's empty brackets count rows", () => {
  expect(
    read(box("tags[]", "a") + box("tags[]", "b") + ["c", "d"].map((v) => box("items[][cost]", v)).join("")),
  ).toEqual({
    "tags.0": "a",
    "tags.1": "b",
    "items.0.cost": "c",
    "items.1.cost": "d",
  });
});

test("ASP.NET's indexes may be any text", () => {
  const row = (index, value) => hidden("Items.Index", index) + box(`Items[${index}].Cost`, value);
  expect(read(row("3f2504e0-4f89-11d3-9a0c-0305e82c3301", "a") + row("x", "b") + box("Home.City", "c"))).toEqual({
    "Items.0.Cost": "a",
    "Items.1.Cost": "b",
    "Home.City": "c",
  });
});

test("numbered questions with their own labels are no list", () => {
  expect(labels(show(box("answers[1]", "", "Age") + box("answers[31]", "", "Town")))).toEqual({
    "answers.1": "Age",
    "answers.31": "Town",
  });
});

test("numbered questions are no list for sharing one label either", () => {
  const question = (n, label) => box(`q[${n}][answer]`, "", label) + box(`q[${n}][note]`, "", "Note");
  expect(labels(show(question(0, "Age") + question(1, "Town")))).toMatchObject({ "q.1.answer": "Town" });
});

test("an ASP.NET model may itself be a list", () => {
  expect(read(box("[0].Cost", "a") + box("[1].Cost", "b"))).toEqual({ "rows.0.Cost": "a", "rows.1.Cost": "b" });
});

test.each([
  ["a template", `<template>${box("items[NEW_RECORD][cost]", "", "Cost")}</template>`],
  ["a hidden row", `<div style="display: none">${box("items-__prefix__-cost", "", "Cost")}</div>`],
  ["a script", `<script type="text/template">${box("items[{{index}}][cost]", "", "Cost")}</script>`],
  ["an attribute", `<div data-prototype='${box("items[__name__][cost]", "", "Cost")}'></div>`],
])("a list with no row is known from %s", (_, markup) => {
  const form = show(markup);
  expect(labels(form)).toEqual({ "items.*.cost": "Cost" });
  expect(bound(matcherOf(form))).toEqual({});
});

test("a template outside the form counts only if the form has its management form", () => {
  const form = show(hidden("items-TOTAL_FORMS", 0));
  form.insertAdjacentHTML(
    "afterend",
    `<template>${box("items-__prefix__-cost")}${box("other-__prefix__-x")}</template>`,
  );
  expect(Object.keys(labels(form))).toEqual(["items.*.cost"]);
});

test("odd and clashing names each get a key of their own", () => {
  const names = ["__proto__", "constructor", "a", "a[b]", "a[]", "toString", "x]y[", "*"];
  const markup = names.map((name, at) => box(name, at)).join("") + box("twice", "p", "P") + box("twice", "q", "Q");
  expect(read(markup)).toEqual({
    proto_field: "0",
    constructor_field: "1",
    a: "2",
    "a_2.b": "3",
    "a_3.0": "4",
    toString: "5",
    "x]y[": "6",
    _field: "7",
    twice: "p",
    twice_2: "q",
  });
});

test("nameless controls get keys from their labels, whatever ids and names were generated", () => {
  const page = (n) => `${item("Full name", `<input id="el-id-${n}-1">`)}
    ${item("Größe", `<div role="radiogroup"><label><input type="radio" name="el-id-${n}-2">S</label><label><input type="radio" name="el-id-${n}-2">M</label></div>`)}
    <label for=":r${n}:">Town</label><input id=":r${n}:">`;
  const first = derive(show(page(1)));
  expect(Object.keys(first.properties)).toEqual(["full_name", "größe", "town"]);
  expect(derive(show(page(2)))).toEqual(first);
});

test("nameless controls of one label get their section in their keys", () => {
  const section = (title, value) => `<h3>${title}</h3><div>${item("Street", typed(value))}${item("City")}</div>`;
  expect(read(section("Billing", "a") + section("Shipping", "b"))).toMatchObject({
    billing_street: "a",
    shipping_street: "b",
  });
});

test("a nameless widget is a field, and its inner box is not", () => {
  const form = show(item("Region", '<div class="el-select"><input role="combobox"></div>'));
  drawWidgets(form, [".el-select", ".el-select", "choice"]);
  expect(labels(form)).toEqual({ region: "Region" });
});

test("repeated nameless groups are rows, also while there is only one", () => {
  const row = (n) =>
    `<div>${item(`Item ${n} name`, typed(`n${n}`))}${item("Cost", typed(`c${n}`))}<button type="button">Remove</button></div>`;
  const page = (...rows) =>
    `${item("Title")}<h3>Expenses</h3>${rows.map(row).join("")}<button type="button">Add expense</button>`;
  const one = derive(show(page(1)));
  const form = show(page(1, 2));
  expect(derive(form, one)).toEqual(one);
  expect(bound(matcherOf(form, one))).toEqual({
    title: "",
    "expenses.0.item_name": "n1",
    "expenses.0.cost": "c1",
    "expenses.1.item_name": "n2",
    "expenses.1.cost": "c2",
  });
});

test("a table's rows of nameless boxes are rows", () => {
  const row = (value) => `<tr><td>${typed(value)}</td><td><input></td></tr>`;
  const table = `<table><thead><tr><th>What</th><th>Cost</th></tr></thead><tbody>${row("a")}${row("b")}</tbody></table>`;
  expect(read(table)).toMatchObject({ "rows.0.what": "a", "rows.1.what": "b" });
});

test("two lines of an address are no rows", () => {
  expect(Object.keys(read(item("Address line 1") + item("Address line 2")))).toEqual([
    "address_line_1",
    "address_line_2",
  ]);
});
