// Which control is which field, by the rule of `codraft forms check --html`: the field's element id, or else a name
// such as `address.city`, `address[city]`, `items-0-cost` or `tags[]`. A nameless control may match by its label. The
// value of a control that matches nothing is never read, and neither is that of a password box, a file input or the
// control of a `never` field.

import type { Path } from "../../form/paths";
import { childOf, inside } from "../../form/slots";
import type { Field, FormManifest } from "../../generated/wire";
import { controlsOfDeletedRows, deletionMarksIn, isSet } from "./deletedRows";
import { FIELD, groupLabelOf, HEADING, labelOf, markedAround, ownNameOf } from "./labels";
import { widgetAround, widgetOf, widgetsIn } from "./widget";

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
const LAST_STEP = /(\[[^\]]*\]|\.[^.[\]]*|-[^-.[\]]*)$/;
/** The attributes that say which field a control is, and those by which a page hides a row. */
const BINDING = [
  "name",
  "id",
  "type",
  "multiple",
  "aria-label",
  "placeholder",
  "data-codraft-ignore",
  "data-codraft-disclosure",
];
const LOOKS = ["class", "style", "hidden"];
const WORDING = `label,legend,th,${HEADING},[class*=label],[class*=Label],[id*=label]`;
/** The key of a row whose name has no number, as in `tags[]`. */
const ANY_ROW = "";

/** Every box that has ever been a password box, because "Show password" turns one into a text box. */
const passwords = new WeakSet<Element>();
const routesById = new WeakMap<FormManifest, Map<string, RouteStep[]>>();

/** Django joins a form's prefix, a row's number and a field's name with dashes. */
function routeByDashes(parent: Parent, name: string): RouteStep[] | undefined {
  for (const field of parent.item ? [parent.item] : parent.children) {
    const key = parent.item ? /^\d+/.exec(name)?.[0] : field.key;
    const isPrefix = key && name.startsWith(`${key}-`) && name.length > key.length + 1;
    const rest = isPrefix && routeByName(field, name.slice(key.length + 1));
    if (rest) return [{ key, field }, ...rest];
  }
  return undefined;
}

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
  if (!rest) return routeByDashes(parent, name);
  return [{ key: parent.item && key === "*" ? ANY_ROW : key, field }, ...rest];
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

function routeToParent(manifest: FormManifest, control: Control, pathOf?: PathOf): RouteStep[] {
  const top = { children: manifest.fields, item: null };
  if (pathOf) return routeAlong(top, pathOf(control)?.slice(0, -1) ?? []);
  return routeByName(top, ownNameOf(control).replace(LAST_STEP, "")) ?? [];
}

function declaredRoute(manifest: FormManifest, control: Control): RouteStep[] | undefined {
  const name = ownNameOf(control);
  // A nameless control may have its field's id on something around it.
  const id = name ? control.id : control.closest("[id]")?.id;
  const byName = (one: string | null) =>
    one ? routeByName({ children: manifest.fields, item: null }, one) : undefined;
  return routesOfIds(manifest).get(id ?? "") ?? byName(name || control.getAttribute("name"));
}

/** Nameless controls take the free field whose title or key is their label, where that leaves no doubt. */
function addRoutesByLabel(manifest: FormManifest, routes: Map<Control, RouteStep[] | undefined>): void {
  const bound = new Set([...routes.values()].flatMap((route) => route?.map(({ field }) => field) ?? []));
  const free = [...routesOfIds(manifest).values()].filter(
    (route) => !route.some(({ key }) => key === ANY_ROW) && !route.at(-1)?.field.children[0],
  );
  const folded = (text: string) => text.replace(/[^\p{L}\p{N}]/gu, "").toLowerCase();
  const called = (label: string) =>
    free.filter((route) => {
      const { field } = route.at(-1) as RouteStep;
      return label && !bound.has(field) && [field.label, field.key].map(folded).includes(folded(label));
    });
  const nameless = [...routes.keys()].filter(
    (one) => !routes.get(one) && !ownNameOf(one) && (one.type !== "hidden" || widgetOf(one)),
  );
  const byRoute = Map.groupBy(nameless, (control) => {
    const own = called(labelOf(control) || (control.getAttribute("placeholder") ?? ""));
    const ofGroup = () => called(groupLabelOf(control)).filter((route) => route.at(-1)?.field.item);
    const found = own[0] || control.type !== "checkbox" ? own : ofGroup();
    return found.length === 1 ? found[0] : undefined;
  });
  for (const [route, controls] of byRoute) {
    const areOptions = controls.every((one) => one.type === "radio" || (isTickable(one) && route?.at(-1)?.field.item));
    if (controls.length === 1 || areOptions) for (const control of controls) routes.set(control, route);
  }
}

