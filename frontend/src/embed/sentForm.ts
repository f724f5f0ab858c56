// Whether a form that has just appeared is the site's answer to a submit: the same form, refused or at its next step.
// Its draft and its conversation then go on. After any other answer, the form that was sent is done with.

import { fingerprint, hashOf } from "../core/form/canonical";
import { type Control, controlsOf } from "../core/hosts/page/match";
import type { PageDraft } from "../core/hosts/page/pageDraft";
import { tabStorage } from "../core/webStorage";
import { pageCameBy } from "./formUsers";

export interface SentForm {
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

const keyOf = (user: string, { formId, instance }: FormPlace) =>
  `codraft:sent-form:${hashOf([user, formId, instance])}`;
const nameOf = (control: Control) => control.getAttribute("name") ?? "";
const printOf = (control: Control) => fingerprint([control.value ?? "", control.checked ?? false]);

function asSent({ form, scope, isScopedByAddress, typedIn }: FormPlace, draft: PageDraft, submitter: Element | null) {
  const action = new URL(submitter?.getAttribute("formaction") ?? form.getAttribute("action") ?? "", document.baseURI);
  const fieldControls = draft.controlsByPath().map(([, control]) => control);
  const entered = fieldControls.filter((control) => typedIn.has(control) && control.value && nameOf(control));
  return {
    mayReturnAs: isScopedByAddress ? [scope, action.pathname + action.search] : [scope],
    names: controlsOf(form).map(nameOf),
    entered: entered.map((control): [string, string] => [nameOf(control), printOf(control)]),
  };
}

/** Notes each submit, for the next page too. The function returned gives the last, if nothing has been edited since. */
export function watchSubmits(place: FormPlace, draft: PageDraft, scope: string, signal: AbortSignal) {
  let last: SentForm | undefined;
  const sent = () => (draft.isSubmitted ? last : undefined);
  const onSubmit = ({ target, submitter }: SubmitEvent) => {
    if (target === place.form) last = { scope, ...asSent(place, draft, submitter) };
  };
  const onLeave = () => sent() && tabStorage.set(keyOf(draft.identity.profile, place), { ...last, leftAt: Date.now() });
  addEventListener("submit", onSubmit, { signal, capture: true });
  addEventListener("pagehide", onLeave, { signal });
  return sent;
}

/** A site that has taken a form redirects, or shows it empty. */
export async function isShownAgain(sent: SentForm, form: HTMLFormElement, wasRedirected = false): Promise<boolean> {
  const controls = controlsOf(form);
  const stillHolds = ([name, print]: [string, string]) =>
    controls.some((control) => nameOf(control) === name && printOf(control) === print);
  const shown = controls.filter((control) => control.type !== "hidden");
  const isNextStep = shown.length > 0 && shown.every((control) => !sent.names.includes(nameOf(control)));
  if (isNextStep || (!wasRedirected && sent.entered.some(stillHolds))) return true;
  const derived = await import("./derivedForm").catch(() => undefined);
  return derived?.showsErrors(form) ?? false;
}

/** The scope of the draft that goes on in a form of a newly loaded page, if one does. */
export async function scopeSentFrom(user: string, place: FormPlace): Promise<string | undefined> {
  const { form, scope } = place;
  const sent = tabStorage.get<SentForm>(keyOf(user, place));
  if (!sent?.mayReturnAs.includes(scope)) return undefined;
  if (pageCameBy("reload") && sent.returnedAs === scope) return sent.scope;
  // The page that answers a submit was asked for before the page that sent it was left.
  const isAnswer = pageCameBy("navigate") && performance.timeOrigin < (sent.leftAt ?? 0) + CLOCK_SLACK_MS;
  const [navigation] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  const wasRefused = (navigation?.responseStatus ?? 0) >= 400;
  const goesOn = isAnswer && (wasRefused || (await isShownAgain(sent, form, Boolean(navigation?.redirectCount))));
  tabStorage.set(keyOf(user, place), goesOn ? { ...sent, leftAt: undefined, returnedAs: scope } : undefined);
  return goesOn ? sent.scope : undefined;
}
