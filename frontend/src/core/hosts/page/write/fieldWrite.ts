// The write of one field that has controls of its own: how it is entered, and whether the page has taken it.

import { same } from "../../../form/canonical";
import { getAt, type Path } from "../../../form/paths";
import { filledPaths, isBlank, isCleared } from "../../../form/values";
import type { Field } from "../../../generated/wire";
import { fitted, isLocked, leave, textIn, type } from "../control";
import { chosenValues, groupsWithPoint, optionFor } from "../domValues";
import { allControls, type Control, isTickable, type Matched } from "../match";
import { labelOf, nativeOptionsOf, optionField, valueOfNative, valueOfOption, widgetOptions } from "../options";
import { textOf } from "../values";
import { attempt, isPartOf, type Widget, type WidgetValue, widgetOf } from "../widget";
import { emptyWidget, wipesOf } from "../wipe";
import type { Writer } from "../writablePage";
import { dateForMask } from "./maskedDate";
import { essenceOf, isIsoDate, means, otherSpellings } from "./spelling";
import { hasFollowed, type Look, lookOfStandIn } from "./standIn";
import { answerOf } from "./waiting";

/** `later`: the page may yet bring the field, unlock it or give it the option. */
export type Readiness = "now" | "later" | "never";

const sameSet = (one: unknown[], other: unknown[]) => same(one.map(textOf).sort(), other.map(textOf).sort());

/** Rows are counted as the page has them, whatever their names. */
export function matchedAlong(root: Matched, path: Path): Matched | undefined {
  return path.reduce<Matched | undefined>(
    (matched, key) =>
      typeof key === "number" ? [...(matched?.children.values() ?? [])][key] : matched?.children.get(key),
    root,
  );
}

export class FieldWrite {
  readonly before: unknown;
  /** The field as it was last seen, before any edit of the person's. */
  held: unknown;
  isTaken: boolean;
  /** How often the value has been entered. */
  entries = 0;
  /** The person has gone into the field, so nothing more is entered. */
  isClaimed = false;
  /** The person has changed the field, so it is not put back either. */
  isEdited = false;
  private otherSpellings: string[] | undefined;
  private standIn: Look | undefined;
  /** The control whose stand-in has been looked for. The page may bring another. */
  private noted: Control | undefined;
  /** What the control or the widget itself showed, which a value in the field's type may not spell exactly. */
  private shownBefore: { value: WidgetValue } | undefined;
  private wasRefused = false;

  constructor(
    private readonly writer: Writer,
    readonly field: Field,
    readonly path: Path,
    readonly wanted: unknown,
  ) {
    this.before = this.read();
    this.held = this.before;
    this.isTaken = this.isExactly(this.before, wanted);
    // Before anything is written, so that the page is laid out once for all fields.
    if (!this.isTaken) this.noteStandIn();
  }

  get controls(): Control[] {
    return allControls(this.matched);
  }

  get widget(): Widget | undefined {
    const [control] = this.ownControls;
    return control && widgetOf(control);
  }

  /** A choice, on which other fields may depend. */
  get isChoice(): boolean {
    const { widget, ownControls } = this;
    return widget ? widget.kind.startsWith("choice") : nativeOptionsOf(ownControls) !== undefined && !this.isSwitch;
  }

  contains(element: Element): boolean {
    return this.controls.some((control) => {
      const widget = widgetOf(control);
      return control.contains(element) || (widget && isPartOf(widget, element));
    });
  }

  /** Reads the field back, and judges it. */
  look(): void {
    if (this.isEdited) return;
    const { textBox, wanted } = this;
    const isThousands = Number.isInteger(wanted) && Math.abs(Number(wanted)) >= 1000;
    if (this.entries > 0 && isThousands && textBox?.value === Number(wanted).toLocaleString("de"))
      groupsWithPoint.add(textBox);
    this.held = this.read();
    this.isTaken = this.entries > 0 ? this.hasTaken() : this.isExactly(this.held, this.wanted);
  }

  isAsBefore(): boolean {
    return this.isEdited || this.isExactly(this.read(), this.before);
  }

