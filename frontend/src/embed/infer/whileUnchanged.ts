// The matcher asks about one control at a time, and each answer takes a look at the whole form.

import { widgetsIn } from "../../core/hosts/page/widget";

let last: { inputs: unknown[]; result: unknown; changes: MutationObserver } | undefined;

function forget(): void {
  last?.changes.disconnect();
  last = undefined;
}

/** Keeps a result until the form or `input` changes, or the present task's work is done. */
export function whileUnchanged<T>(form: HTMLFormElement, input: unknown, compute: () => T): T {
  const inputs = [form, input, widgetsIn(form)];
  if (!last || last.changes.takeRecords()[0] || last.inputs.some((one, at) => one !== inputs[at])) {
    forget();
    const changes = new MutationObserver(forget);
    // A control may stand outside its form.
    changes.observe(form.getRootNode(), { subtree: true, childList: true, attributes: true, characterData: true });
    last = { inputs, result: compute(), changes };
    queueMicrotask(forget);
  }
  return last.result as T;
}
