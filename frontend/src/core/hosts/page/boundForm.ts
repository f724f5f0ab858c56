// A form's slots and their controls, as the page stands now. The page may replace the form's element, and a derived
// form may gain slots.

import type { Path } from "../../form/paths";
import { type Slot, slotsOf } from "../../form/slots";
import type { FormManifest } from "../../generated/wire";
import {
  allControls,
  type Control,
  controlsByPath,
  createMatcher,
  type Matched,
  matchedAt,
  type PathOf,
} from "./match";
import { widgetAround } from "./widget";

interface Options {
  manifest(): FormManifest;
  pathOf: PathOf | undefined;
  onControlsChanged(): void;
  signal: AbortSignal;
}

export class BoundForm {
  /** A slot stays the same object when the manifest changes. */
  readonly slots = new Map<string, Slot>();
  private matching = new AbortController();
  private matcher: () => Matched;
  private readonly pathsByMatch = new WeakMap<Matched, Map<unknown, [Path, Control][]>>();

  constructor(
    public element: HTMLFormElement,
    private readonly options: Options,
  ) {
    this.updateSlots();
    this.matcher = this.newMatcher();
    options.signal.addEventListener("abort", () => this.matching.abort());
  }

  readonly match = (): Matched => this.matcher();

  moveTo(element: HTMLFormElement): void {
    if (element === this.element) return;
    this.element = element;
    this.matcher = this.newMatcher();
  }

  updateSlots(): void {
    const known = new Map(this.slots);
    this.slots.clear();
    for (const [name, slot] of slotsOf(this.options.manifest()))
      this.slots.set(name, Object.assign(known.get(name) ?? {}, slot));
  }

  controlsOf(slot: Slot, root = this.match()): Control[] {
    return allControls(matchedAt(root, slot.path));
  }

  /** Each control with the path of its own field, down to a field of a row. */
  controlsByPath(): [Path, Control][] {
    const root = this.match();
    return [...this.slots.values()].flatMap(({ field, path }) => controlsByPath(field, matchedAt(root, path), path));
  }

  holds(element: Element): boolean {
    return this.element.contains(element) || (element as Control).form === this.element;
  }

  /** The fields that an element is the control of, or a part of the widget of. */
  pathsOf(element: Element): Path[] {
    const root = this.match();
    const byControl = this.pathsByMatch.get(root) ?? Map.groupBy(this.controlsByPath(), ([, one]): unknown => one);
    this.pathsByMatch.set(root, byControl);
    const found = byControl.get(element) ?? byControl.get(widgetAround(this.element, element)?.control) ?? [];
    return found.map(([path]) => path);
  }

  private newMatcher(): () => Matched {
    const { manifest, onControlsChanged, pathOf } = this.options;
    this.matching.abort();
    this.matching = new AbortController();
    return createMatcher(manifest, this.element, this.matching.signal, onControlsChanged, pathOf);
  }
}
