// A turn is frozen when Send is pressed: one snapshot, staged under its message id before the message goes.
// Turns go in order, a retry is the same turn, and what cannot be delivered returns to the composer.

import { isTransient, MINIMAL_ANSWER, type Result, refusal } from "../client/http";
import { sessionPath } from "../client/routes";
import { type ComposerFiles, type FileCard, isAttached, TOO_MANY } from "../files/composerFiles";
import { withoutLines } from "../files/fileText";
import type { FileTexts } from "../files/fileTexts";
import { lastStruckLines, unionOf } from "../files/struckLines";
import { type FindingInTurn, withheldInFile } from "../files/withheldInFiles";
import { disclose } from "../form/disclose";
import { type Finding, findWithheld, withoutFindings } from "../form/findWithheld";
import {
  FILES_PER_LAUNCH,
  type FileView,
  KIB,
  MESSAGE_BYTES,
  type MessageView,
  type Refusal,
  type SentFileView,
} from "../generated/wire";
import { newId } from "../ids";
import { createQueue, createStore } from "../store";
import { phrase } from "../words/words";
import { isDisconnected, sharedNow, stillTicked } from "./consent";
import { type ConversationState, liveConsent, rememberBase } from "./conversationState";
import { type AttachedFile, type LocalState, type Turn, withFiles, withTurnsReturned } from "./localState";
import { typedAnswer } from "./typedAnswer";
import { contentOf } from "./unanswered";

const PAUSED = refusal("read_only", phrase("Sending is paused."));
const UNTICKED_SINCE = refusal("forbidden", phrase("You have unticked a field since. Send it again."));
const DISCONNECTED = refusal("disconnected", phrase("The assistant was disconnected at the time."));
/** The dock has a notice for as long as each of these holds. These words stay true after it has gone. */
const WAS_PAUSED: Partial<Record<Refusal["code"], string>> = {
  disconnected: DISCONNECTED.error,
  assistance_off: phrase("AI help was turned off at the time."),
  read_only: phrase("Codraft was in read-only mode at the time."),
  restore_fence: phrase("AI help was paused at the time."),
};
const TOO_LONG = {
  text: `That is over the limit of ${MESSAGE_BYTES / KIB} KiB. Nothing was cut or sent: shorten it, or send it in parts.`,
};

const NOT_SENT = phrase("Your message was not sent.");
const FILE_NOT_READ = {
  text: `${NOT_SENT} ${phrase("A file has not been read yet. Send when its text shows, or remove it.")}`,
};
const TOO_MANY_FILES = { text: `${NOT_SENT} ${TOO_MANY.error}` };
const ALL_STRUCK = {
  text: `${NOT_SENT} ${phrase("Every line of a file is struck out. Take the file out, or restore a line.")}`,
};
const FILE_PROBLEMS = [FILE_NOT_READ, TOO_MANY_FILES, ALL_STRUCK];

function isAllStruck({ file, state }: FileCard): boolean {
  return state.is === "read" && withoutLines(state.view.text, file.struckLines).trim() === "";
}

function asAttached({ fileId, name, struckLines }: SentFileView): AttachedFile {
  return { key: newId(), fileId, name, struckLines };
}

/** The part of a message that names its files. */
function namingFiles(files: AttachedFile[]): Pick<Turn["message"], "files" | "struckLines"> {
  const struck = files.filter(({ struckLines }) => struckLines.length > 0);
  return {
    files: files.flatMap(({ fileId }) => fileId ?? []),
    ...(struck[0] && { struckLines: Object.fromEntries(struck.map((file) => [file.fileId, file.struckLines])) }),
  };
}

function isTooLong(text: string): boolean {
  return new TextEncoder().encode(text).length > MESSAGE_BYTES;
}

interface TurnOptions {
  /** The question that the turn answers. */
  inReplyTo?: string;
  /** The withheld fields whose values the person has let into the text. */
  mayCarry?: string[];
  files?: AttachedFile[];
  /** The composer is emptied as the turn is made. */
  fromComposer?: boolean;
}

