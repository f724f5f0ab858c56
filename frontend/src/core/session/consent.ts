// What the consent controls show, and so what is shared. A narrower choice holds at once. A wider one takes a Launch.

import { getAt, overlaps } from "../form/paths";
import { consentUnits, neverShared } from "../form/slots";
import type { FormManifest } from "../generated/wire";
import { type ConversationState, liveConsent } from "./conversationState";
import type { LocalState } from "./localState";

type Ticks = LocalState["ticks"];

/** The names of the consent units that are ticked. A field in a list counts only while its list does. */
export function tickedUnits(manifest: FormManifest, ticks: Ticks, unticked: readonly string[]): string[] {
  const off = new Set(unticked);
  const ticked: string[] = [];
  let listTicked = false;
  for (const { field, inList } of consentUnits(manifest)) {
    const chosen = !off.has(field.name) && Boolean(getAt(ticks, [field.name]) ?? field.disclosure === "on_launch");
    if (!inList) listTicked = chosen;
    if (chosen && listTicked) ticked.push(field.name);
  }
  return ticked;
}

export function tickedNow({ manifest, localState, unticked }: ConversationState): string[] {
  return tickedUnits(manifest, localState.get().ticks, unticked.get());
}

/** The fields that an agent may be given: those of its Launch that are still ticked. */
export function sharedUnits(launchedWith: readonly string[], ticked: string[]): string[] {
  const consented = new Set(launchedWith);
  return ticked.filter((name) => consented.has(name));
}

export function sharedNow(conversation: ConversationState): string[] {
  return sharedUnits(liveConsent(conversation)?.shared ?? [], tickedNow(conversation));
}

/** Whether the person has disconnected the walkthrough's agent. It counts from the moment that they press the button. */
export function isDisconnected({ session, disconnectedHere }: ConversationState): boolean {
  const { disconnected, generation } = session.get();
  return generation !== null && (disconnected || disconnectedHere.get() === generation);
}

export function stillTicked(conversation: ConversationState, names: readonly string[]): boolean {
  const ticked = new Set(tickedNow(conversation));
  return names.every((name) => ticked.has(name));
}

/** An untick is kept with the draft. A tick is kept only with this tab's conversation. */
export function tick(conversation: ConversationState, names: string[], on: boolean): void {
  const { unticked } = conversation;
  const ticks = Object.fromEntries(names.map((name) => [name, true]));
  if (on) conversation.update((state) => ({ ...state, ticks: { ...state.ticks, ...ticks } }));
  unticked.set(on ? unticked.get().filter((name) => !names.includes(name)) : [...unticked.get(), ...names]);
}

export function restoreUsualTicks(conversation: ConversationState): void {
  conversation.update((state) => ({ ...state, ticks: {} }));
  conversation.unticked.set([]);
}

/** Forgets this tab's tick of a field that has been unticked since, so that it cannot come back by itself. */
export function dropOverruledTicks(conversation: ConversationState): void {
  const off = new Set(conversation.unticked.get());
  const before = Object.entries(conversation.localState.get().ticks);
  const kept = before.filter(([name]) => !off.has(name));
  if (kept.length < before.length) conversation.update((state) => ({ ...state, ticks: Object.fromEntries(kept) }));
}

/** The first release kept unticks in the tab's local state. They move to the draft. */
export function adoptTabUnticks({ localState, unticked }: ConversationState): void {
  const names = Object.entries(localState.get().ticks).flatMap(([name, on]) => (on ? [] : name));
  if (names.length > 0) unticked.set([...unticked.get(), ...names]);
}

/** What a Launch could share of the conversation so far. */
export interface HistoryOffer {
  /** A part of it was written while nothing else was ticked. */
  covered: boolean;
  /** The unticked fields that other parts may carry. Those parts take a tick of their own. */
  mayCarry: string[];
  /** A part may carry a field that is never shared, so no tick shares it. */
  barred: boolean;
}

export function historyOffer(manifest: FormManifest, consents: string[][], ticked: readonly string[]): HistoryOffer {
  const on = new Set(ticked);
  const never = neverShared(manifest).map(({ field }) => field.name);
  const units = new Set(consentUnits(manifest).map(({ field }) => field.name));
  const isNever = (name: string) => !units.has(name) && never.some((other) => overlaps(name, other));
  const extras = consents.map((fields) => fields.filter((name) => !on.has(name)));
  const allowed = extras.filter((names) => !names.some(isNever));
  return {
    covered: extras.some((names) => names.length === 0),
    mayCarry: [...new Set(allowed.flat())],
    barred: allowed.length < extras.length,
  };
}

/** The tick counts only for the fields that it named, and only until the next Launch, Stop or change of model. */
export function isWiderHistoryTicked(tick: LocalState["widerHistory"], revision: number, offer: HistoryOffer): boolean {
  const namesAll = offer.mayCarry.every((name) => tick?.mayCarry.includes(name));
  return tick?.controlRevision === revision && offer.mayCarry.length > 0 && namesAll;
}

/** A Launch's `shareHistory`. Left out, the broker shares only what was written while nothing else was ticked. */
export function shareHistoryNow(conversation: ConversationState): boolean | undefined {
  const { shareHistory, widerHistory } = conversation.localState.get();
  const { controlRevision, historyConsents } = conversation.session.get();
  if (!shareHistory) return false;
  const offer = historyOffer(conversation.manifest, historyConsents, tickedNow(conversation));
  return isWiderHistoryTicked(widerHistory, controlRevision, offer) || undefined;
}
