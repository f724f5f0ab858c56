// One agent, as this tab knows it. Its actions run one at a time, in the order that the log has them.
//
// While the form cannot take them (in Preview, say, or once the person has left it) sets wait, and a read or a submit
// is refused with the reason. Nothing that has expired is started.

import type { ActionView, AttachmentView, Client, SetConnection } from "../core";
import { createStore, PATCH_OPERATIONS, RENDEZVOUS_SECONDS } from "../core";
import { attachmentPath } from "../core/client/routes";
import { deliveriesOf } from "../core/delivery/queue";
import { createQueue } from "../core/store";
import { waitAtMost } from "../core/timeout";
import { tabStorage } from "../core/webStorage";
import { phrase } from "../core/words/words";
import type { AttachedForm } from "./attachedForm";
import type { SubmitOutcome } from "./registry";
import type { Reports } from "./reports";
import type { Tab } from "./tab";
import type { Typing } from "./typing";
import { withoutErrorsOn } from "./withheldErrors";

/** The oldest action is dropped when more than this many wait. */
const WAITING_ACTIONS = PATCH_OPERATIONS;
/** With an agent's name, this is in the tab's storage from a Disconnect until the server has it. */
const DISCONNECT_PREFIX = "codraft:bridge:disconnect:";

const refused = (error: string, code?: string): SubmitOutcome => ({ ok: false, error, code });
const EXPIRED = refused(
  "The page was too busy to start this in time, so nothing was submitted. Try again with a new request_id.",
  "request_expired",
);
const FORM_AWAY = refused(
  "The form is not on the person's screen, so nothing was done. form_open brings it back, unless they are in the middle of something.",
);
const PAUSED = refused("The person is arranging or previewing the page, so nothing was done. Try again later.");
const STOPPED = refused("The person has stopped you, so nothing was done.");
const TYPING = refused("The person is typing in the form, so nothing was submitted. Ask them when they are done.");
const CHANGED = refused("The form has changed since it was last read, so nothing was submitted. Read it again first.");
const NO_SUBMIT = refused("This page has no submitHandler, so nothing was submitted.");
const BROKEN = refused("The page's own code failed. Ask the person whether the form was submitted.");
const UNREADABLE = refused("The page's own code failed, so nothing was read.");

export interface AgentOptions {
  client: Client;
  tab: Tab;
  reports: Reports;
  typing: Typing;
  /** The agent's form, if that is on the page. With `bring`, the form is put there first where that can be done. */
  findForm(agent: Agent, bring: boolean): Promise<AttachedForm | null>;
}

interface QueuedAction {
  attachment: AttachmentView;
  action: ActionView;
}

export class Agent {
  readonly view;
  readonly form = createStore<AttachedForm | null>(null);
  readonly problem = createStore<string | null>(null);
  /** Why the page refused the agent's latest submit, if that was for the person's sake. */
  readonly refusedSubmit = createStore<"typing" | "changed" | null>(null);
  /** False if a new socket brought no news of the agent, as after an erasure or a restore that this tab missed. */
  readonly isOnRecord = createStore(true);
  private newsDeadline: ReturnType<typeof setTimeout> | undefined;
  private readonly inOrder = createQueue();
  /** The sets, opens and cancels that the form has not taken yet. They have no deadline. */
  private waiting: QueuedAction[] = [];
  private hasHadForm = false;

  constructor(
    view: AttachmentView,
    private readonly options: AgentOptions,
  ) {
    this.view = createStore(view);
    if (this.isDisconnectPending(view)) void this.setConnected(false);
  }

  /** Queues the actions that the socket has brought. */
  take(attachment: AttachmentView, actions: ActionView[]): void {
    clearTimeout(this.newsDeadline);
    this.isOnRecord.set(true);
    // A full attachment goes on in one with the next number, and only the latest has the agent's true status.
    if (numberOf(attachment) >= numberOf(this.view.get())) this.show(attachment);
    for (const action of actions) void this.inOrder(() => this.run({ attachment, action }));
  }