export class Outbox {
  /** What the composer's text and files hold of withheld fields. While there is any, the person is being asked. */
  readonly findings = createStore<FindingInTurn[]>([]);
  /** The composer as it was when it was searched. */
  private searched: Pick<LocalState, "unsent" | "files"> = { unsent: "" };
  private readonly inOrder = createQueue();
  /** The ids of messages that the server has accepted. They stay in the outbox until the socket brings them. */
  private readonly delivered = new Set<string>();

  constructor(
    private readonly conversation: ConversationState,
    private readonly files: ComposerFiles,
    private readonly fileTexts: FileTexts,
  ) {}

  /** Sends what is in the composer, unless it holds more of the withheld fields than the person has `allowed`. */
  send(allowed: readonly Finding[] = []): void {
    const text = this.conversation.localState.get().unsent.trim().toWellFormed();
    const files = this.files.cards
      .get()
      .filter(isAttached)
      .map(({ file }) => file);
    const answer = files.length === 0 && typedAnswer(this.lastMessage(), text);
    const problem = isTooLong(text) ? TOO_LONG : this.fileProblem();
    if (problem) this.conversation.problem.set(problem);
    else if (answer) this.freeze(answer.choice, { inReplyTo: answer.questionId, fromComposer: true });
    else if ((text || files[0]) && liveConsent(this.conversation)) this.sendOrAsk(text, files, allowed);
  }

  /**
   * Sends an unanswered message again, less the lines that have been struck out of its files since. If it holds a
   * withheld value, it goes to the composer and the person is asked.
   */
  async retry(text: string, sent: readonly SentFileView[] = []): Promise<void> {
    const { conversation } = this;
    const unknown = sent.filter(({ fileId }) => !this.fileTexts.get(fileId));
    if (unknown.length > 0) {
      const results = await Promise.all(unknown.map(({ fileId }) => this.fileTexts.load(fileId)));
      const failure = results.find((result) => !result.ok);
      if (failure) return conversation.problem.set({ text: `${NOT_SENT} ${failure.error}`, code: failure.code });
    }
    const narrowed = sent.map((file) => {
      return { ...file, struckLines: unionOf(file.struckLines, lastStruckLines(conversation, file.fileId)) };
    });
    const files = narrowed.map(asAttached);
    if (this.contentsOnTheirWay().includes(contentOf({ text, files }))) return;
    if (this.withheldIn(text, files).length === 0) {
      this.freeze(text, { files });
    } else {
      this.putInComposer(text, narrowed);
      this.send();
    }
  }

  /** `contentOf` each turn that waits. */
  contentsOnTheirWay(): string[] {
    return this.conversation.localState
      .get()
      .outbox.map(({ message, files }) => contentOf({ text: message.text, files }));
  }

  /** Puts a message before whatever the composer holds, unless it is there already. */
  putInComposer(text: string, sent: readonly SentFileView[] = []): void {
    this.conversation.update((state) => {
      const isThere = `\n\n${state.unsent}\n\n`.includes(`\n\n${text}\n\n`);
      const unsent = isThere ? state.unsent : [text, state.unsent].filter(Boolean).join("\n\n");
      return withFiles({ ...state, unsent }, sent.map(asAttached));
    });
  }

  /**
   * Takes the findings out of the composer's text and of the files' names, and strikes out the files' lines that hold
   * one. The person reads the rest, and sends it.
   */
  removeFindings(): void {
    for (const [file, findings] of Map.groupBy(this.findings.get(), (finding) => finding.file)) {
      if (!file) {
        this.conversation.update((state) => ({ ...state, unsent: withoutFindings(state.unsent, findings) }));
        continue;
      }
      const inName = findings.filter(({ lines }) => !lines);
      this.files.strike(
        file.key,
        findings.flatMap(({ lines = [] }) => lines),
      );
      if (inName.length > 0) this.files.rename(file.key, withoutFindings(file.name, inName, "_"));
    }
  }

