// Runs a site's search, and cuts what it gives down to what may leave the page: a few values, labels and descriptions.

import {
  type AnswerLookup,
  LOOKUP_FUNCTION_SECONDS,
  LOOKUP_TEXT_CHARACTERS,
  type LookupResult,
  REFERENCE_NAME_CHARACTERS,
  REFERENCE_RESULTS,
} from "../generated/wire";
import { waitAtMost } from "../timeout";

export interface Found {
  value: string | number;
  label: string;
  description?: string;
}

export type Lookup = (query: string) => Promise<readonly Found[]> | readonly Found[];

export type Outcome = Pick<AnswerLookup, "results" | "failure">;

/** One line, with no half of a surrogate pair, which JSON in UTF-8 cannot carry. What is not text or a number is "". */
function asText(value: unknown, characters: number): string {
  if (typeof value !== "string" && typeof value !== "bigint" && !Number.isFinite(value)) return "";
  const line = String(value).replace(/[\p{Cc}\s]+/gu, " ");
  return line
    .trim()
    .slice(0, characters)
    .replace(/\p{Cs}/gu, "");
}

function cleaned(found: Partial<Record<keyof LookupResult, unknown>> | null | undefined): LookupResult | undefined {
  const value = asText(found?.value, REFERENCE_NAME_CHARACTERS + 1);
  // A value that had been cut short would name something else.
  if (!value || value.length > REFERENCE_NAME_CHARACTERS) return undefined;
  const label = asText(found?.label, LOOKUP_TEXT_CHARACTERS) || value;
  const description = asText(found?.description, LOOKUP_TEXT_CHARACTERS);
  return description ? { value, label, description } : { value, label };
}

function outcomeOf(found: unknown): Outcome {
  if (!Array.isArray(found)) return { failure: "unusable" };
  const results: LookupResult[] = [];
  for (const one of found) {
    const result = cleaned(one);
    if (result) results.push(result);
    if (results.length === REFERENCE_RESULTS) break;
  }
  return found.length > 0 && results.length === 0 ? { failure: "unusable" } : { results };
}

/** The site's error is for its developer, in the console. It may hold anything, so none of it is sent. */
export async function runLookup(scope: string, search: Lookup, query: string): Promise<Outcome> {
  const subject = `Codraft: the look-up "${scope}"`;
  try {
    const finished = Promise.resolve(search(query)).then(outcomeOf);
    const outcome = await waitAtMost(LOOKUP_FUNCTION_SECONDS * 1000, finished);
    if (!outcome) console.warn(`${subject} gave no answer in ${LOOKUP_FUNCTION_SECONDS} seconds.`);
    if (outcome?.failure) console.warn(`${subject} must give a list of {value, label}.`);
    return outcome ?? { failure: "too_slow" };
  } catch (error) {
    console.warn(`${subject} failed.`, error);
    return { failure: "failed" };
  }
}
