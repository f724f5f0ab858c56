import { styledRoot } from "./styledRoot";

/** Makes the button's element, and puts it back whenever the page redraws the form without it. */
export function placeButton(form: HTMLFormElement, buttonIn: Element | undefined) {
  const host = document.createElement("codraft-button");
  const place = () => {
    if (form.contains(host)) return;
    const slot = buttonIn ?? form.querySelector("[data-codraft-button]");
    if (slot) slot.append(host);
    else form.prepend(host);
  };
  const redraws = new MutationObserver(place);
  redraws.observe(form, { subtree: true, childList: true });
  place();
  const root = styledRoot(host);
  const remove = () => {
    redraws.disconnect();
    host.remove();
    // React cannot unmount one root while it is drawing another.
    queueMicrotask(() => root.unmount());
  };
  return { root, remove };
}
