// What a form holds outside its shared fields, which the site may repeat in a shared field's error or options. It is
// looked at only to be cut out of those, and is neither kept nor sent.

import { type Control, controlsOf, isTickable } from "../core/hosts/page/match";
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

/** The texts in every box but these, and that none of these holds too. */
export function unsharedTexts(form: HTMLFormElement, shared: Control[], { withHidden }: { withHidden: boolean }) {
  const isShared = new Set(shared);
  const known = new Set(shared.flatMap((control) => [control.value, selectOf(control)?.selectedOptions[0]?.text]));
  const others = controlsOf(form).filter((one) => !isShared.has(one));
  const boxes = others.filter((one) => withHidden || one.type !== "hidden" || widgetOf(one));
  return [...new Set(boxes.flatMap(textsIn))].filter((text) => !known.has(text));
}
