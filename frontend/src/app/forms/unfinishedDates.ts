// A date box that is half typed reports no value, so the server would never hear of it. The page refuses that submit
// itself, and has the server only check the rest, so that the person sees every error at once.

import type { Client, Fields, Refused } from "../../core";
import { refusal } from "../../core/client/http";
import { halfTypedIn } from "../../core/hosts/controls";
import { formApi } from "../server/paths";
import { localeAndZone } from "./values";

const NOT_SUBMITTED = refusal(
  "invalid_values",
  "The form was not submitted. A date is unfinished, or is not a real day.",
);

export function unfinishedDates(element: HTMLFormElement | null): Refused | null {
  const unfinished = (element ? halfTypedIn(element) : []).filter((input) => !input.closest("[hidden]"));
  if (unfinished.length === 0) return null;
  const errors = unfinished.map(({ name }) => [name, "Finish this date, or clear it."]);
  return { ...NOT_SUBMITTED, errors_by_field: Object.fromEntries(errors) };
}

/** Stores nothing. */
export async function withOtherErrors(
  unfinished: Refused,
  client: Pick<Client, "request">,
  formId: string,
  values: Fields,
): Promise<Refused> {
  const checked = await client.request("POST", `${formApi(formId)}/check`, { values, ...localeAndZone() });
  if (checked.ok || checked.code !== "invalid_values") return unfinished;
  return { ...checked, ...unfinished, errors_by_field: { ...checked.errors_by_field, ...unfinished.errors_by_field } };
}
