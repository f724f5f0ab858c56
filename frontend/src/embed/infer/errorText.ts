// The error that the page shows for a field.

export function errorTextOf(controls: readonly Element[]): string | undefined {
  const invalid = controls.filter((control) => control.getAttribute("aria-invalid") === "true");
  const ids = invalid.flatMap((one) => (one.getAttribute("aria-errormessage") ?? "").split(/\s+/));
  return ids.map((id) => document.getElementById(id)?.textContent?.trim()).find(Boolean);
}

export function showsErrors(form: HTMLFormElement): boolean {
  return form.querySelector("[aria-invalid=true], .errorlist") !== null;
}
