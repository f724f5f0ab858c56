// Texts that reach the dock already put together in English: the server's refusals, the providers' labels and failures,
// and the core's problems, which end in such a text. Each known run of sentences is translated, and the rest is kept.

import type { Refusal } from "../generated/wire";
import { FILE_TEXTS, FILE_TEXTS_WITH_A_VALUE } from "./fileRefusals";
import { SHARE_TEXTS, SHARE_TEXTS_WITH_A_VALUE } from "./shareRefusals";
import { phrase, type Translation, type Words } from "./words";

export const BEING_CHECKED = phrase("It is still being checked. Try again in a moment.");
export const NOT_OFFERED = phrase("This provider and model are not offered here. Choose another.");

/** The server's own fixed texts, to the letter. */
export const SERVER_TEXTS = [
  phrase("Offline helper (rules, no model)"),
  phrase("Reader (on this server, reads English)"),
  phrase("Looking for the model."),
  phrase("Trying again."),
  BEING_CHECKED,
  NOT_OFFERED,
  phrase("This server does not run this model. Tell whoever runs this site."),
  phrase("The model's provider refused the sign-in."),
  phrase("The model's provider is limiting requests. Wait a little, then Launch again."),
  phrase("The assistant took too long and was stopped."),
  phrase("The model's answer was cut off."),
  phrase("The assistant finished without replying and was stopped."),
  phrase("Too many assistants of this kind are running. That is this server's limit, for everybody together."),
  phrase("Try again when one has finished, or choose another model."),
  phrase("An operator ended this conversation."),
  phrase("Start a new one to go on."),
  phrase("Wait a moment, then try again."),
  phrase("The assistant stopped because Codraft did."),
  phrase("The assistant stopped because you were signed out."),
  phrase("The assistant stopped unexpectedly."),
  phrase("An operator revoked this agent's key. Choose another model to go on."),
  phrase("The account with the model's provider has run out of credit or quota."),
  phrase("The model or its provider declined to answer. Launch again, and try other words."),
  phrase(
    "The form and the messages are too large for this model. Launch again and send less, or choose another model.",
  ),
  phrase("This session was restored from a backup."),
  phrase("The server lost part of its data."),
  phrase("Launch again to go on."),
  phrase("If the model is only slow, an operator can raise --silence-seconds."),
  phrase("Every line of a file is struck out. Take the file out, or restore a line."),
  ...FILE_TEXTS,
  ...SHARE_TEXTS,
];

/** Texts that come with their one value filled in. */
const WITH_A_VALUE: string[] = [
  phrase("{name} (paired agent)"),
  phrase("The assistant gave no answer for {seconds} seconds."),
  phrase("This Launch is at its limit of {turns} turns."),
  phrase("This Launch is at its limit of {number} files."),
  phrase("That is over the limit of {size} KiB. Nothing was cut or sent: shorten it, or send it in parts."),
  phrase("The assistant was stopped, because no page had it open and nobody wrote to it for {minutes} min."),
  phrase("This is over your own limit of {number} commands a second."),
  ...FILE_TEXTS_WITH_A_VALUE,
  ...SHARE_TEXTS_WITH_A_VALUE,
];

/** Said in place of a refusal's own words, of which a code has many, when those are not known. */
const BY_CODE: Partial<Record<string, string>> = {
  assistance_off: phrase("AI help is paused: it has been turned off in Settings."),
  forbidden: phrase("You are not allowed to do that."),
  form_not_found: phrase("AI help is not set up for this form."),
  invalid_snapshot: phrase("The form's values could not be shared as they stand."),
  limit_reached: phrase("A limit has been reached."),
  not_active: phrase("The assistant is stopped. Launch to go on."),
  provider_unavailable: phrase("This model is not available just now."),
  rate_limited: phrase("There have been too many requests. Wait a little, then try again."),
  read_only: phrase("AI help is paused: Codraft is in read-only mode."),
  restart_required: phrase("This conversation was begun on an older version, and cannot go on."),
  restore_fence: phrase("AI help is paused until an operator has checked the server's data."),
  session_ended: phrase("This conversation has ended."),
  session_expired: phrase("This conversation has expired."),
  session_not_found: phrase("This conversation was not found."),
  stale_revision: phrase("The conversation has changed meanwhile. Try again."),
  store_full: phrase("Codraft's storage is full. Tell whoever runs this site."),
  timeout: phrase("That took too long."),
  too_large: phrase("That is too large to send."),
  unauthorized: phrase("This site could not sign you in to AI help."),
  unavailable: phrase("AI help is not available just now."),
  unreadable_file: phrase("This file could not be read."),
} satisfies Partial<Record<Refusal["code"], string>>;

type Table = ReadonlyMap<string, Translation>;

function translateWhole(t: Words, table: Table, text: string): string | undefined {
  if (table.has(text)) return t(text);
  for (const english of WITH_A_VALUE) {
    const [before = "", name = "", after = ""] = english.split(/[{}]/);
    const value = text.slice(before.length, text.length - after.length);
    // Otherwise the start of one sentence and the end of a later one could pass for a known text.
    const spansSentences = value.includes(". ");
    if (text === before + value + after && !spansSentences) return t(english, { [name]: value });
  }
  return undefined;
}

export function relay(t: Words, table: Table, text: string, code = ""): string {
  const sentences = text.split(/(?<=\.) /);
  const said: string[] = [];
  const forCode = BY_CODE[code];
  while (sentences.length > 0) {
    const runs = sentences.map((_, last) => translateWhole(t, table, sentences.slice(0, last + 1).join(" ")));
    const longest = runs.findLastIndex((run) => run !== undefined);
    // English has no table but the site's overrides, so it keeps the refusal's own words, which say more.
    if (longest < 0 && forCode && table.has(forCode)) return [...said, t(forCode)].join(" ");
    const [untranslated = ""] = sentences.splice(0, Math.max(longest, 0) + 1);
    said.push(runs[longest] ?? untranslated);
  }
  return said.join(" ");
}
