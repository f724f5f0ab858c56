// Makes a widget of each element that the site has registered with `Codraft.field`. A site's `get` and `set` deal in
// values, and a widget in what the person sees, so an option's value is turned into its words and back.

import { same } from "../../core/form/canonical";
import { isCleared } from "../../core/form/values";
import { textOf } from "../../core/hosts/page/values";
import { type Adapter, attempt, type Widget, type WidgetKind, type WidgetValue } from "../../core/hosts/page/widget";
import { type SiteField, siteFields } from "./siteFields";

const KINDS: Record<string, WidgetKind> = {
  string: "text",
  integer: "number",
  array: "choices",
  "date-time": "dateTime",
};
const NATIVE = "input[name], select[name], textarea[name]";

/** A widget keeps its identity for as long as its registration stands. */
const made = new WeakMap<Element, { given: SiteField; widget: Widget }>();

function kindOf({ type, options }: SiteField, value: unknown): WidgetKind {
  const stated = type && (KINDS[type] ?? (type as WidgetKind));
  if (stated === "choices" || (!stated && Array.isArray(value))) return "choices";
  if (options) return "choice";
  return stated ?? (typeof value === "boolean" ? "boolean" : typeof value === "number" ? "number" : "text");
}

/** The control that the site gets, if the element has just one inside it. Its name is then the field's. */
function controlOf(element: HTMLElement, { name }: SiteField): HTMLElement {
  const inside = element.querySelectorAll<HTMLElement>(NATIVE);
  return !name && !element.hasAttribute("name") && inside.length === 1 && inside[0] ? inside[0] : element;
}

function widgetFor(element: HTMLElement, given: SiteField): Widget {
  let hasFailed = false;
  let hasWarned = false;
  const value = () => {
    try {
      hasFailed = false;
      return given.get(element);
    } catch (error) {
      // It is asked on every keystroke, and one message is enough.
      if (!hasWarned) console.error(error);
      hasFailed = hasWarned = true;
      return undefined;
    }
  };
  const options = () => {
    const listed =
      typeof given.options === "function" ? attempt(() => (given.options as CallableFunction)(element)) : given.options;
    if (!Array.isArray(listed)) return undefined;
    return listed.map((one): { value: unknown; label: string } =>
      typeof one === "object" ? { value: one.value, label: String(one.label) } : { value: one, label: String(one) },
    );
  };
  const kind = kindOf(given, value());
  const wordsFor = (one: unknown) =>
    options()?.find((option) => textOf(option.value) === textOf(one))?.label ?? textOf(one);
  const valueFor = (one: unknown) => {
    const all = options() ?? [];
    const words = textOf(one).toLowerCase();
    const option =
      all.find((other) => same(other.value, one)) ??
      all.find((other) => other.label.toLowerCase() === words) ??
      all.find((other) => textOf(other.value) === textOf(one));
    return option ? option.value : one;
  };
  const set = (typed: unknown) => {
    if (kind === "choices") return given.set([typed ?? []].flat().map(valueFor), element);
    if (kind === "boolean") return given.set(typed === true, element);
    return given.set(isCleared(typed) ? null : valueFor(typed), element);
  };
  return {
    control: controlOf(element, given),
    element,
    kind,
    name: given.name,
    label: given.label,
    get(): WidgetValue {
      const now = value();
      if (kind === "boolean") return now === true;
      if (Array.isArray(now)) return now.map(wordsFor);
      return isCleared(now) ? undefined : wordsFor(now);
    },
    set: (shown) => set(kind === "number" && shown ? Number(shown) : shown),
    setTyped(typed) {
      // The site's `set` is never given something that is none of its options.
      const all = options();
      const isOption = (one: unknown) => all?.some((option) => same(option.value, valueFor(one)));
      return !all || isCleared(typed) || [typed].flat().every(isOption) ? set(typed) : undefined;
    },
    // A field that cannot be read cannot be checked or put back.
    isLocked() {
      value();
      return hasFailed || element.matches(":disabled, [aria-disabled=true]");
    },
    options: given.options && (() => options()?.map(({ value, label }) => ({ value: textOf(value), label }))),
    onChange(listener) {
      // The site tells of no change, so its value is compared after whatever the person does in the element.
      let last = textOf(value());
      const compare = () => {
        const now = textOf(value());
        if (now !== last) listener();
        last = now;
      };
      for (const type of ["pointerdown", "keydown"])
        element.addEventListener(
          type,
          () => {
            last = textOf(value());
          },
          true,
        );
      for (const type of ["click", "pointerup", "keyup"])
        element.addEventListener(type, () => setTimeout(compare), true);
    },
  };
}

export const adapter: Adapter = (form) =>
  [...siteFields].flatMap(([selector, given]) => {
    const elements = attempt(() => [...form.querySelectorAll<HTMLElement>(selector)]) ?? [];
    return elements.map((element) => {
      const known = made.get(element);
      const widget = known?.given === given ? known.widget : widgetFor(element, given);
      made.set(element, { given, widget });
      return widget;
    });
  });
