// The files in the composer. Nothing is uploaded unless a message could be sent just then, and each file that was
// offered has a card that says what became of it.

import type { Refused } from "../client/http";
import { FILE_BYTES, FILE_NAME_CHARACTERS, FILES_PER_LAUNCH, type FileView, KIB } from "../generated/wire";
import { newId } from "../ids";
import { isDisconnected } from "../session/consent";
import { type ConversationState, liveConsent } from "../session/conversationState";
import type { AttachedFile } from "../session/localState";
import { createStore, type Unsubscribe, unsubscribeAll } from "../store";
import { phrase } from "../words/words";
import type { FileTexts } from "./fileTexts";
import { heldFilesOf, type Offered } from "./heldFiles";
import { lastStruckLines, unionOf } from "./struckLines";
import { upload } from "./upload";

type Reading = { is: "sending" } | { is: "waiting" } | { is: "reading"; page: number; pages?: number };

export type FileState =
  | Reading
  /** In memory, until a message could be sent. */
  | { is: "held" }
  /** Its text is being fetched again, after a reload. */
  | { is: "fetching" }
  | { is: "read"; view: FileView }
  /** Another try may succeed. */
  | { is: "failed"; cause: Cause }
  | { is: "refused"; cause: Cause }
  /** This session has no text of it, and this tab no longer has its bytes. */
  | { is: "gone" };

type Cause = NonNullable<AttachedFile["refusal"]>;

export interface FileCard {
  file: AttachedFile;
  state: FileState;
  /** It was attached a second time. */
  isRepeated: boolean;
}

const FOLDER = { error: phrase("This is a folder. Open it, and attach the files that are in it.") };
const EMPTY = { error: phrase("This file is empty.") };
const TOO_LARGE = { error: `This file is over the limit of ${FILE_BYTES / KIB / KIB} MiB.` };
const NOT_OPENED = { error: phrase("The browser could not open this. It may be a folder, or have been moved.") };
export const TOO_MANY = { error: `One Launch takes at most ${FILES_PER_LAUNCH} files.` };
/** The refusals that are about the file itself, which would therefore be refused again. */
const FINAL_CODES: Refused["code"][] = ["unreadable_file", "too_large", "invalid_request"];

/** Whether a file is meant to go with the next message, be it ready or not. */
export const isAttached = ({ state }: FileCard) => state.is !== "refused" && state.is !== "gone";

function nameOf({ name }: File): string {
  return [...name.toWellFormed().trim()].slice(0, FILE_NAME_CHARACTERS).join("") || "file";
}

function faultOf({ file, isFolder }: Offered): Cause | undefined {
  if (isFolder) return FOLDER;
  if (file.size === 0) return EMPTY;
  return file.size > FILE_BYTES ? TOO_LARGE : undefined;
}

function isSame(one: Uint8Array, other: Uint8Array | null | undefined): boolean {
  if (one.length !== other?.length) return false;
  for (let at = 0; at < one.length; at++) if (one[at] !== other[at]) return false;
  return true;
}

export class ComposerFiles {
  readonly cards = createStore<FileCard[]>([]);
  /** Files go one at a time, which leaves the browser's few connections free for messages. */
  private underWay: { key: string; state: Reading; cancel: AbortController } | undefined;
  private readonly failures = new Map<string, Refused>();
  /** The Launch that `failures` are from. Another may have room for a file that this one refused. */
  private generation: number | undefined;
  private readonly repeated = new Set<string>();
  private isStarted = false;

  constructor(
    private readonly conversation: ConversationState,
    private readonly texts: FileTexts,
  ) {}

  start(): Unsubscribe {
    const { localState, session, client, disconnectedHere } = this.conversation;
    let before = localState.get();
    // A keystroke changes the local state too.
    const onLocalChange = () => {
      const now = localState.get();
      const isChanged = now.files !== before.files || now.consent !== before.consent || now.outbox !== before.outbox;
      before = now;
      if (isChanged) this.settle();
    };
    const unsubscribe = unsubscribeAll(
      localState.subscribe(onLocalChange),
      session.subscribe(this.settle),
      client.settings.subscribe(this.settle),
      disconnectedHere.subscribe(this.settle),
      this.texts.known.subscribe(this.settle),
      this.held.offered.subscribe(this.takeOffered),
    );
    this.isStarted = true;
    this.takeOffered();
    this.settle();
    return () => {
      unsubscribe();
      this.isStarted = false;
      this.cancel();
    };
  }

