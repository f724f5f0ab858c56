// A browser tab in memory, which can be made to die after any number of durable writes.

import { disclose } from "../form/disclose";
import { slotsOf } from "../form/slots";
import { DraftHandle } from "../hosts/stored/handle";
import { followLedger } from "../patches/followLedger";
import { Ledger } from "../patches/ledger";
import { Marks } from "../patches/marks";

/** What tabs share. `failing` makes it refuse every write, as full storage does. */
export const newDisk = () => ({ record: undefined, failing: false, onCommit: (_before, _after) => {} });

export class Tab {
  focus = [];
  halfTyped = [];
  writesLeft = Number.POSITIVE_INFINITY;

  constructor(manifest, disk = newDisk(), session = new Map()) {
    Object.assign(this, { manifest, disk, session });
    this.storage = {
      get: (key) => JSON.parse(session.get(key) ?? "null") ?? undefined,
      set: (key, value) => this.writesLeft-- > 0 && session.set(key, JSON.stringify(value)),
    };
    const swap = async (_key, replace) => {
      await null;
      const record = replace(structuredClone(disk.record));
      if (record && disk.failing) throw new Error("Full");
      if (record && this.writesLeft-- > 0) {
        disk.onCommit(disk.record, record);
        disk.record = structuredClone(record);
      }
      await null;
    };
    this.draft = new DraftHandle({ draftName: "draft" }, {}, { swap, watch: () => {} }, this.storage);
  }

  get fields() {
    return this.draft.read().fields;
  }

  async open(key = "journal") {
    await this.draft.flush();
    const host = {
      draft: this.draft,
      focused: () => [...this.focus, ...this.halfTyped],
      halfTyped: () => this.halfTyped,
    };
    this.key = key;
    this.host = host;
    this.ledger = new Ledger({ host, manifest: this.manifest, storage: this.storage, key, mayWrite: () => true });
    this.marks = new Marks();
    followLedger(this.marks, this.ledger, this.draft);
    return this;
  }

  /** What each change of a patch has come to, by its name: its obstacle, or else its state. */
  outcome(id = "patch") {
    return Object.fromEntries(
      this.ledger.find(id).changes.map(({ name, state, obstacle }) => [name, obstacle ?? state]),
    );
  }

  get marked() {
    return Object.fromEntries(this.marks.marks.get());
  }

  share(baseKey = "turn") {
    const disclosure = disclose(this.manifest, this.draft.read(), [...slotsOf(this.manifest).keys()]);
    this.ledger.remember(baseKey, disclosure.base);
    return disclosure;
  }

  deliver(id, operations, baseKey = "turn") {
    return this.ledger.receive({ id, operations, baseKey });
  }

  /** Resolves once the ledger has done all that it has queued. */
  settled() {
    return this.ledger.dismiss("no such patch");
  }

  /** This tab writes nothing more, and another loads in its place. */
  reload() {
    this.writesLeft = 0;
    return new Tab(this.manifest, this.disk, this.session).open(this.key);
  }
}
