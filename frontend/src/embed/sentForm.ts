// Whether a form that has just appeared is the site's answer to a submit: the same form, refused or at its next step.
// Its draft and its conversation then go on. After any other answer, the form that was sent is done with.

import { fingerprint, hashOf } from "../core/form/canonical";
import type { Identity } from "../core/generated/wire";
import { htmxSubmitterOf } from "../core/hosts/page/endings";
import { keptDraftOf } from "../core/hosts/page/keptDraft";
import { type Control, controlsOf, isTickable } from "../core/hosts/page/match";
import type { PageDraft } from "../core/hosts/page/pageDraft";
import { journalKey } from "../core/patches/journalKeys";
import { tabStorage } from "../core/webStorage";
import { pageCameBy } from "./formUsers";

export interface SentForm {
  identity: Identity;
  /** The draft's scope, which stays that of the address where the form first stood. */
  scope: string;
  /** The scopes that the form would have where it stood, and at the address that it was sent to. */
  mayReturnAs: string[];
  /** The names of its controls. */
  names: string[];
  /** A fingerprint of each field that had been filled in, by its control's name. */
  entered: [name: string, print: string][];
  /** When the page that sent it was left. */
  leftAt?: number;
  /** The scope under which it has come back. */
  returnedAs?: string;
}

interface FormPlace {
  form: HTMLFormElement;
  formId: string;
  instance: string;
  scope: string;
  isScopedByAddress: boolean;
  typedIn: WeakSet<EventTarget>;
}

/** The clocks of two pages may differ a little. */
const CLOCK_SLACK_MS = 100;
/** A form that has not come back after this long was taken. */
const ANSWER_WAIT_MS = 30_000;
const PREFIX = "codraft:sent-form:";

const keyOf = (user: string, { formId, instance }: FormPlace) => PREFIX + hashOf([user, formId, instance]);
/** The page that answers a submit was asked for before the page that sent it was left. */
const isAnswerTo = ({ leftAt = 0 }: SentForm) =>
  pageCameBy("navigate") && performance.timeOrigin < leftAt + CLOCK_SLACK_MS;
const nameOf = (control: Control) => control.getAttribute("name") ?? "";
const printOf = (control: Control) => fingerprint([control.value ?? "", control.checked ?? false]);

function asSent({ form, scope, isScopedByAddress, typedIn }: FormPlace, draft: PageDraft, submitter: Element | null) {
  const action = new URL(submitter?.getAttribute("formaction") ?? form.getAttribute("action") ?? "", document.baseURI);
  const fieldControls = draft.controlsByPath().map(([, control]) => control);
  // A box that was ticked and unticked again looks the same in an empty form.
  const holdsEntry = (control: Control) => (isTickable(control) ? control.checked : control.value);
  const entered = fieldControls.filter((control) => typedIn.has(control) && holdsEntry(control) && nameOf(control));
  return {
    identity: draft.identity,
    mayReturnAs: isScopedByAddress ? [scope, action.pathname + action.search] : [scope],
    names: controlsOf(form).map(nameOf),
    entered: entered.map((control): [string, string] => [nameOf(control), printOf(control)]),
  };
}

/** Notes each submit, for the next page too. The function returned gives the last, if nothing has been edited since. */
export function watchSubmits(place: FormPlace, draft: PageDraft, scope: string, signal: AbortSignal) {
  let last: SentForm | undefined;
  let isLeftToBrowser = () => false;
  const sent = () => (draft.isSubmitted ? last : undefined);
  const onSubmit = (event: SubmitEvent) => {
    if (event.target !== place.form) return;
    last = { scope, ...asSent(place, draft, event.submitter) };
    const { epoch } = draft.read();
    isLeftToBrowser = () => !event.defaultPrevented && epoch === draft.read().epoch;
  };
  const onClick = (event: Event) => {
    const submitter = htmxSubmitterOf(event, place.form);
    if (submitter) last = { scope, ...asSent(place, draft, submitter) };
  };
  const onLeave = () => {
    // An edit while a slow site is answering does not call the submit back.
    if (!sent() && !isLeftToBrowser()) return;
    tabStorage.set(keyOf(draft.identity.profile, place), { ...last, leftAt: Date.now() });
  };
  addEventListener("submit", onSubmit, { signal, capture: true });
  addEventListener("click", onClick, { signal, capture: true });
  addEventListener("pagehide", onLeave, { signal });
  return sent;
}

/** A site that has taken a form redirects, or shows it empty. */
export async function isShownAgain(sent: SentForm, form: HTMLFormElement, wasRedirected = false): Promise<boolean> {
  const controls = controlsOf(form);
  const stillHolds = ([name, print]: [string, string]) =>
    controls.some((control) => nameOf(control) === name && printOf(control) === print);
  const shown = controls.filter((control) => control.type !== "hidden");
  const isNew = (control: Control) => !sent.names.includes(nameOf(control));
  const isNextStep = shown.length > 0 && shown.every(isNew);
  // As after a submit button that adds a row.
  const hasGrown = shown.some(isNew) && sent.names.every((name) => controls.some((one) => nameOf(one) === name));
  if (isNextStep || (!wasRedirected && (hasGrown || sent.entered.some(stillHolds)))) return true;
  const derived = await import("./derivedForm").catch(() => undefined);
  return derived?.showsErrors(form) ?? false;
}

/** The scope of the draft that goes on in a form of a newly loaded page, if one does. */
export async function scopeSentFrom(user: string, place: FormPlace): Promise<string | undefined> {
  const { form, scope } = place;
  const sent = tabStorage.get<SentForm>(keyOf(user, place));
  if (!sent?.mayReturnAs.includes(scope)) return undefined;
  if (pageCameBy("reload") && sent.returnedAs === scope) return sent.scope;
  const isAnswer = isAnswerTo(sent);
  const [navigation] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  const wasRefused = (navigation?.responseStatus ?? 0) >= 400;
  const goesOn = isAnswer && (wasRefused || (await isShownAgain(sent, form, Boolean(navigation?.redirectCount))));
  tabStorage.set(keyOf(user, place), goesOn ? { ...sent, leftAt: undefined, returnedAs: scope } : undefined);
  if (isAnswer && !goesOn) dropJournals(sent);
  return goesOn ? sent.scope : undefined;
}

/** They hold the values that an agent filled in, and those that it replaced. */
function dropJournals({ identity }: SentForm): void {
  if (!keptDraftOf(identity, true)?.submitted) return;
  for (const key of tabStorage.keys(journalKey(identity, ""))) tabStorage.set(key, undefined);
}

/** Deletes what is kept for the forms that earlier pages sent, once this page has not shown them again. */
export function forgetTakenForms(): void {
  // A reload is not leaving, even after a submit.
  if (pageCameBy("reload")) return;
  for (const key of tabStorage.keys(PREFIX)) {
    const sent = tabStorage.get<SentForm>(key);
    if (!sent?.leftAt) continue;
    const forget = () => {
      if (tabStorage.get<SentForm>(key)?.leftAt !== sent.leftAt) return;
      tabStorage.set(key, undefined);
      dropJournals(sent);
    };
    if (isAnswerTo(sent)) setTimeout(forget, ANSWER_WAIT_MS);
    else forget();
  }
}