  /** Takes a file out of the composer, and cancels its reading. */
  remove(key: string): void {
    this.setFiles(this.files.filter((file) => file.key !== key));
  }

  retry(key: string): void {
    const fileId = this.find(key)?.fileId;
    this.failures.delete(key);
    if (fileId) void this.texts.load(fileId);
    this.settle();
  }

  /** Strikes lines out, or with `struck` false restores them. */
  strike(key: string, lines: readonly number[], struck = true): void {
    const before = this.find(key)?.struckLines ?? [];
    const chosen = new Set(lines);
    this.change(key, { struckLines: struck ? unionOf(before, lines) : before.filter((line) => !chosen.has(line)) });
  }

  /** The server knows a file by its name, so the file is read again under the new one. */
  rename(key: string, name: string): void {
    this.change(key, { name, fileId: undefined });
  }

  /** Starts, cancels and forgets whatever the files and the conversation now call for, and updates the cards. */
  settle = (): void => {
    if (!this.isStarted) return;
    const { files } = this;
    const mayUpload = this.mayUpload();
    const generation = liveConsent(this.conversation)?.generation;
    if (!mayUpload || generation !== this.generation) this.failures.clear();
    this.generation = generation;
    if (this.underWay && !(mayUpload && this.find(this.underWay.key))) this.cancel();
    this.dropUnusedBytes();
    for (const { fileId } of files) {
      if (fileId && !this.texts.known.get().has(fileId)) void this.texts.load(fileId);
    }
    const next = files.find(({ key, fileId }) => !fileId && this.held.bytes.get(key) && !this.failures.has(key));
    if (next && mayUpload && !this.underWay) void this.read(next);
    const cards = files.map((file) => ({ file, state: this.stateOf(file), isRepeated: this.repeated.has(file.key) }));
    if (cards.length > 0 || this.cards.get().length > 0) this.cards.set(cards);
  };

  private get held() {
    return heldFilesOf(this.conversation.host);
  }

  private get files(): AttachedFile[] {
    return this.conversation.localState.get().files ?? [];
  }

  private find(key: string): AttachedFile | undefined {
    return this.files.find((file) => file.key === key);
  }

  private setFiles(files: AttachedFile[]): void {
    this.conversation.update((state) => ({ ...state, files }));
  }

  private change(key: string, change: Partial<AttachedFile>): void {
    this.setFiles(this.files.map((file) => (file.key === key ? { ...file, ...change } : file)));
  }

  private mayUpload(): boolean {
    const { conversation } = this;
    return liveConsent(conversation) !== null && conversation.mayAct() && !isDisconnected(conversation);
  }

  private stateOf({ key, fileId, refusal: cause }: AttachedFile): FileState {
    if (cause) return { is: "refused", cause };
    if (fileId) {
      const known = this.texts.known.get().get(fileId);
      if (!known) return { is: "fetching" };
      if (known.ok) return { is: "read", view: known.value };
      return known.code === "not_found" ? { is: "gone" } : { is: "failed", cause: known };
    }
    if (!this.held.bytes.has(key)) return { is: "gone" };
    if (!this.mayUpload()) return { is: "held" };
    const failure = this.failures.get(key);
    if (failure) return { is: "failed", cause: failure };
    return this.underWay?.key === key ? this.underWay.state : { is: "waiting" };
  }

  private takeOffered = (): void => {
    const offered = this.held.offered.get();
    if (offered.length === 0) return;
    this.held.offered.set([]);
    const tooMany: string[] = [];
    for (const one of offered) {
      const name = nameOf(one.file);
      const fault = faultOf(one);
      // A namesake may be the same file, which takes no more room. That is known once it has been opened.
      const hasNamesake = this.cards.get().some((card) => isAttached(card) && card.file.name === name);
      if (fault) this.addCard(name, fault);
      else if (this.countInLaunch() >= FILES_PER_LAUNCH && !hasNamesake) tooMany.push(name);
      else void this.open(this.addCard(name), one.file);
    }
    // A whole folder's files may have been dropped, so these share one card.
    if (tooMany.length > 0) this.addCard(tooMany.join(", "), TOO_MANY);
  };

