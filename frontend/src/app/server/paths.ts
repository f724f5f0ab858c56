// A form's id is its file's name, which may hold any character.

export function formApi(formId: string): string {
  return `/api/forms/${encodeURIComponent(formId)}`;
}
