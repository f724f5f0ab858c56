// Tells the dashboard that this tab takes actions, and when it was last focused; and hears what is meant for it.
//
// Its id is new with each load, never stored: a duplicated tab would share a stored one, and both would act.

import { ATTACHMENTS_PER_SOCKET, type BridgeNews, type Client, newId, type OfferTab } from "../core";
import { tabStorage } from "../core/webStorage";

const FOLLOWED = "codraft:bridge:followed";
const TYPING_NOTICE_MS = 500;

export class Tab {
  private readonly id = newId();
  /** The version that this tab has of each attachment. After a reload it follows them again, to show their agents. */
  private readonly seen = new Map((tabStorage.get<string[]>(FOLLOWED) ?? []).map((name) => [name, 0]));
  private focusedAt = document.hasFocus() ? performance.now() : null;
  private serverAheadMs = Number.NEGATIVE_INFINITY;

  /** `forms` gives null for a tab that can show any form. */
  constructor(
    private readonly client: Client,
    private readonly forms: () => string[] | null,
    onNews: (news: BridgeNews) => void,
  ) {
    client.onFrame<BridgeNews>("bridge", (news) => onNews(this.unseen(news)));
    client.onOpen(() => {
      this.serverAheadMs = Number.NEGATIVE_INFINITY;
      this.offer(Object.fromEntries(this.seen));
    });
    for (const type of ["focus", "pointerdown", "keydown"]) addEventListener(type, this.noteFocus, { capture: true });
    document.addEventListener("visibilitychange", (event) => document.hidden || this.noteFocus(event));
  }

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
    if (type === "keydown" && performance.now() - (this.focusedAt ?? -TYPING_NOTICE_MS) < TYPING_NOTICE_MS) return;
    this.focusedAt = performance.now();
    this.offer();
  };

  private unseen(news: BridgeNews): BridgeNews {
    // A frame can only arrive late, as it does at a busy page, so the quickest one tells the time best.
    this.serverAheadMs = Math.max(this.serverAheadMs, Date.parse(news.now) - Date.now());
    if (!news.attachment) return news;
    const { id, version } = news.attachment;
    const before = this.seen.get(id);
    this.seen.set(id, version);
    if (before === undefined) {
      for (const name of [...this.seen.keys()].slice(0, -ATTACHMENTS_PER_SOCKET)) this.seen.delete(name);
      tabStorage.set(FOLLOWED, [...this.seen.keys()]);
    }
    return { ...news, actions: news.actions.filter((action) => action.version > (before ?? 0)) };
  }
}
