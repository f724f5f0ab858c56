// Which control is which field, by the rule of `codraft forms check --html`: the field's element id, or else a name
// such as `address.city`, `address[city]` or `tags[]`. A control that matches nothing is never looked at again, and
// neither is a password box, a file input or the control of a `never` field.

import { inside } from "../../form/slots";
import type { Field, FormManifest } from "../../generated/wire";

/** Or a select, a textarea or a custom element, of which only the shared properties are used. */
export type Control = HTMLInputElement;

/** A field's controls, and those of its parts. The parts of a list are its rows, in the page's order. */
export interface Bound {
  controls: Control[];
  parts: Map<string, Bound>;
  /** The page shows it as a password, whatever the form says. */
  secret?: boolean;
}

type Step = { key: string; field: Field };
type Parent = Pick<Field, "children" | "item">;

const STEP = /^\.?(?:\[([^\]]*)\]|((?:\\.|[^.[\\])+))/;
const NO_FIELDS = ["submit", "button", "reset", "image", "file"];
const ANY_ROW = "";

/** "Show password" turns one into a text box. */
const passwords = new WeakSet<Element>();
const routesById = new WeakMap<FormManifest, Map<string, Step[]>>();

function named(parent: Parent, name: string): Step[] | undefined {
  const whole = parent.children.find(({ key }) => key === name);
  if (whole) return [{ key: name, field: whole }];
  if (!name) return [];
  const match = STEP.exec(name);
  if (!match) return undefined;
  const key = (match[1] ?? match[2] ?? "").replace(/\\(.)/g, "$1");
  const field = parent.item && /^(\d*|\*)$/.test(key) ? parent.item : parent.children.find((one) => one.key === key);
  const rest = field && named(field, name.slice(match[0].length));
  return rest && [{ key: parent.item && key === "*" ? ANY_ROW : key, field }, ...rest];
}

function byId(manifest: FormManifest): Map<string, Step[]> {
  const walk = (field: Field, before: Step[], key: string): [string, Step[]][] => {
    const route = [...before, { key, field }];
    return [[field.uiId, route], ...inside(field).flatMap((one) => walk(one, route, field.item ? ANY_ROW : one.key))];
  };
  const routes = routesById.get(manifest) ?? new Map(manifest.fields.flatMap((field) => walk(field, [], field.key)));
  routesById.set(manifest, routes);
  return routes;
}

function routeOf(manifest: FormManifest, control: Control): Step[] | undefined {
  const name = control.getAttribute("name");
  // A nameless control may have its field's id on something around it.
  const id = name ? control.id : control.closest("[id]")?.id;
  return byId(manifest).get(id ?? "") ?? (name ? named({ children: manifest.fields, item: null }, name) : undefined);
}

/** A control that is named "elements" hides the form's own property. */
function elementsOf(form: HTMLFormElement): HTMLFormControlsCollection {
  return Reflect.get(HTMLFormElement.prototype, "elements", form);
}

function controlsOf(form: HTMLFormElement): Control[] {
  const custom = [...form.querySelectorAll("[name]")].filter((one) => one.localName.includes("-"));
  return ([...new Set([...elementsOf(form), ...custom])] as Control[]).filter(
    (one) => /^(input|select|textarea)$|-/.test(one.localName) && !NO_FIELDS.includes(one.type),
  );
}

export function isTickable({ type }: Control): boolean {
  return type === "checkbox" || type === "radio";
}

/** A group of boxes or a multi-select is a whole list. Other controls that repeat a list's name are its rows. */
function settle(route: Step[], control: Control, repeated: boolean): Step[] {
  const [parent, last] = [route.at(-2), route.at(-1)];
  const chooses = control.type === "select-multiple" || isTickable(control);
  if (chooses && parent?.field.item && !last?.field.item && last?.field.kind !== "boolean") return route.slice(0, -1);
  return !chooses && repeated && last?.field.item ? [...route, { key: ANY_ROW, field: last.field.item }] : route;
}

export function notePasswords(form: HTMLFormElement): void {
  for (const box of form.querySelectorAll("input[type=password]")) passwords.add(box);
}

function matchControls(manifest: FormManifest, form: HTMLFormElement): Bound {
  const root: Bound = { controls: [], parts: new Map() };
  const byName = Map.groupBy(controlsOf(form), (control) => control.getAttribute("name") || control);
  const rows = new Map<Bound, Map<unknown, number>>();
  for (const [name, all] of byName) {
    // Frameworks put a hidden "0" before a checkbox, to be sent when it is not ticked.
    const shown = all.filter(({ type }) => type !== "hidden");
    const group = shown[0] ? shown : all;
    for (const control of group) {
      const route = routeOf(manifest, control);
      if (!route || route.some(({ field }) => field.disclosure === "never")) continue;
      let bound = root;
      for (const { key } of settle(route, control, group.length > 1)) {
        let place = key;
        if (key === ANY_ROW) {
          const seen = rows.get(bound) ?? new Map<unknown, number>();
          place = String(seen.get(name) ?? 0);
          rows.set(bound, seen.set(name, Number(place) + 1));
        }
        const part = bound.parts.get(place) ?? { controls: [], parts: new Map() };
        bound.parts.set(place, part);
        bound = part;
      }
      if (control.type === "password") passwords.add(control);
      if (passwords.has(control)) bound.secret = true;
      else bound.controls.push(control);
    }
  }
  return root;
}

/** Gives the form as it stands at each call. Matching is too slow for every keystroke, so it waits for a change. */
export function createMatcher(manifest: FormManifest, form: HTMLFormElement, signal: AbortSignal): () => Bound {
  let known: { root: Bound; count: number } | undefined;
  const changes = new MutationObserver(() => {
    known = undefined;
  });
  changes.observe(form, { subtree: true, childList: true, attributeFilter: ["name", "id", "type", "multiple"] });
  signal.addEventListener("abort", () => changes.disconnect());
  return () => {
    // The count notices controls that stand outside the form, and name it in a `form` attribute.
    const count = elementsOf(form).length;
    if (signal.aborted || changes.takeRecords()[0] || known?.count !== count) {
      known = { root: matchControls(manifest, form), count };
    }
    return known.root;
  };
}

export function boundAt(root: Bound, path: readonly (string | number)[]): Bound | undefined {
  return path.reduce<Bound | undefined>((bound, key) => bound?.parts.get(String(key)), root);
}

export function allControls(bound: Bound | undefined): Control[] {
  return bound ? [...bound.controls, ...[...bound.parts.values()].flatMap(allControls)] : [];
}