  /** The findings go once the text or a file has changed, or a field that they name is shared. */
  dropOutdatedFindings(): void {
    const findings = this.findings.get();
    if (findings.length === 0) return;
    const shared = sharedNow(this.conversation);
    const { unsent, files } = this.conversation.localState.get();
    const isChanged = unsent !== this.searched.unsent || files !== this.searched.files;
    if (isChanged || findings.some(({ name }) => shared.includes(name))) this.findings.set([]);
  }

  /** Stops saying that a file holds the message up, once none does. */
  dropOutdatedFileProblem(): void {
    const { problem } = this.conversation;
    const isAboutFiles = FILE_PROBLEMS.some((each) => each === problem.get());
    if (isAboutFiles && problem.get() !== this.fileProblem()) problem.set(null);
  }

  /** Says at once that a paste is too long, and stops saying so once it has been shortened. */
  checkLength(): void {
    const { localState, problem } = this.conversation;
    const tooLong = isTooLong(localState.get().unsent.trim());
    if (tooLong && !problem.get()) problem.set(TOO_LONG);
    if (!tooLong && problem.get() === TOO_LONG) problem.set(null);
  }

  answer(questionId: string, choice: string): void {
    const answered = this.conversation.localState
      .get()
      .outbox.some(({ message }) => message.in_reply_to === questionId);
    if (!answered) this.freeze(choice, { inReplyTo: questionId });
  }

  /** Drops the turns that the session now shows, and returns those whose agent has gone to the composer. */
  settle(): void {
    const { conversation } = this;
    const { outbox } = conversation.localState.get();
    if (outbox.length === 0) return;
    const arrived = new Set(conversation.session.get().messages.map(({ messageId }) => messageId));
    const waiting = outbox.filter(({ message }) => !arrived.has(message.messageId));
    const orphans = waiting.filter(({ generation }) => generation !== liveConsent(conversation)?.generation);
    if (waiting.length === outbox.length && orphans.length === 0) return;
    conversation.update((localState) => withTurnsReturned({ ...localState, outbox: waiting }, orphans));
    this.clearProblem();
  }

  /** Sends the turns that wait, oldest first. It stops at one whose outcome is unknown, which keeps their order. */
  drain = (): Promise<void> =>
    this.inOrder(async () => {
      const { conversation } = this;
      this.clearProblem();
      for (const turn of conversation.localState.get().outbox) {
        if (this.delivered.has(turn.message.messageId)) continue;
        const result = await this.deliver(turn);
        if (result.ok) {
          this.delivered.add(turn.message.messageId);
          continue;
        }
        if (result === PAUSED || !this.holds(turn)) return;
        if (isTransient(result)) {
          conversation.problem.set({
            text: `${phrase("Your message may not have arrived.")} ${result.error}`,
            code: result.code,
            retry: this.drain,
          });
          return;
        }
        conversation.update((state) => withTurnsReturned(state, [turn]));
        conversation.problem.set({
          text: `${NOT_SENT} ${WAS_PAUSED[result.code] ?? result.error}`,
          code: result.code,
        });
      }
    });

  /** The transcript's last message, unless one of the person's is on its way to follow it. */
  private lastMessage(): MessageView | undefined {
    const { localState, session } = this.conversation;
    return localState.get().outbox.length === 0 ? session.get().messages.at(-1) : undefined;
  }

  /** Why the composer's files cannot go yet. A message never waits for one, because nobody has seen its text. */
  private fileProblem() {
    const attached = this.files.cards.get().filter(isAttached);
    if (attached.some(({ state }) => state.is !== "read")) return FILE_NOT_READ;
    if (attached.some(isAllStruck)) return ALL_STRUCK;
    return attached.length > FILES_PER_LAUNCH ? TOO_MANY_FILES : undefined;
  }