  /** The new card takes the place of any that only says what went wrong with a file of this name. */
  private addCard(name: string, cause?: Cause): string {
    const key = newId();
    const kept = this.cards.get().filter((card) => isAttached(card) || card.file.name !== name);
    if (!cause) this.held.bytes.set(key, null);
    this.setFiles([...kept.map(({ file }) => file), { key, name, struckLines: [], refusal: cause }]);
    return key;
  }

  /** The files that this Launch has sent, and those in the composer, up to the one with this key. */
  private countInLaunch(beforeKey?: string): number {
    const { session, localState } = this.conversation;
    const generation = liveConsent(this.conversation)?.generation;
    const messages = session.get().messages.filter((message) => message.generation === generation);
    const cards = this.cards.get();
    const end = cards.findIndex(({ file }) => file.key === beforeKey);
    const attached = cards.slice(0, end < 0 ? undefined : end).filter(isAttached);
    return new Set([
      ...[...messages, ...localState.get().outbox].flatMap(({ files = [] }) => files.map(({ fileId }) => fileId)),
      ...attached.map(({ file }) => file.fileId ?? file.key),
    ]).size;
  }

  /** Copies the bytes at once: a file that was dragged out of a mail program may be deleted a moment later. */
  private async open(key: string, file: File): Promise<void> {
    const buffer = await file.arrayBuffer().catch(() => undefined);
    if (!this.held.bytes.has(key)) return;
    if (!buffer) return this.refuse(key, NOT_OPENED);
    const bytes = new Uint8Array(buffer);
    this.held.bytes.set(key, bytes);
    const namesakes = this.files.filter((other) => other.key !== key && other.name === nameOf(file));
    const twin = namesakes.find((other) => isSame(bytes, this.held.bytes.get(other.key)));
    if (twin) return this.foldInto(twin, key);
    if (namesakes.length > 0 && this.countInLaunch(key) >= FILES_PER_LAUNCH) return this.refuse(key, TOO_MANY);
    this.settle();
  }

  private async read({ key, name }: AttachedFile): Promise<void> {
    const { client, session } = this.conversation;
    const bytes = this.held.bytes.get(key) as Uint8Array<ArrayBuffer>;
    const underWay = { key, state: { is: "sending" } as Reading, cancel: new AbortController() };
    this.underWay = underWay;
    const result = await upload(client, {
      ...{ sessionId: session.get().sessionId, name, bytes, signal: underWay.cancel.signal },
      onProgress: ({ waiting, page, pages }) => {
        underWay.state = waiting ? { is: "waiting" } : { is: "reading", page: page ?? 1, pages };
        this.settle();
      },
    });
    if (this.underWay !== underWay) return;
    if (result.ok) this.takeText(key, result.value);
    else if (FINAL_CODES.includes(result.code)) this.refuse(key, { error: result.error, code: result.code });
    else this.failures.set(key, result);
    if (this.underWay === underWay) this.underWay = undefined;
    this.settle();
  }

  private takeText(key: string, view: FileView): void {
    this.texts.add(view);
    const twin = this.files.find(({ fileId }) => fileId === view.fileId);
    if (!twin) {
      const struckLines = unionOf(this.find(key)?.struckLines ?? [], lastStruckLines(this.conversation, view.fileId));
      this.change(key, { fileId: view.fileId, name: view.name, struckLines });
      return;
    }
    this.held.bytes.set(twin.key, this.held.bytes.get(key) ?? null);
    this.foldInto(twin, key);
  }

  private foldInto(twin: AttachedFile, key: string): void {
    this.repeated.add(twin.key);
    this.failures.delete(twin.key);
    const struckLines = unionOf(twin.struckLines, this.find(key)?.struckLines ?? []);
    const kept = this.files.filter((file) => file.key !== key);
    this.setFiles(kept.map((file) => (file.key === twin.key ? { ...file, struckLines } : file)));
  }

  private refuse(key: string, cause: Cause): void {
    this.held.bytes.delete(key);
    this.change(key, { refusal: cause });
  }

  private cancel(): void {
    this.underWay?.cancel.abort();
    this.underWay = undefined;
  }

  /** A turn in the outbox may yet return its files to the composer. */
  private dropUnusedBytes(): void {
    const sending = this.conversation.localState.get().outbox.flatMap(({ files = [] }) => files);
    const used = new Set([...this.files, ...sending].map(({ key }) => key));
    for (const key of this.held.bytes.keys()) if (!used.has(key)) this.held.bytes.delete(key);
  }
}
