// Asks the server about a form's reference scopes. The page has no search of its own, and knows no scope by name.

import type { Client, Field, Fields, Path, ReferenceMatches, Result } from "../../core";
import { getAt, REFERENCE_NAME_CHARACTERS, setAt } from "../../core";
import { isTransient } from "../../core/client/http";
import { formApi } from "../server/paths";
import { isBlank } from "./values";

export type SearchReferences = (scope: string, query: string) => Promise<Result<ReferenceMatches>>;

export function referenceSearch(client: Pick<Client, "request">, formId: string): SearchReferences {
  return async (scope, typed) => {
    const query = typed.trim();
    if (query.length > REFERENCE_NAME_CHARACTERS) return { ok: true, value: { entries: [], name: null } };
    return client.request("GET", `${formApi(formId)}/references?${new URLSearchParams({ scope, query })}`);
  };
}

interface TypedReference {
  path: Path;
  scope: string;
  text: string;
}

function typedReferences(field: Field, value: unknown, path: Path): TypedReference[] {
  const { reference, item, children } = field;
  if (isBlank(value)) return [];
  if (typeof value === "string") return reference ? [{ path, scope: reference, text: value }] : [];
  if (item && Array.isArray(value)) return value.flatMap((row, index) => typedReferences(item, row, [...path, index]));
  return children.flatMap((child) => typedReferences(child, getAt(value, [child.key]), [...path, child.key]));
}

/**
 * The values with each alias replaced by its entry's name. Any other text is left for the submit to refuse.
 * If the server cannot be asked, that refusal is the result: a retry must send the same values as the first attempt.
 */
export async function resolveAliases(
  fields: readonly Field[],
  values: Fields,
  search: SearchReferences,
): Promise<Result<Fields>> {
  const references = fields.flatMap((field) => typedReferences(field, getAt(values, [field.key]), [field.key]));
  const answers = await Promise.all(
    references.map(async ({ path, scope, text }) => ({ path, answer: await search(scope, text) })),
  );
  let resolved = values;
  for (const { path, answer } of answers) {
    if (!answer.ok && isTransient(answer)) return answer;
    if (answer.ok && answer.value.name !== null) resolved = setAt(resolved, path, answer.value.name);
  }
  return { ok: true, value: resolved };
}
