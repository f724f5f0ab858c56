// Who has had a form in this tab. Back makes the browser refill a form as it was on some earlier visit, and does not
// say which. So every user is remembered, and not only the last.

import { hashOf } from "../core/form/canonical";
import { tabStorage } from "../core/webStorage";

interface Form {
  formId: string;
  scope: string;
}

const keyOf = ({ formId, scope }: Form) => `codraft:last-user:${hashOf([formId, scope])}`;

export function usersOf(form: Form): string[] {
  // An earlier version stored one name.
  return [tabStorage.get<string | string[]>(keyOf(form)) ?? []].flat();
}

export function noteUser(form: Form, name: string): void {
  tabStorage.set(keyOf(form), [...new Set([...usersOf(form), name])]);
}
