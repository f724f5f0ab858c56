// How the task form is sent. Batch lines and the proposal being edited are not fields, so no agent sees them.

import type { DraftHandle, Fields, Proposal, Result } from "../../core";
import { refusal } from "../../core/client/http";
import type { Outcome, Sending } from "../forms/form";
import { spelled } from "../forms/values";
import { PROPOSAL } from "../records/opened";

export const BATCH = "batchLines";

const SETTLED = "Not added: this proposal has been accepted or dismissed already. Detach it to add this as a new task.";

function batchLines(extras: Fields): string[] {
  return spelled(extras[BATCH]).split("\n");
}

export function hasBatchLines(draft: DraftHandle): boolean {
  return spelled(draft.read().extras[BATCH]).trim() !== "";
}

/** Takes out of the form the titles that are stored. Sent again with other details, they would be stored twice. */
function takeOut(draft: DraftHandle, stored: string[]): void {
  if (stored.length === 0) return;
  if (stored.includes(spelled(draft.get("title")).trim())) draft.set("title", undefined);
  const left = batchLines(draft.read().extras).filter((line) => !stored.includes(line.trim()));
  draft.setExtra(BATCH, left.join("\n").replace(/^\s*\n/, ""));
}

/** Sends the title, then each batch line, and stops at the first refusal. */
async function sendEach(sending: Sending, path: string, done: (count: number) => string): Promise<Outcome> {
  const ownTitle = spelled(sending.values.title).trim();
  const lines = batchLines(sending.extras).map((line) => line.trim());
  const isBatch = lines.some(Boolean);
  // An empty form still has its one empty title, for the server to refuse.
  const titles = isBatch ? new Set([ownTitle, ...lines].filter(Boolean)) : [ownTitle];
  const stored: string[] = [];
  if (isBatch) sending.ifDraftStays((draft) => takeOut(draft, stored));
  for (const title of titles) {
    const result = await sending.post(path, { ...sending.values, title });
    if (result.ok) {
      stored.push(title);
      continue;
    }
    const soFar = stored.length > 0 ? `${done(stored.length)} The rest is still here. ` : "";
    const { title: fault, ...others } = result.errors_by_field;
    if (!fault || title === ownTitle) return { ...result, error: soFar + result.error };
    // Once the lines before it have left the box, it is the first.
    const lineNumber = stored.length > 0 ? 1 : lines.indexOf(title) + 1;
    return { ...result, error: `${soFar}Batch line ${lineNumber} was refused: ${fault}`, errors_by_field: others };
  }
  return { ok: true, value: done(stored.length) };
}

/** A proposal whose values were refused is kept as `failed`, which for the form is a refusal like any other. */
function accepted(result: Result<Proposal>): Outcome {
  if (!result.ok) return result.code === "id_conflict" ? { ...result, error: SETTLED } : result;
  if (result.value.status !== "failed") return { ok: true, value: "Task added, and its proposal accepted." };
  return { ...refusal("invalid_values", "The task was not added."), errors_by_field: result.value.errorsByField };
}

export async function addTasks(sending: Sending): Promise<Outcome> {
  const proposal = sending.extras[PROPOSAL];
  if (proposal) return accepted(await sending.post(`proposals/${proposal}/accept`, sending.values));
  return sendEach(sending, "records", (count) => (count === 1 ? "Task added." : `${count} tasks added.`));
}

export function saveProposals(sending: Sending): Promise<Outcome> {
  return sendEach(sending, "proposals", (count) => (count === 1 ? "Proposal saved." : `${count} proposals saved.`));
}