  /** A socket has opened. The server sends it each attachment that it still has, and says nothing of the others. */
  expectNews(): void {
    clearTimeout(this.newsDeadline);
    this.newsDeadline = setTimeout(() => {
      if (this.options.client.connection.get() === "open") this.isOnRecord.set(false);
    }, RENDEZVOUS_SECONDS * 1000);
  }

  /** The form may have come onto the page, or back into Operate. */
  resume = (): void => {
    void this.inOrder(() => this.runWaiting(false));
  };

  /** A Disconnect holds in this tab at once, through a reload too. Allow again holds once the server has it. */
  setConnected(connected: boolean): Promise<void> {
    const { id, agent } = this.view.get();
    const key = DISCONNECT_PREFIX + agent;
    if (!connected) {
      tabStorage.set(key, true);
      this.show(this.view.get());
    }
    const body: SetConnection = { connected };
    return deliveriesOf(this.options.client).add({
      id: key,
      method: "PATCH",
      path: attachmentPath(id),
      body,
      sequential: true,
      finalCodes: ["not_found", "limit_reached"],
      failureText: connected
        ? phrase("The agent has not been allowed again yet.")
        : phrase("The agent is disconnected in this tab, but not yet in your others."),
      onDone: (result) => {
        tabStorage.set(key, undefined);
        this.problem.set(result.ok ? null : `${phrase("That did not take effect.")} ${result.error}`);
        const view = this.view.get();
        if (result.ok && connected && view.status === "disconnected") this.view.set({ ...view, status: "connected" });
      },
    });
  }

  private isDisconnectPending({ agent }: AttachmentView): boolean {
    return tabStorage.get(DISCONNECT_PREFIX + agent) !== undefined;
  }

  /** Takes the server's view of the agent, unless the server has yet to hear of a Disconnect. */
  private show(view: AttachmentView): void {
    const isOverruled = view.status === "connected" && this.isDisconnectPending(view);
    this.view.set(isOverruled ? { ...view, status: "disconnected" } : view);
  }

  private async run(queued: QueuedAction): Promise<void> {
    const { type, expiresAt } = queued.action;
    const bring = this.bringsForm(queued.action);
    if (!expiresAt) {
      this.waiting.push(queued);
      for (const dropped of this.waiting.splice(0, this.waiting.length - WAITING_ACTIONS)) this.finish(dropped);
      const isFormAway = (await this.runWaiting(bring)) === null;
      // An open that could not bring its form is given up, or it would take the person away at their next reload.
      if (isFormAway && type === "dashboard.form.open") {
        this.waiting = this.waiting.filter((other) => other !== queued);
        this.finish(queued);
      }
      return;
    }
    // A read or a submit. It comes after all that waits, and holds up later actions only until it expires.
    const form = await this.runWaiting(bring);
    const answering = type === "dashboard.form.submit" ? this.submit(form, queued) : this.read(form, queued);
    await waitAtMost(this.options.tab.millisecondsUntil(expiresAt), answering);
  }

  /** An agent's first action puts its form on the screen. Once the person has left the form, only an open does. */
  private bringsForm({ type }: ActionView): boolean {
    if (this.view.get().status !== "connected" || type === "dashboard.form.cancel") return false;
    return type === "dashboard.form.open" || !this.hasHadForm;
  }

  /** Finds the form, and runs the actions that were waiting for it, for as long as it can take them. */
  private async runWaiting(bring: boolean): Promise<AttachedForm | null> {
    const form = await this.options.findForm(this, bring);
    this.hasHadForm ||= form !== null;
    while (form?.takesActions() && form === this.form.get()) {
      const queued = this.waiting.shift();
      if (!queued) break;
      const acting = form.asAgent(() => this.act(form, queued)).catch(console.error);
      const wasTaken = (await waitAtMost(RENDEZVOUS_SECONDS * 1000, acting)) !== false;
      if (wasTaken) this.finish(queued);
      else this.waiting.unshift(queued);
    }
    return form;
  }

  private finish({ attachment, action }: QueuedAction): void {
    this.options.tab.finished(attachment, action);
  }

