// A page's form with a ledger on it, under fake timers, for tests of what a write does to the page.

import { beforeEach, onTestFinished, vi } from "vitest";
import { disclose } from "../form/disclose";
import { slotsOf } from "../form/slots";
import { DOM_VALUES } from "../hosts/page/domValues";
import { PageDraft } from "../hosts/page/pageDraft";
import { Ledger } from "../patches/ledger";
import { tabStorage } from "../webStorage";
import { form, set } from "./forms";
import { formElement } from "./hosts";

export function withFakeTimers() {
  beforeEach(() => {
    sessionStorage.clear();
    vi.useFakeTimers();
    return () => vi.useRealTimers();
  });
}

export const pass = (milliseconds) => vi.advanceTimersByTimeAsync(milliseconds);

/** `script` is the page's own, and is given its controls by name. */
export async function writtenPage(fields, html, script = () => {}) {
  const element = formElement(html);
  const box = (name) => element.querySelector(`[name="${name}"]`);
  await script(box, element);
  const manifest = form(fields);
  const identity = { draftName: "draft" };
  const options = { form: element, manifest, identity, holder: DOM_VALUES, typedIn: new WeakSet(), reloaded: true };
  const draft = new PageDraft(options);
  onTestFinished(() => draft.close());
  const host = { draft, focused: () => [] };
  const ledger = new Ledger({ host, manifest, storage: tabStorage, key: "journal", mayWrite: () => true });
  const edits = [];
  draft.subscribe((event) => event.type === "edit" && edits.push(event.name));
  let patches = 0;
  const outcome = () => Object.fromEntries(ledger.find(`${patches}`).changes.map(({ name, state }) => [name, state]));
  const page = {
    ...{ element, box, draft, ledger, edits, outcome },
    isStopped: false,
    values: (...names) => names.map((name) => box(name)?.value),
    /** Starts a patch, and lets no time pass. */
    begin(values) {
      const id = `${++patches}`;
      ledger.remember(id, disclose(manifest, draft.read(), [...slotsOf(manifest).keys()]).base);
      const operations = Object.entries(values).map(([name, value]) => set(name, value));
      void ledger.receive({ id, operations, baseKey: id, obstacle: () => (page.isStopped ? "stopped" : undefined) });
      return pass(0);
    },
    async patch(values) {
      await page.begin(values);
      await pass(20_000);
      return outcome();
    },
    async undo() {
      await Promise.all([ledger.undo(`${patches}`), pass(20_000)]);
      return outcome();
    },
    type(name, value) {
      box(name).focus();
      box(name).value = value;
      box(name).dispatchEvent(new Event("input", { bubbles: true }));
    },
    leave() {
      draft.close();
      element.remove();
    },
  };
  return page;
}
