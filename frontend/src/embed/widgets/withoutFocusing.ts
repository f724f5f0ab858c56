/** Runs `act` while `focus()` does nothing on these elements. A library would take the focus from the person. */
export async function withoutFocusing<Result>(
  elements: (HTMLElement | null)[],
  act: () => Result | Promise<Result>,
): Promise<Result> {
  const muted = elements.filter((one): one is HTMLElement => one !== null && !Object.hasOwn(one, "focus"));
  for (const element of muted) element.focus = () => {};
  try {
    return await act();
  } finally {
    for (const element of muted) Reflect.deleteProperty(element, "focus");
  }
}