  readiness(value = this.wanted): Readiness {
    if (!this.writer.page.holder.isControls) return "now";
    const { field, widget, ownControls } = this;
    const [control] = ownControls;
    if (this.matched?.secret) return "never";
    if (!control) return "later";
    // A picker's own box is often read-only, and a widget may search for an option that it does not list.
    if (widget) return (attempt(() => widget.isLocked?.()) ?? control.matches(":disabled")) ? "later" : "now";
    if (ownControls.every(isLocked)) return control.matches(":disabled") ? "later" : "never";
    if (!this.isChoice) return "now";
    const options = chosenValues(field, value).map((one) => optionFor(field, ownControls, one));
    return options.every((option) => option && (!option.matches(":disabled") || isBlank(value))) ? "now" : "later";
  }

  /** Returns a promise only for a widget, so that native controls are all written before the person can type. */
  enter(): Promise<void> | undefined {
    const { widget, textBox } = this;
    if (this.entries++ === 0) {
      if (this.ownControls[0] !== this.noted) this.noteStandIn();
      if (widget) this.shownBefore = { value: attempt(() => widget.get()) };
      else if (textBox) this.shownBefore = { value: textIn(textBox) };
    }
    if (widget) return this.setWidget(widget, this.wanted, this.forWidget(widget, this.wanted));
    this.wasRefused = !this.set(this.wanted) && !textBox;
    return undefined;
  }

  /** Types the value in another spelling, for a mask that has mangled it. False if there is none left to try. */
  enterRespelled(): boolean {
    const { textBox, writer } = this;
    if (!textBox || this.field.item || !["text", "tel", "search"].includes(textBox.type)) return false;
    const text = textOf(this.wanted);
    this.otherSpellings ??= isIsoDate(text)
      ? [writer.asOwn(() => dateForMask(textBox, text)) ?? []].flat()
      : otherSpellings(this.wanted, this.isNumber);
    const spelling = this.otherSpellings.shift();
    if (spelling === undefined) return false;
    this.retype(textBox, spelling);
    return true;
  }

  putBack(): Promise<void> | undefined {
    const { widget, textBox, shownBefore } = this;
    if (this.isEdited) return undefined;
    if (widget) {
      const isInStep = this.entries === 0 || attempt(() => widget.isInStep?.()) !== false;
      // Working a widget that the person is in would close their list, and take away what they see.
      if (isInStep && (this.isClaimed || this.isAsBefore())) return undefined;
      const isKnown = shownBefore && !isBlank(shownBefore.value);
      return this.setWidget(widget, this.before, isKnown ? shownBefore.value : this.forWidget(widget, this.before));
    }
    if (this.isAsBefore()) return undefined;
    if (!textBox || !shownBefore || isBlank(this.before)) this.set(this.before);
    else {
      // A page that formats an amount when its box is left may not understand its own spelling.
      const text = String(shownBefore.value);
      for (const spelling of [text, ...otherSpellings(text, this.isNumber)]) {
        if (!this.isAsBefore()) this.retype(textBox, spelling);
      }
    }
    return undefined;
  }

  private get matched(): Matched | undefined {
    return matchedAlong(this.writer.page.match(), this.path);
  }

  /** The controls that hold the value. A form library holds it itself. */
  private get ownControls(): Control[] {
    return (this.writer.page.holder.isControls && this.matched?.controls) || [];
  }

  private get textBox(): Control | undefined {
    const [control] = this.ownControls;
    return control && !this.widget && !this.isChoice && !this.isSwitch ? control : undefined;
  }

  private get isSwitch(): boolean {
    const [control] = this.ownControls;
    if (!control || this.field.kind !== "boolean") return false;
    return control.type === "checkbox" || (control.localName.includes("-") && "checked" in control);
  }

  private get isNumber(): boolean {
    return this.field.kind === "number" || this.field.kind === "integer" || this.widget?.kind === "number";
  }

  private read(): unknown {
    const { matched, field, path } = this;
    return matched?.secret ? undefined : this.writer.page.holder.get({ field, path, label: "" }, matched);
  }

  private set(value: unknown): boolean {
    const { writer, matched, field, path } = this;
    return writer.asOwn(() => writer.page.holder.set({ field, path, label: "" }, matched, value)) ?? false;
  }

  private retype(box: Control, text: string): void {
    // A mask reads a change as an edit of what the box held.
    this.writer.asOwn(() => {
      type(box, "");
      type(box, text);
      if (box !== document.activeElement) leave(box);
    });
  }

  private noteStandIn(): void {
    this.noted = this.ownControls[0];
    this.standIn = this.widget ? undefined : lookOfStandIn(this.ownControls);
  }

