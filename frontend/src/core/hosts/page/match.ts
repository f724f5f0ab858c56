// Which control is which field, by the rule of `codraft forms check --html`: the field's element id, or else a name
// such as `address.city`, `address[city]` or `tags[]`. A control that matches nothing is never looked at again, and
// neither is a password box, a file input or the control of a `never` field.

import type { Path } from "../../form/paths";
import { childOf, inside } from "../../form/slots";
import type { Field, FormManifest } from "../../generated/wire";
import { type Widget, widgetAround, widgetOf, widgetsIn } from "./widget";

/** Or a select, a textarea or a custom element, of which only the shared properties are used. */
export type Control = HTMLInputElement;

/** A field's controls, and those of its children. The children of a list are its rows, in the page's order. */
export interface Matched {
  controls: Control[];
  children: Map<string, Matched>;
  /** The page shows it as a password, whatever the form says. */
  secret?: boolean;
  /** A row has a control that is no field, such as a hidden database id. */
  hasUndeclared?: boolean;
}

/** Where a derived form has a control. A step into a list is any name for the row, which its other controls share. */
export type PathOf = (control: Control) => Path | undefined;

type RouteStep = { key: string; field: Field };
type Parent = Pick<Field, "children" | "item">;

const STEP = /^\.?(?:\[([^\]]*)\]|((?:\\.|[^.[\\])+))/;
const NO_FIELDS = ["submit", "button", "reset", "image", "file"];
const LAST_STEP = /(\[[^\]]*\]|\.[^.[\]]*)$/;
/** The key of a row whose name has no number, as in `tags[]`. */
const ANY_ROW = "";

/** Every box that has ever been a password box, because "Show password" turns one into a text box. */
const passwords = new WeakSet<Element>();
const routesById = new WeakMap<FormManifest, Map<string, RouteStep[]>>();

/** The fields that a control's name goes through, from the outermost. */
function routeByName(parent: Parent, name: string): RouteStep[] | undefined {
  const whole = parent.children.find(({ key }) => key === name);
  if (whole) return [{ key: name, field: whole }];
  if (!name) return [];
  const match = STEP.exec(name);
  if (!match) return undefined;
  const key = (match[1] ?? match[2] ?? "").replace(/\\(.)/g, "$1");
  const field = parent.item && /^(\d*|\*)$/.test(key) ? parent.item : parent.children.find((one) => one.key === key);
  const rest = field && routeByName(field, name.slice(match[0].length));
  return rest && [{ key: parent.item && key === "*" ? ANY_ROW : key, field }, ...rest];
}

function routesOfIds(manifest: FormManifest): Map<string, RouteStep[]> {
  const walk = (field: Field, before: RouteStep[], key: string): [string, RouteStep[]][] => {
    const route = [...before, { key, field }];
    return [[field.uiId, route], ...inside(field).flatMap((one) => walk(one, route, field.item ? ANY_ROW : one.key))];
  };
  const routes = routesById.get(manifest) ?? new Map(manifest.fields.flatMap((field) => walk(field, [], field.key)));
  routesById.set(manifest, routes);
  return routes;
}

/** The fields along a path, as far as the form has them. */
function routeAlong(parent: Parent, [step, ...rest]: Path): RouteStep[] {
  const key = String(step);
  const field = step === undefined ? undefined : (parent.item ?? parent.children.find((one) => one.key === key));
  return field ? [{ key, field }, ...routeAlong(field, rest)] : [];
}

function routeOf(manifest: FormManifest, control: Control, pathOf?: PathOf): RouteStep[] | undefined {
  if (control.closest("[data-codraft-ignore]")) return undefined;
  if (pathOf) {
    const path = pathOf(control);
    const route = routeAlong({ children: manifest.fields, item: null }, path ?? []);
    return route.length === path?.length ? route : undefined;
  }
  const name = control.getAttribute("name");
  // A nameless control may have its field's id on something around it.
  const id = name ? control.id : control.closest("[id]")?.id;
  return (
    routesOfIds(manifest).get(id ?? "") ??
    (name ? routeByName({ children: manifest.fields, item: null }, name) : undefined)
  );
}

function isNever(route: RouteStep[]): boolean {
  return route.some(({ field }) => field.disclosure === "never");
}

/** A control that is named "elements" hides the form's own property. */
export function elementsOf(form: HTMLFormElement): HTMLFormControlsCollection {
  return Reflect.get(HTMLFormElement.prototype, "elements", form);
}

/** In the page's order. A widget is there once, as its `control`, and its inner parts are not. */
export function controlsOf(form: HTMLFormElement): Control[] {
  const custom = [...form.querySelectorAll("[name]")].filter((one) => one.localName.includes("-"));
  const native = ([...elementsOf(form), ...custom] as Control[]).filter(
    (one) =>
      /^(input|select|textarea)$|-/.test(one.localName) && !NO_FIELDS.includes(one.type) && !widgetAround(form, one),
  );
  const controls = new Set([...native, ...widgetsIn(form).map(({ control }) => control as Control)]);
  return [...controls].sort((one, other) =>
    one.compareDocumentPosition(other) & Node.DOCUMENT_POSITION_FOLLOWING ? -1 : 1,
  );
}

export function isTickable({ type }: Control): boolean {
  return type === "checkbox" || type === "radio";
}

