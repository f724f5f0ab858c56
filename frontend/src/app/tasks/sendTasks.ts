// How the task form is sent. Batch lines and the proposal being edited are not fields, so no agent sees them.

import type { Proposal, Result } from "../../core";
import { refusal } from "../../core/client/http";
import type { Outcome, Sending } from "../forms/form";
import { spelled } from "../forms/values";

export const BATCH = "batchLines";
export const PROPOSAL = "proposalId";

function batchLines({ extras }: Sending): string[] {
  const lines = spelled(extras[BATCH]).split("\n");
  return lines.map((line) => line.trim());
}

/** The title, then each batch line. An empty form still has its one empty title, for the server to refuse. */
function titles(sending: Sending): string[] {
  const all = [spelled(sending.values.title).trim(), ...batchLines(sending)].filter(Boolean);
  return all.length === 0 ? [""] : [...new Set(all)];
}

/** Stops at the first refusal. Sending again repeats the earlier requests, which makes nothing new. */
async function sendEach(sending: Sending, path: string, done: (count: number) => string): Promise<Outcome> {
  const all = titles(sending);
  for (const [index, title] of all.entries()) {
    const result = await sending.post(path, { ...sending.values, title });
    if (result.ok) continue;
    const { title: fault, ...others } = result.errors_by_field;
    if (!fault || title === spelled(sending.values.title).trim()) return result;
    const lineNumber = batchLines(sending).indexOf(title) + 1;
    const addedSoFar = index > 0 ? `${done(index)} ` : "";
    const error = `${addedSoFar}Batch line ${lineNumber} was refused: ${fault}`;
    return { ...result, error, errors_by_field: others };
  }
  return { ok: true, value: done(all.length) };
}

/** A proposal whose values were refused is kept as `failed`, which for the form is a refusal like any other. */
function accepted(result: Result<Proposal>): Outcome {
  if (!result.ok) return result;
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