  private async setWidget(widget: Widget, typed: unknown, value: WidgetValue): Promise<void> {
    const { writer } = this;
    const wipes = wipesOf(widget);
    await answerOf(writer.asOwn(() => (widget.setTyped ? widget.setTyped(typed) : widget.set(value))));
    // Another user has signed in while the widget was at work.
    if (wipesOf(widget) !== wipes) await answerOf(emptyWidget(widget));
  }

  private forWidget(widget: Widget, value: unknown): WidgetValue {
    const { field } = this;
    if (widget.kind === "boolean") return value === true || value === "true";
    const options = widgetOptions(widget) ?? [];
    const texts = chosenValues(field, value).map((one) => {
      const words = field.choices.find((choice) => same(choice.value, one))?.label ?? textOf(one);
      const option =
        options.find((candidate) => same(valueOfOption(optionField(field), candidate), one)) ??
        options.find(({ label }) => label.toLowerCase() === textOf(one).trim().toLowerCase());
      return option?.label ?? (widget.kind.startsWith("choice") ? words : textOf(one));
    });
    if (widget.kind === "choices") return texts;
    if (texts.length === 0) return undefined;
    const text = texts.join(", ");
    return widget.kind === "dateTime" ? fitted({ type: "datetime-local", localName: "input" }, text) : text;
  }

  /** A box that is not ticked and a missing control both say "no". A pair of radios tells "no" from no answer. */
  private isExactly(held: unknown, value: unknown): boolean {
    if (same(held, value) || (isCleared(held) && isCleared(value))) return true;
    return isBlank(held) && isBlank(value) && !this.isChoice && !this.textBox;
  }

  private hasTaken(): boolean {
    const { widget, standIn, ownControls, field } = this;
    if (this.wasRefused || !this.holdsWanted()) return false;
    if (widget) return !widget.isInStep || attempt(() => widget.isInStep?.()) === true;
    const now = standIn && lookOfStandIn(ownControls);
    if (!standIn || !now || this.isExactly(this.held, this.before)) return true;
    const words = chosenValues(field, this.wanted).map((one) => {
      const option = optionFor(field, ownControls, one);
      return option ? labelOf(option) : textOf(one);
    });
    const isOneOption = this.isChoice && !field.item && !ownControls.some(isTickable);
    return hasFollowed(standIn, now, this.isSwitch ? [] : words, isOneOption);
  }

  private holdsWanted(): boolean {
    const { held, wanted, widget, field, ownControls, textBox } = this;
    if (this.isExactly(held, wanted)) return true;
    if (isBlank(held) || isBlank(wanted)) {
      // A form library has one blank for each kind of field, and lists of blank rows.
      return isBlank(held) && isBlank(wanted) && !this.isChoice;
    }
    if (widget) {
      const [asked, shown] = [this.forWidget(widget, wanted), attempt(() => widget.get())];
      if (!this.isChoice) return this.isRespelling(String(asked), [shown].flat().join(", "));
      const lowered = (value: WidgetValue) => [value].flat().map((one) => String(one).trim().toLowerCase());
      return sameSet(lowered(asked), lowered(shown)) || sameSet([held].flat(), [wanted].flat());
    }
    if (this.isChoice) {
      const all = nativeOptionsOf(ownControls) ?? [];
      const options = chosenValues(field, wanted).map((one) => optionFor(field, ownControls, one));
      const values = options.map((option) => option && valueOfNative(optionField(field), option, all));
      return sameSet(values, [held].flat());
    }
    if (textBox && !field.item) return this.isRespelling(fitted(textBox, textOf(wanted)), textIn(textBox));
    // A form library may order a list of choices in its own way.
    if (field.item?.kind === "choice" && sameSet([held].flat(), [wanted].flat())) return true;
    return filledPaths(wanted).every((path) =>
      means(textOf(getAt(wanted, path)), textOf(getAt(held, path)), this.isNumber),
    );
  }

  private isRespelling(asked: string, shown: string): boolean {
    // A page that keeps "ada" for "Ada" has not reformatted the value, but refused it.
    const isUnchanged = asked !== shown && same(this.held, this.before) && /\p{L}/u.test(essenceOf(asked));
    return !isUnchanged && means(asked, shown, this.isNumber);
  }
}
