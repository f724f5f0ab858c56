// The React components that drew an element. Some settings, such as a date's format or that several options can be
// chosen, leave no trace in the markup of an empty widget. React has kept this link on its elements since version 16.

export interface Component {
  /** As they were at one of the last two renders, which is recent enough for settings, but not for values. */
  props: Record<string, unknown>;
  /** The instance of a class component. */
  instance: unknown;
}

interface Fiber {
  return: Fiber | null;
  memoizedProps: Record<string, unknown> | null;
  stateNode: unknown;
}

/** From the innermost outwards, as far as the first element for which `isOutside` holds. Empty without React. */
export function componentsAround(element: Element, isOutside: (ancestor: Element) => boolean): Component[] {
  const key = Object.keys(element).find((name) => /^__react(Fiber|InternalInstance)\$/.test(name));
  const components: Component[] = [];
  for (let fiber: Fiber | null = key ? Reflect.get(element, key).return : null; fiber; fiber = fiber.return) {
    const { memoizedProps: props, stateNode: instance } = fiber;
    if (!(instance instanceof Element)) components.push({ props: props ?? {}, instance });
    else if (isOutside(instance)) break;
  }
  return components;
}
