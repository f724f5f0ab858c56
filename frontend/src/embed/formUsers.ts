// Who has had a form in this tab. A browser refills a form after Back, as it was on some earlier visit, and does not
// say which. So every user is remembered, the latest last. Firefox also refills a form after a reload.

import { hashOf } from "../core/form/canonical";
import { tabStorage } from "../core/webStorage";

interface Form {
  formId: string;
  scope: string;
}

const keyOf = ({ formId, scope }: Form) => `codraft:form-users:${hashOf([formId, scope])}`;

export function pageCameBy(type: NavigationTimingType): boolean {
  const [navigation] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  return navigation?.type === type;
}

export function usersOf(form: Form): string[] {
  return tabStorage.get<string[]>(keyOf(form)) ?? [];
}

/** The users whose entries the browser may have put into a form as this page loaded. */
export function usersRefilledFrom(form: Form): string[] {
  if (pageCameBy("back_forward")) return usersOf(form);
  return pageCameBy("reload") ? usersOf(form).slice(-1) : [];
}

export function noteUser(form: Form, name: string): void {
  tabStorage.set(keyOf(form), [...usersOf(form).filter((other) => other !== name), name]);
}
