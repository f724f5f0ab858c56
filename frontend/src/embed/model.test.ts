// @vitest-environment happy-dom
// The model of rows, on a site's own controls, with the whole embedding and two users who take turns at the page.

import { expect, onTestFinished, test, vi } from "vitest";
import { form, text } from "../core/testing/forms";
import { halfType } from "../core/testing/hosts";
import { checkRowsModel, RowsModel } from "../core/testing/rowsModel";
import { pass, Server, tokenFor } from "../core/testing/server";
import { createEmbedding } from "./embedding";
// Loaded now, because the model settles a page without waiting for a file.
import "./panels";
import { SignedInUser } from "./signedInUser";
import { SignedOut } from "./tokenUrl";

/** The site keeps this many rows on its page, of which the last ones are spare. */
const ROWS_ON_PAGE = 6;
/** Controls that Codraft never reads: a `never` field's, a password box, and one that is no field. */
const UNREAD = `<input name="code"><input name="pin" type="password"><input name="undeclared">`;
const shownIn = (input) => (input.validity.badInput ? input.dataset.halfTyped : input.value);

function typeInto(input, value) {
  input.value = value;
  input.dispatchEvent(new Event("input", { bubbles: true }));
}

class EmbeddedRows extends RowsModel {
  user = "ann";
  /** The patches of whoever is not signed in. */
  othersPatches = [];

  constructor(disclosure, server) {
    super(disclosure);
    this.manifest.fields.push(...form({ code: text({ disclosure: "never" }) }).fields);
    this.server = Object.assign(server, { manifest: this.manifest, sessions: [], sockets: [], requests: [] });
  }

  async open() {
    this.form = document.body.appendChild(document.createElement("form"));
    this.form.innerHTML = UNREAD;
    this.fillUp();
    const token = async () => (this.user ? tokenFor(this.user) : Promise.reject(new SignedOut()));
    this.embedding = createEmbedding({ baseUrl: "https://codraft.test", token });
    this.removeForm = this.embedding.add(this.form, { formId: this.manifest.id });
    await this.launch();
  }

  async close() {
    this.user = null;
    await this.embedding.refresh();
    this.removeForm();
    await pass();
    document.body.replaceChildren();
    sessionStorage.clear();
    localStorage.clear();
  }

  get assistant() {
    return SignedInUser.prototype.help.mock.results.at(-1).value.assistant;
  }

  get conversation() {
    return this.assistant.conversation.get();
  }

  get ledger() {
    return this.conversation.ledger;
  }

  get draft() {
    return this.conversation.host.draft;
  }

  get session() {
    return this.server.sessions.find(({ identity }) => identity.profile === this.user);
  }

  get rowElements() {
    return [...this.form.querySelectorAll("p")];
  }

  get unreadInputs() {
    return [...this.form.children].filter(({ localName }) => localName === "input");
  }

  get rows() {
    const rows = this.rowElements.map((row) => {
      const filled = [...row.children].filter(shownIn);
      return Object.fromEntries(filled.map((input) => [input.className, shownIn(input)]));
    });
    return rows.slice(0, rows.findLastIndex((row) => Object.keys(row).length > 0) + 1);
  }

  /** The marks on single controls. A mark of the list as a whole shows on all of them, and is left out. */
  get marked() {
    const controls = [...this.form.querySelectorAll("[data-codraft-mark]")];
    const marks = controls.map(({ dataset }) => [dataset.codraftField, dataset.codraftMark]);
    const own = this.assistant.marks.marks.get();
    return own.has("people") ? Object.fromEntries(own) : Object.fromEntries(marks);
  }

  settled() {
    return pass();
  }

  /** A write waits for the page to settle. */
  checked(id, write) {
    return super.checked(id, () => Promise.all([write(), pass(1000)]));
  }

  receipt(id) {
    return this.session.patches.find(({ patchId }) => patchId === id).receipt;
  }

