// Tells the dashboard that this tab takes bridge actions, and when it was last focused. It passes on each action that
// the socket brings once, however often it comes.
//
// A reload keeps its id, and so gets the actions that were meant for the page before it. Of those that the earlier page
// had been given, only the unfinished sets, opens and cancels are passed on again: never a submit.

import type { ActionView, AttachmentView, BridgeNews, Client, OfferTab } from "../core";
import { ATTACHMENTS_PER_SOCKET, newId } from "../core";
import { BRIDGE_JOURNALS } from "../core/patches/journalKeys";
import type { JournalRecord } from "../core/patches/storedJournal";
import { browserStorage, tabStorage } from "../core/webStorage";
import { type ActionRef, leaveHandoverOnUnload, takeHandover } from "./handover";

const FOLLOWED_KEY = "codraft:bridge:followed";
/** While the person types, the dashboard is told of the focus no more often than this. */
const TYPING_NOTICE_MS = 500;

const except = (actions: ActionRef[], [name, version]: ActionRef) =>
  actions.filter((other) => other[0] !== name || other[1] !== version);

/** The attachments whose agents a new page shows: those that this tab followed, and those with changes in a draft. */
function attachmentsToShow(): string[] {
  const journals = browserStorage.keys(BRIDGE_JOURNALS).map((key) => browserStorage.get<JournalRecord>(key));
  const withChanges = journals.flatMap((journal) => journal?.entries.at(-1)?.origin?.attachment ?? []);
  return [...withChanges, ...(tabStorage.get<string[]>(FOLLOWED_KEY) ?? [])];
}

export class Tab {
  private readonly handover = takeHandover();
  private readonly id = this.handover?.tab ?? newId();
  /** The version that this tab has of each attachment. */
  private readonly seen = new Map<string, number>();
  /** The actions that the page before this one left unfinished, until the socket brings them again. */
  private inherited: ActionRef[] = this.handover?.unfinished ?? [];
  /** The sets, opens and cancels that have been passed on, and are not finished. */
  private unfinished: ActionRef[] = [];
  private focusedAt = document.hasFocus() ? performance.now() : null;
  /** How far the server's clock is ahead of this machine's. */
  private serverAheadMs = Number.NEGATIVE_INFINITY;

  /** `forms` gives null for a tab that can show any form. */
  constructor(
    private readonly client: Client,
    private readonly forms: () => string[] | null,
    onNews: (news: BridgeNews) => void,
  ) {
    for (const name of attachmentsToShow()) this.seen.set(name, 0);
    for (const [name, version] of this.handover?.seen ?? []) this.seen.set(name, version);
    leaveHandoverOnUnload(() => ({
      tab: this.id,
      seen: [...this.seen],
      unfinished: [...this.inherited, ...this.unfinished],
    }));
    client.onFrame<BridgeNews>("bridge", (news) => {
      this.noteServerTime(news.now);
      onNews(this.withoutSeenActions(news));
    });
    client.onOpen(() => {
      this.serverAheadMs = Number.NEGATIVE_INFINITY;
      this.offer(this.following());
    });
    for (const type of ["focus", "pointerdown", "keydown"]) addEventListener(type, this.noteFocus, { capture: true });
    document.addEventListener("visibilitychange", (event) => {
      if (!document.hidden) this.noteFocus(event);
    });
  }

  /** Says which forms this tab can show. `following` resumes attachments on a new socket. */
  offer(following: OfferTab["following"] = {}): void {
    const focusedSecondsAgo = this.focusedAt === null ? null : (performance.now() - this.focusedAt) / 1000;
    this.client.send<OfferTab>({ type: "tab", tab: this.id, forms: this.forms(), focusedSecondsAgo, following });
  }

  /** A set, an open or a cancel has been carried out or given up, so the next page need not. */
  finished({ id }: AttachmentView, { version }: ActionView): void {
    this.unfinished = except(this.unfinished, [id, version]);
  }

  /** By the server's clock, whatever this machine's says. */
  millisecondsUntil(moment: string): number {
    return Date.parse(moment) - (Date.now() + this.serverAheadMs);
  }

  private noteFocus = ({ type, target }: Event): void => {
    // A script may move the focus within a tab that nobody is looking at.
    if (type === "focus" && target !== window && !document.hasFocus()) return;
    const justNoted = this.focusedAt !== null && performance.now() - this.focusedAt < TYPING_NOTICE_MS;
    if (type === "keydown" && justNoted) return;
    this.focusedAt = performance.now();
    this.offer();
  };

  /** A frame can only arrive late, as it does at a busy page, so the quickest one tells the time best. */
  private noteServerTime(now: string): void {
    this.serverAheadMs = Math.max(this.serverAheadMs, Date.parse(now) - Date.now());
  }

  /** For each attachment, the version after which the server is to send this tab's actions. */
  private following(): OfferTab["following"] {
    const following = Object.fromEntries([...this.seen].slice(-ATTACHMENTS_PER_SOCKET));
    for (const [name, version] of this.inherited) {
      if (name in following) following[name] = Math.min(following[name] ?? 0, version - 1);
    }
    return following;
  }

  private withoutSeenActions(news: BridgeNews): BridgeNews {
    if (!news.attachment) return news;
    const { id, version } = news.attachment;
    const before = this.seen.get(id);
    this.seen.set(id, Math.max(version, before ?? 0));
    if (before === undefined) tabStorage.set(FOLLOWED_KEY, Object.keys(this.following()));
    const inherited = this.inherited.flatMap(([name, at]) => (name === id ? at : []));
    const actions = news.actions.filter(
      (action) => action.version > (before ?? 0) || inherited.includes(action.version),
    );
    for (const action of actions) {
      this.inherited = except(this.inherited, [id, action.version]);
      if (!action.expiresAt) this.unfinished.push([id, action.version]);
    }
    return { ...news, actions };
  }
}