  /** The texts of the files must be at hand. */
  private withheldIn(text: string, files: readonly AttachedFile[]): FindingInTurn[] {
    const { manifest, host } = this.conversation;
    const [{ fields }, shared] = [host.draft.read(), sharedNow(this.conversation)];
    const find = (searched: string) => findWithheld(searched, manifest, fields, shared);
    const inFiles = files.flatMap((file) => withheldInFile(file, this.fileTexts.get(file.fileId) as FileView, find));
    return [...find(text), ...inFiles];
  }

  private sendOrAsk(text: string, files: AttachedFile[], allowed: readonly Finding[]): void {
    this.searched = this.conversation.localState.get();
    const findings = this.withheldIn(this.searched.unsent, files);
    const mayCarry = [...new Set(findings.map(({ name }) => name))];
    const isAllowed = mayCarry.every((name) => allowed.some((finding) => finding.name === name));
    if (isAllowed) this.freeze(text, { mayCarry, files, fromComposer: true });
    else this.findings.set(findings);
  }

  /** Makes a turn of this text and the shared fields as they stand now, and sends it. */
  private freeze(text: string, { inReplyTo, mayCarry = [], files = [], fromComposer }: TurnOptions): void {
    const { conversation } = this;
    const consent = liveConsent(conversation);
    if (!consent || !conversation.mayAct()) return;
    const messageId = newId();
    const shared = sharedNow(conversation);
    const disclosure = disclose(conversation.manifest, conversation.host.draft.read(), shared);
    rememberBase(conversation, consent.generation, messageId, disclosure);
    const turn: Turn = {
      generation: consent.generation,
      shared,
      snapshot: { ...disclosure.snapshot, messageId, page: conversation.host.draft.shownAt(shared) },
      message: { messageId, text, ...(inReplyTo ? { in_reply_to: inReplyTo } : {}) },
    };
    const unticked = consent.shared.filter((name) => !shared.includes(name));
    if (unticked.length > 0) turn.snapshot.unticked = unticked;
    if (mayCarry.length > 0) turn.message.mayCarry = mayCarry;
    if (files.length > 0) Object.assign(turn, { files, message: { ...turn.message, ...namingFiles(files) } });
    conversation.update((localState) => ({
      ...localState,
      outbox: [...localState.outbox, turn],
      unsent: fromComposer ? "" : localState.unsent,
      files: localState.files?.filter((file) => !files.includes(file)),
    }));
    conversation.problem.set(null);
    void this.drain();
  }

  private async deliver(turn: Turn): Promise<Result<unknown>> {
    if (this.conversation.host.draft.derivedForm) await this.conversation.sendDefinition();
    const staged = await this.post(turn, "snapshots", turn.snapshot);
    return staged.ok ? this.post(turn, "messages", turn.message) : staged;
  }

  /** Sends nothing while the conversation is paused, or once a Stop, a Disconnect or an untick has overtaken the turn. */
  private async post(turn: Turn, route: string, body: unknown): Promise<Result<unknown>> {
    const { client, session } = this.conversation;
    if (!this.conversation.mayAct() || !this.holds(turn)) return PAUSED;
    if (isDisconnected(this.conversation)) return DISCONNECTED;
    const shared = turn.shared ?? liveConsent(this.conversation)?.shared ?? [];
    if (!stillTicked(this.conversation, shared)) return UNTICKED_SINCE;
    return client.request("POST", sessionPath(session.get().sessionId, route), body, MINIMAL_ANSWER);
  }

  private holds(turn: Turn): boolean {
    return this.conversation.localState.get().outbox.includes(turn);
  }

  /** Takes away "Your message may not have arrived", and no other problem. */
  private clearProblem(): void {
    const { problem } = this.conversation;
    if (problem.get()?.retry === this.drain) problem.set(null);
  }
}