  fillUp(count = ROWS_ON_PAGE) {
    while (this.rowElements.length < count) {
      const number = this.clock++;
      const inputs = ["name", "town", "ssn"].map((key) => `<input class="${key}" name="people[${number}][${key}]">`);
      this.form.insertAdjacentHTML("beforeend", `<p>${inputs.join("")}</p>`);
    }
    return pass();
  }

  input(at, key) {
    return this.rowElements[at].querySelector(`.${key}`);
  }

  async addRow(row) {
    const at = this.rows.length;
    await this.fillUp(at + 1);
    for (const [key, value] of Object.entries(row)) this.typeIn(at, key, value);
  }

  removeRow(at) {
    this.rowElements[at].remove();
    return this.fillUp();
  }

  reorder() {
    for (const row of this.rowElements.slice(0, this.rows.length)) this.form.prepend(row);
    return pass();
  }

  typeIn(at, key, value) {
    typeInto(this.input(at, key), value);
  }

  typeUnread({ at }) {
    typeInto(this.unreadInputs[at % this.unreadInputs.length], this.value("nobody", "unread"));
  }

  halfTypeIn(at, key, value) {
    this.input(at, key).dataset.halfTyped = value;
    halfType(this.input(at, key));
  }

  /** The box has not changed since the agent saw it and has no focus, so only being half typed protects it. */
  async patchHalfTyped({ at }) {
    while (this.inFlight.length > 0) await this.deliver();
    this.halfType({ at });
    await this.send();
    await this.deliver({ edit: "setField", at, key: "town", suggest: false });
  }

  focusOn(at, key) {
    if (at === undefined) document.activeElement.blur();
    else this.input(at, key).focus();
  }

  async launch() {
    await pass();
    this.assistant.show();
    this.assistant.hide();
    await pass();
    void this.conversation.launcher.launch();
    await pass();
  }

  async share() {
    this.conversation.update((state) => ({ ...state, unsent: "Go on" }));
    this.conversation.outbox.send();
    await pass();
    return { ...this.session.snapshot, generation: this.session.generation };
  }

  patch(patchId, operations, turn, session = this.session) {
    const base = { turnId: turn.messageId, baseRevision: turn.draftRevision, baseHash: turn.hash };
    return this.server.propose(operations, { patchId, generation: turn.generation, ...base }, session);
  }

  async changeUser() {
    const { user: earlierUser, session } = this;
    this.user = this.user === "ann" ? "bob" : "ann";
    await this.embedding.refresh();
    await this.launch();
    // What the earlier user's agent was still working on comes now, and must land nowhere.
    for (const { id, operations, turn } of this.inFlight.splice(0)) {
      this.delivered.unshift(id);
      await this.patch(id, operations, turn, session);
    }
    const left = [...this.form.querySelectorAll("input")].map(shownIn).filter((value) => value.endsWith(earlierUser));
    expect(left, "nothing of the earlier user stays").toEqual([]);
    [this.delivered, this.othersPatches] = [this.othersPatches, this.delivered];
    const journal = this.ledger.entries.get().map(({ id }) => id);
    expect(journal, "each user has their own Undo and suggestions").toEqual(this.delivered.toReversed());
    if (journal.length === 0) expect(this.marked).toEqual({});
    await this.send();
  }

  async check() {
    await super.check();
    const sentOrStored = JSON.stringify([this.server.requests, { ...sessionStorage }, { ...localStorage }]);
    expect(sentOrStored, "what is never read stays in its control").not.toContain("nobody unread");
  }

  value(person, writer) {
    return `${super.value(person, writer)} for ${this.user}`;
  }
}

test.each(["opt_in", "on_launch"])(
  "on a site's page, a value that is %s never changes row or user, and each receipt and mark matches the form",
  { timeout: 600_000 },
  (disclosure) => {
    HTMLElement.prototype.showPopover ??= () => {};
    const help = vi.spyOn(SignedInUser.prototype, "help");
    onTestFinished(() => help.mockRestore());
    const server = new Server();
    return checkRowsModel(() => new EmbeddedRows(disclosure, server), {
      verbs: ["changeUser", "typeUnread", "patchHalfTyped"],
      numRuns: 60,
    });
  },
);