  /** False if the action must wait after all. */
  private async act(form: AttachedForm, queued: QueuedAction): Promise<boolean> {
    const { handlers, host } = form.options;
    const { type } = queued.action;
    if (!form.takesActions()) return false;
    if (type !== "dashboard.form.field_set" && !form.isLive()) return true;
    const detail = announce(queued);
    if (type === "dashboard.form.field_set") return form.set(queued.attachment, queued.action);
    if (type === "dashboard.form.open") await handlers.openHandler?.(detail);
    else if (!handlers.cancelHandler) await form.takeBack();
    else {
      await handlers.cancelHandler(detail);
      host.draft.formEnded();
    }
    return true;
  }

  private async read(form: AttachedForm | null, queued: QueuedAction): Promise<void> {
    const { requestId, key } = queued.action;
    const obstacle = this.obstacle(form, queued);
    if (obstacle === EXPIRED) return;
    if (obstacle || !form) return this.options.reports.answerRead(requestId, obstacle ?? FORM_AWAY);
    announce(queued);
    const answer = await form.read(key).then(
      (fields) => (fields ? { ok: true, fields } : STOPPED),
      (error) => failed(error, UNREADABLE),
    );
    this.options.reports.answerRead(requestId, answer);
  }

  private async submit(form: AttachedForm | null, queued: QueuedAction): Promise<void> {
    // Receipts go first, because a submit may end the draft, and its journal with it.
    await form?.sendReceipts();
    const hasChanged = await form?.hasUnreadChanges();
    const { reports, typing } = this.options;
    const { requestId } = queued.action;
    const obstacle = this.obstacle(form, queued);
    if (obstacle || !form) return reports.answerSubmit(requestId, obstacle ?? FORM_AWAY);
    const isTyping = typing.isUnderWay() && form.options.host.focused().length > 0;
    if (isTyping || hasChanged) {
      this.refusedSubmit.set(isTyping ? "typing" : "changed");
      return reports.answerSubmit(requestId, isTyping ? TYPING : CHANGED);
    }
    this.refusedSubmit.set(null);
    const outcome = await runSubmitHandler(form, queued);
    reports.answerSubmit(requestId, withoutErrorsOn(form.unticked(), outcome));
  }

  /** Why a read or a submit must not start now, if it must not. */
  private obstacle(form: AttachedForm | null, { action }: QueuedAction): SubmitOutcome | null {
    if (this.options.tab.millisecondsUntil(action.expiresAt ?? "") <= 0) return EXPIRED;
    if (!form || form !== this.form.get()) return FORM_AWAY;
    if (!form.isLive()) return STOPPED;
    return form.isOperating() ? null : PAUSED;
  }
}

function numberOf({ id }: AttachmentView): number {
  return Number(id.split("-").at(-1));
}

async function runSubmitHandler(form: AttachedForm, queued: QueuedAction): Promise<SubmitOutcome> {
  const { handlers, host, manifest } = form.options;
  if (!handlers.submitHandler || manifest.submitPolicy !== "agent_allowed") return NO_SUBMIT;
  try {
    const given = await handlers.submitHandler({
      ...announce(queued),
      walkthrough: queued.attachment.sessionId !== null,
      isStillAllowed: () => form.isLive() && form.isOperating(),
    });
    // A handler that returns nothing has succeeded.
    const { ok, code, error, errors_by_field, suggestions } = given ?? { ok: true };
    if (!ok) return { ok: false, code, error, errors_by_field, suggestions };
    host.draft.formEnded();
    return { ok: true };
  } catch (error) {
    return failed(error, BROKEN);
  }
}

/** An exception's text may quote a field that is not shared, so it goes to the console and not to the agent. */
function failed(error: unknown, outcome: SubmitOutcome): SubmitOutcome {
  console.error(error);
  return outcome;
}

/** Dispatches an action as an event on `window`, and returns the detail that the page's handler is given. */
function announce({ attachment, action: { type, requestId, operation } }: QueuedAction) {
  const detail = { form_id: attachment.formId, request_id: requestId };
  const set = operation && { field: operation.path.join("."), value: operation.value ?? null };
  dispatchEvent(new CustomEvent(type, { detail: { ...detail, ...set } }));
  return detail;
}