function routesOf(manifest: FormManifest, controls: Control[], pathOf?: PathOf): Map<Control, RouteStep[] | undefined> {
  const derivedRoute = (path: Path | undefined) => {
    const route = routeAlong({ children: manifest.fields, item: null }, path ?? []);
    return route.length === path?.length ? route : undefined;
  };
  const heeded = controls.filter((control) => !markedAround(control, "data-codraft-ignore"));
  const routes = new Map(heeded.map((one) => [one, pathOf ? derivedRoute(pathOf(one)) : declaredRoute(manifest, one)]));
  if (!pathOf) addRoutesByLabel(manifest, routes);
  return routes;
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
  const controls = controlsOf(form);
  const routes = routesOf(manifest, controls, pathOf);
  return controls.filter((control) => passwords.has(control) || isNever(routes.get(control) ?? []));
}

function matchControls(manifest: FormManifest, controls: Control[], pathOf?: PathOf): Matched {
  const root: Matched = { controls: [], children: new Map() };
  const deleted = new Set(controlsOfDeletedRows(controls));
  const present = controls.filter((control) => !deleted.has(control));
  const routes = routesOf(manifest, present, pathOf);
  const byName = Map.groupBy(present, (control) => ownNameOf(control) || control);
  /** For each list, how many rows each repeated name has had so far. */
  const rows = new Map<Matched, Map<unknown, number>>();
  const unmatched: Control[] = [];
  for (const [name, all] of byName) {
    // Frameworks put a hidden "0" before a checkbox, to be sent when it is not ticked.
    const shown = all.filter((one) => one.type !== "hidden" || widgetOf(one));
    const group = shown[0] ? shown : all;
    for (const control of group) {
      const route = routes.get(control);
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
    const route = routeToParent(manifest, control, pathOf);
    const parentPath = route.map(({ key }) => key);
    const parent = matchedAt(root, parentPath);
    const isRow = Boolean(route.at(-2)?.field.item);
    if (parent && isRow) parent.hasUndeclared = true;
  }
  return root;
}

interface Known {
  root: Matched;
  /** All that the match depends on and that no mutation tells of. */
  inputs: unknown[];
  /** The controls that mark a row as deleted. */
  marks: Control[];
  hasNameless: boolean;
}

/** Error messages, counters and classes come and go with keystrokes, and change no match. */
function mayChangeMatch(change: MutationRecord, { marks, hasNameless }: Known): boolean {
  const target = change.target instanceof Element ? change.target : change.target.parentElement;
  if (change.attributeName) {
    const isLook = LOOKS.includes(change.attributeName);
    return !isLook || (marks.some(isSet) && target?.querySelector("[name]") != null);
  }
  const moved = [...change.addedNodes, ...change.removedNodes].filter((node) => node instanceof Element);
  const hasMoved = (selector: string) => moved.some((one) => one.matches(selector) || one.querySelector(selector));
  // A framework may keep a nameless box for the wizard's next step, and only change the words around it.
  return hasMoved(`${FIELD},[name]`) || (hasNameless && (hasMoved(WORDING) || target?.closest(WORDING) != null));
}

/** Gives the form as it stands at each call. Matching is too slow for every keystroke, so it waits for a change. */
export function createMatcher(
  presentManifest: FormManifest | (() => FormManifest),
  form: HTMLFormElement,
  signal: AbortSignal,
  onControlsChanged: () => void,
  pathOf?: PathOf,
): () => Matched {
  let known: Known | undefined;
  const presentElements = () => {
    const all = [...elementsOf(form)] as Control[];
    return [...all, ...controlsOfDeletedRows(all)];
  };
  let elements = presentElements();
  const tellOfChange = () => {
    const before = elements;
    elements = presentElements();
    if (!sameMembers(before, elements) && !signal.aborted) onControlsChanged();
  };
  const isStale = (records: MutationRecord[]) => records.some((one) => !known || mayChangeMatch(one, known));
  const changes = new MutationObserver((records) => {
    if (!isStale(records)) return;
    known = undefined;
    tellOfChange();
  });
  changes.observe(form, {
    subtree: true,
    childList: true,
    characterData: true,
    attributeFilter: [...BINDING, ...LOOKS],
  });
  signal.addEventListener("abort", () => changes.disconnect());
  return () => {
    const manifest = typeof presentManifest === "function" ? presentManifest() : presentManifest;
    // The count notices controls that stand outside the form, and name it in a `form` attribute.
    const inputsWith = (marks: Control[]) => [manifest, widgetsIn(form), elementsOf(form).length, ...marks.map(isSet)];
    const hasChanged = signal.aborted || isStale(changes.takeRecords());
    if (!known || hasChanged || !sameMembers(known.inputs, inputsWith(known.marks))) {
      const controls = controlsOf(form);
      const marks = deletionMarksIn(controls);
      const root = matchControls(manifest, controls, pathOf);
      known = { root, inputs: inputsWith(marks), marks, hasNameless: !controls.every(ownNameOf) };
      // The observer will not hear of the records that were taken here.
      queueMicrotask(tellOfChange);
    }
    return known.root;
  };
}

function sameMembers(one: unknown[], other: unknown[]): boolean {
  return one.length === other.length && one.every((member, at) => member === other[at]);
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