/** A group of boxes or a multi-select is a whole list. Other controls that repeat a list's name are its rows. */
function adjustForLists(route: RouteStep[], control: Control, repeated: boolean): RouteStep[] {
  const [parent, last] = [route.at(-2), route.at(-1)];
  const chooses = control.type === "select-multiple" || isTickable(control) || widgetOf(control)?.kind === "choices";
  const isItemOfList = parent?.field.item && !last?.field.item;
  if (chooses && isItemOfList && last?.field.kind !== "boolean") return route.slice(0, -1);
  if (!chooses && repeated && last?.field.item) return [...route, { key: ANY_ROW, field: last.field.item }];
  return route;
}

export function wasPassword(control: Element): boolean {
  return passwords.has(control);
}

export function notePasswords(form: HTMLFormElement): void {
  for (const box of form.querySelectorAll("input[type=password]")) passwords.add(box);
}

/** The password boxes, and the controls of `never` fields. */
export function secretControlsOf(manifest: FormManifest, form: HTMLFormElement, pathOf?: PathOf): Control[] {
  notePasswords(form);
  return controlsOf(form).filter(
    (control) => passwords.has(control) || isNever(routeOf(manifest, control, pathOf) ?? []),
  );
}

function matchControls(manifest: FormManifest, form: HTMLFormElement, pathOf?: PathOf): Matched {
  const root: Matched = { controls: [], children: new Map() };
  const byName = Map.groupBy(controlsOf(form), (control) => control.getAttribute("name") || control);
  /** For each list, how many rows each repeated name has had so far. */
  const rows = new Map<Matched, Map<unknown, number>>();
  const unmatched: Control[] = [];
  for (const [name, all] of byName) {
    // Frameworks put a hidden "0" before a checkbox, to be sent when it is not ticked.
    const shown = all.filter((one) => one.type !== "hidden" || widgetOf(one));
    const group = shown[0] ? shown : all;
    for (const control of group) {
      const route = routeOf(manifest, control, pathOf);
      if (!route) unmatched.push(control);
      if (!route || isNever(route)) continue;
      let matched = root;
      for (const { key } of pathOf ? route : adjustForLists(route, control, group.length > 1)) {
        let place = key;
        if (key === ANY_ROW) {
          const seen = rows.get(matched) ?? new Map<unknown, number>();
          place = String(seen.get(name) ?? 0);
          rows.set(matched, seen.set(name, Number(place) + 1));
        }
        const child = matched.children.get(place) ?? { controls: [], children: new Map() };
        matched.children.set(place, child);
        matched = child;
      }
      if (control.type === "password") passwords.add(control);
      if (passwords.has(control)) matched.secret = true;
      else matched.controls.push(control);
    }
  }
  for (const control of unmatched) {
    const parentName = control.getAttribute("name")?.replace(LAST_STEP, "") ?? "";
    const route = routeByName({ children: manifest.fields, item: null }, parentName) ?? [];
    const parentPath = route.map(({ key }) => key);
    const parent = matchedAt(root, parentPath);
    const isRow = Boolean(route.at(-2)?.field.item);
    if (parent && isRow) parent.hasUndeclared = true;
  }
  return root;
}

/** Gives the form as it stands at each call. Matching is too slow for every keystroke, so it waits for a change. */
export function createMatcher(
  presentManifest: FormManifest | (() => FormManifest),
  form: HTMLFormElement,
  signal: AbortSignal,
  onControlsChanged: () => void,
  pathOf?: PathOf,
): () => Matched {
  let known: { root: Matched; count: number; manifest: FormManifest; widgets: readonly Widget[] } | undefined;
  let elements = [...elementsOf(form)];
  const tellOfChange = () => {
    const before = elements;
    elements = [...elementsOf(form)];
    const isSame = before.length === elements.length && before.every((one, at) => one === elements[at]);
    if (!isSame && !signal.aborted) onControlsChanged();
  };
  const changes = new MutationObserver(() => {
    known = undefined;
    tellOfChange();
  });
  changes.observe(form, { subtree: true, childList: true, attributeFilter: ["name", "id", "type", "multiple"] });
  signal.addEventListener("abort", () => changes.disconnect());
  return () => {
    // The count notices controls that stand outside the form, and name it in a `form` attribute.
    const count = elementsOf(form).length;
    const manifest = typeof presentManifest === "function" ? presentManifest() : presentManifest;
    const widgets = widgetsIn(form);
    const hasChanged = signal.aborted || changes.takeRecords()[0];
    if (hasChanged || known?.count !== count || known.manifest !== manifest || known.widgets !== widgets) {
      known = { root: matchControls(manifest, form, pathOf), count, manifest, widgets };
      // The observer will not hear of the records that were taken here.
      queueMicrotask(tellOfChange);
    }
    return known.root;
  };
}

export function matchedAt(root: Matched, path: Path): Matched | undefined {
  return path.reduce<Matched | undefined>((matched, key) => matched?.children.get(String(key)), root);
}

export function allControls(matched: Matched | undefined): Control[] {
  return matched ? [...matched.controls, ...[...matched.children.values()].flatMap(allControls)] : [];
}

/** Each control of a field, with the path of the innermost field that it holds. Rows are counted as the page has them. */
export function controlsByPath(field: Field | undefined, matched: Matched | undefined, path: Path): [Path, Control][] {
  if (!field || !matched) return [];
  const inChildren = [...matched.children].flatMap(([key, child], position) => {
    const step = field.item ? position : key;
    return controlsByPath(childOf(field, step), child, [...path, step]);
  });
  return [...matched.controls.map((control): [Path, Control] => [path, control]), ...inChildren];
}
