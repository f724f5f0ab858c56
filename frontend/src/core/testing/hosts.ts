// Every kind of host, each on the same form, with the ways in which a person and a page act on it.
// A host whose page may reword or refuse a value shows Code in capitals, and keeps Locked as it is.

import { createFormControl } from "react-hook-form";
import { onTestFinished } from "vitest";
import { getAt, setAt, writeAll } from "../form/paths";
import { asDraft } from "../hosts/draftSource";
import { HandlerHost } from "../hosts/handlerHost";
import { DOM_VALUES } from "../hosts/page/domValues";
import { hookFormValues } from "../hosts/page/hookFormValues";
import { PageDraft } from "../hosts/page/pageDraft";
import { loadCheckedWrite } from "../hosts/page/pageWriter";
import { createSignal } from "../store";
import { form, list, object, text } from "./forms";
import { Tab } from "./tab";

export const FORM = form({
  name: text(),
  count: { kind: "integer" },
  code: text(),
  locked: text(),
  people: list(object({ name: text(), ssn: text({ disclosure: "opt_in" }) })),
});
export const PEOPLE = [
  { name: "Ann", ssn: "111" },
  { name: "Bob", ssn: "222" },
  { name: "Cy", ssn: "333" },
];
const INITIAL = { locked: "fixed", people: PEOPLE };
const IDENTITY = { draftName: "draft" };

/** Each host gives its `draft`, `shown(path)` for what the person sees, and their `type` and `removeRow`. */
export const HOSTS = {
  "a stored draft": async () => {
    const { draft } = new Tab(FORM);
    await draft.reset(INITIAL);
    return {
      draft,
      shown: (path) => draft.get(path),
      type: (path, value) => draft.set(path, value),
      removeRow: (position) => draft.removeRow("people", position),
    };
  },

  "a page's controls": () => {
    const row = (person, at) =>
      `<p>${Object.entries(person).map(([key, value]) => `<input name="people.${at}.${key}" value="${value}">`)}</p>`;
    const element = formElement(`<input name="name"><input name="count"><input name="code">
      <input name="locked" value="fixed" readonly>${PEOPLE.map(row)}`);
    const control = ([key, position, inner]) =>
      inner ? element.querySelectorAll(`p [name$=${inner}]`)[position] : element.querySelector(`[name=${key}]`);
    control(["code"]).addEventListener("input", ({ target }) => {
      target.value = target.value.toUpperCase();
    });
    return {
      draft: pageDraft(element, DOM_VALUES),
      shown: (path) => control(path)?.value,
      type(path, value) {
        control(path).value = value;
        control(path).dispatchEvent(new Event("input", { bubbles: true }));
      },
      removeRow: (position) => element.querySelectorAll("p")[position].remove(),
    };
  },

  "a form library": () => {
    const library = createFormControl({ defaultValues: structuredClone(INITIAL) });
    library.subscribe({
      name: "code",
      formState: { values: true },
      callback({ values: { code } }) {
        if (code && code !== code.toUpperCase()) library.setValue("code", code.toUpperCase());
      },
    });
    return {
      draft: pageDraft(formElement(`<input name="locked" readonly>`), hookFormValues(library)),
      shown: (path) => library.getValues(path.join(".")),
      type: (path, value) => library.setValue(path.join("."), value),
      removeRow: (position) => library.setValue("people", library.getValues("people").toSpliced(position, 1)),
    };
  },

  "a page's fieldHandlers": async () => {
    const page = valuesInMemory(() => document.dispatchEvent(new Event("input")));
    const store = (key) => (value) => page.replace(setAt(page.fields, [key], value));
    const fieldHandlers = {
      ...{ name: store("name"), count: store("count"), people: store("people") },
      code: async (value) => store("code")(value?.toUpperCase()),
      locked: () => {},
    };
    const draft = new HandlerHost(
      { fieldHandlers, getStateHandler: () => page.fields },
      FORM,
      Promise.resolve(INITIAL),
    );
    await draft.refresh();
    return { ...page, draft };
  },

  "a program's own DraftSource": () => {
    const events = createSignal();
    let reading = { fields: INITIAL, revision: 0, epoch: "epoch" };
    const publish = () => {
      reading = { ...reading, fields: page.fields, revision: reading.revision + 1 };
      events.emit({ type: "change" });
    };
    const page = valuesInMemory(publish);
    const source = {
      identity: IDENTITY,
      read: () => reading,
      flush: async () => {},
      subscribe: (listener) => events.subscribe(listener),
      async compareAndSet(_id, decide, declined) {
        const { locked = [], open = [] } = Object.fromEntries(
          Map.groupBy(decide(reading, false), ({ path }) => (path[0] === "locked" ? "locked" : "open")),
        );
        for (const write of locked) declined(write);
        page.replace(writeAll(page.fields, open));
        if (open.length > 0) publish();
      },
    };
    return { ...page, draft: asDraft(source) };
  },
};

export const REWORDING = ["a page's controls", "a form library", "a page's fieldHandlers"];
export const REFUSING = [...REWORDING, "a program's own DraftSource"];

function valuesInMemory(onEdit) {
  const page = {
    fields: INITIAL,
    replace(fields) {
      page.fields = fields;
    },
    shown: (path) => getAt(page.fields, path),
    type(path, value) {
      page.replace(setAt(page.fields, path, value));
      onEdit();
    },
    removeRow: (position) => page.type(["people"], page.fields.people.toSpliced(position, 1)),
  };
  return page;
}

export function formElement(html) {
  const element = document.body.appendChild(document.createElement("form"));
  element.innerHTML = html;
  onTestFinished(() => element.remove());
  return element;
}

/** Makes a box like one with half a date in it: it has no value, and is bad input until it is given one. */
export function halfType(input) {
  const hadValue = input.value !== "";
  input.value = "";
  const usual = Object.getPrototypeOf(input);
  const value = {
    get: () => "",
    set(text) {
      Object.setPrototypeOf(input, usual).value = text;
    },
  };
  Object.setPrototypeOf(input, Object.create(usual, { value, validity: { value: { badInput: true } } }));
  if (hadValue) input.dispatchEvent(new Event("input", { bubbles: true }));
}

export function pageDraft(element, holder, identity = IDENTITY, typedIn = new WeakSet()) {
  const draft = new PageDraft({ form: element, manifest: FORM, identity, holder, typedIn, reloaded: true });
  onTestFinished(() => draft.close());
  return draft;
}

// With fake timers a test cannot wait for an import.
await loadCheckedWrite();
