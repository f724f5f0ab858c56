// What a form holds outside its shared fields, which the site may repeat in a shared field's error or options. It is
// looked at only to be cut out of those, and is neither kept nor sent.

import { type Control, isTickable } from "../core/hosts/page/match";
import { selectOf } from "../core/hosts/page/options";
import { attempt, widgetOf } from "../core/hosts/page/widget";

/** A shorter hidden value, such as "create" or an id, is in the site's own sentences by chance. */
const SHORTEST_HIDDEN = 8;

/** A server that refuses a form puts what it was sent in the markup. Its errors quote that, whatever is typed since. */
function textsIn(control: Control): string[] {
  const widget = widgetOf(control);
  if (widget?.kind.startsWith("choice") || selectOf(control) || isTickable(control)) return [];
  const texts = [widget && attempt(() => widget.get()), control.value, control.defaultValue];
  const shortest = control.type === "hidden" && !widget ? SHORTEST_HIDDEN : 1;
  return texts.filter((text): text is string => typeof text === "string" && text.length >= shortest);
}

/** The texts in those of `controls` that are not shared, less any that a shared one holds too. */
export function unsharedTexts(controls: Control[], shared: Control[]): string[] {
  const isShared = new Set(shared);
  const known = new Set(shared.flatMap((control) => [control.value, selectOf(control)?.selectedOptions[0]?.text]));
  const others = controls.filter((one) => !isShared.has(one));
  return [...new Set(others.flatMap(textsIn))].filter((text) => !known.has(text));
}
