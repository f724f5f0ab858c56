// The forms that have a page of their own. Every other form is drawn by `FormsPage`.

const OWN_PAGES = new Map([
  ["task-create", "/tasks"],
  ["job-create", "/jobs"],
  ["jobs-add-job", "/jobs"],
]);

export function formPath(formId: string): string {
  return `/forms/${encodeURIComponent(formId)}`;
}

/** The addresses under `/forms` that open this page. */
export function formPathsOf(page: string): string[] {
  return [...OWN_PAGES].filter(([, own]) => own === page).map(([formId]) => formPath(formId));
}

/** Of several forms that open the same page, the first stands for all. */
export function oneForEachPage<T extends { id: string }>(forms: readonly T[]): T[] {
  const byPage = Map.groupBy(forms, ({ id }) => OWN_PAGES.get(id) ?? formPath(id));
  return [...byPage.values()].flatMap((sharing) => sharing.slice(0, 1));
}
