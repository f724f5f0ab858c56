// The write of one slot, which the page takes whole or not at all. A list of rows is written field by field, as its
// rows come to be on the page.

import { getAt, nameOf, type Path, setAt, type Write } from "../../../form/paths";
import { addressAlong, locate } from "../../../form/rows";
import type { Slot } from "../../../form/slots";
import { asList, isBlank, isUnread } from "../../../form/values";
import type { Field } from "../../../generated/wire";
import type { Reading } from "../../host";
import { allControls, type Matched } from "../match";
import { isSecret, UNDECLARED } from "../values";
import type { Writer } from "../writablePage";
import { FieldWrite, matchedAlong } from "./fieldWrite";
import { movesHalfTyped } from "./movesHalfTyped";

/** A list that has another number of rows on the page than the value has. */
export interface RowCount {
  field: Field;
  path: Path;
  wanted: number;
}

/** The controls of the rows that a write has added. Only those rows are ever removed. */
export const inAddedRow = new WeakSet<Element>();

export class SlotWrite {
  readonly before: unknown;
  readonly fields = new Map<string, FieldWrite>();
  /** The lists in the slot, as of the last `plan`. */
  lists: RowCount[] = [];
  /** The value cannot be written, whatever the page does. */
  isImpossible: boolean;
  /** The person is adding, removing or moving rows, so positions no longer say which row is meant. */
  isAbandoned = false;
  private lastShown: unknown;

  constructor(
    private readonly writer: Writer,
    readonly slot: Slot,
    readonly write: Write,
    private readonly reading: Reading,
  ) {
    this.before = writer.shown(slot);
    this.lastShown = this.before;
    this.isImpossible = movesHalfTyped(writer.page, write);
    this.plan();
  }

  get isTaken(): boolean {
    return !this.isImpossible && !this.shortList && [...this.fields.values()].every(({ isTaken }) => isTaken);
  }

  /** The first list that needs another row. */
  get shortList(): RowCount | undefined {
    return this.lists.find((list) => this.rowsOnPage(list) < list.wanted);
  }

  /** What the slot holds, but for what the person has typed since. */
  get held(): unknown {
    const edited = [...this.fields.values()].filter(({ isEdited }) => isEdited);
    const inner = ({ path }: FieldWrite) => path.slice(this.slot.path.length);
    return edited.reduce((value, one) => setAt(value, inner(one), one.held), this.lastShown);
  }

  listAt({ path }: RowCount): Matched | undefined {
    return matchedAlong(this.writer.page.match(), path);
  }

  rowsOnPage(list: RowCount): number {
    return this.listAt(list)?.children.size ?? 0;
  }

  look(): void {
    if (this.isAbandoned) return;
    this.plan();
    this.lastShown = this.writer.shown(this.slot);
    for (const field of this.fields.values()) field.look();
  }

  abandon(): void {
    this.look();
    this.isAbandoned = true;
    for (const field of this.fields.values()) field.isClaimed = field.isEdited = true;
  }

  private plan(): void {
    const { field, path } = this.slot;
    this.lists = [];
    this.planField(field, matchedAlong(this.writer.page.match(), path), this.write.value, path, "");
  }

  /** `place` names the row that the field is in, as `domValues.ts` does. */
  private planField(field: Field, matched: Matched | undefined, value: unknown, path: Path, place: string): void {
    const { isControls } = this.writer.page.holder;
    const { item } = field;
    if (isSecret(field, matched)) {
      // A control that is never read or written cannot follow its row to another position.
      this.isImpossible ||= isUnread(value) ? value.unreadIn !== place : !isBlank(value);
    } else if (isControls && field.kind === "object") {
      const undeclared = getAt(value, [UNDECLARED]);
      this.isImpossible ||= isUnread(undeclared) && undeclared.unreadIn !== place;
      for (const child of field.children) {
        const { key } = child;
        this.planField(child, matched?.children.get(key), getAt(value, [key]), [...path, key], place);
      }
    } else if (isControls && item && !matched?.controls[0] && (matched || item.kind === "object")) {
      const rows = [...(matched?.children.values() ?? [])];
      const items = asList(value);
      this.lists.push({ field, path, wanted: items.findLastIndex((one) => !isBlank(one)) + 1 });
      for (const [at, row] of rows.entries()) this.planField(item, row, items[at], [...path, at], `${place}.${at}`);
    } else if (!this.fields.has(nameOf(path)) && !(value === undefined && this.keepsDefault(matched, path))) {
      this.fields.set(nameOf(path), new FieldWrite(this.writer, field, path, value));
    }
  }

  /** A row that is new to the list keeps what the page gave it, such as a quantity of 1, where the write says nothing. */
  private keepsDefault(matched: Matched | undefined, path: Path): boolean {
    const { reading, write } = this;
    const row = path.slice(0, path.findLastIndex((step) => typeof step === "number") + 1);
    if (!write.rows || !allControls(matched).some((control) => inAddedRow.has(control))) return false;
    const after = { fields: setAt(reading.fields, write.path, write.value), rows: write.rows };
    return !isBlank(getAt(after.fields, row)) && locate(reading, addressAlong(after, row)) === undefined;
  }
}
