// Tells the dashboard that this tab takes bridge actions, and when it was last focused. It passes on each action that
// the socket brings once, however often it comes.
//
// Its id is new with each load, never stored: a duplicated tab would share a stored one, and both would act.

import { ATTACHMENTS_PER_SOCKET, type BridgeNews, type Client, newId, type OfferTab } from "../core";
import { tabStorage } from "../core/webStorage";

const FOLLOWED_KEY = "codraft:bridge:followed";
/** While the person types, the dashboard is told of the focus no more often than this. */
const TYPING_NOTICE_MS = 500;

export class Tab {
  private readonly id = newId();
  /** The version that this tab has of each attachment. After a reload it follows them again, to show their agents. */
  private readonly seen = new Map((tabStorage.get<string[]>(FOLLOWED_KEY) ?? []).map((name) => [name, 0]));
  private focusedAt = document.hasFocus() ? performance.now() : null;
  /** How far the server's clock is ahead of this machine's. */
  private serverAheadMs = Number.NEGATIVE_INFINITY;

  /** `forms` gives null for a tab that can show any form. */
  constructor(
    private readonly client: Client,
    private readonly forms: () => string[] | null,
    onNews: (news: BridgeNews) => void,
  ) {
    client.onFrame<BridgeNews>("bridge", (news) => {
      this.noteServerTime(news.now);
      onNews(this.withoutSeenActions(news));
    });
    client.onOpen(() => {
      this.serverAheadMs = Number.NEGATIVE_INFINITY;
      this.offer(Object.fromEntries(this.seen));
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

  private withoutSeenActions(news: BridgeNews): BridgeNews {
    if (!news.attachment) return news;
    const { id, version } = news.attachment;
    const before = this.seen.get(id);
    this.seen.set(id, version);
    if (before === undefined) {
      const tooOld = [...this.seen.keys()].slice(0, -ATTACHMENTS_PER_SOCKET);
      for (const name of tooOld) this.seen.delete(name);
      tabStorage.set(FOLLOWED_KEY, [...this.seen.keys()]);
    }
    return { ...news, actions: news.actions.filter((action) => action.version > (before ?? 0)) };
  }
}
