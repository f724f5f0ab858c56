// Keeps the open dock usable beside a page's modals. It lives in the topmost one, because everything outside that is
// inert or has its focus taken away, and it covers none. While its own form's modal is closed, it is not shown.

import { ANY_DIALOG, boxOf, isFixed, isModal, isShown, overlayOf } from "./dialogs";
import { dockPlace } from "./dockPlace";
import { fitBeside, type Overlaid, type Room } from "./fitBeside";
import { shieldModal } from "./shield";

/** The dock is `away` while the modal that holds its form is closed. */
export type Place = "page" | "modal" | "away";

interface Dock {
  host: HTMLElement;
  /** The popover. */
  edge: HTMLElement;
  getForm(): HTMLFormElement | undefined;
  setPlace(place: Place): void;
  /** In a small window, brings the page in front of the dock. */
  showPage(): void;
}

/** What libraries change to open or close a dialog, and to shut off what is outside it. */
const ATTRIBUTES = ["open", "role", "class", "style", "hidden", "inert", "aria-hidden", "aria-modal", "data-state"];

/** Nothing while the dock fills a small window: there the two take turns. */
function roomBeside(edge: HTMLElement): Room | undefined {
  const { layout } = edge.dataset;
  if (layout === "form") {
    const paneSwitch = edge.lastElementChild ?? edge;
    return { axis: "y", start: 0, end: paneSwitch.getBoundingClientRect().top };
  }
  if (layout !== "both") return undefined;
  const { left, right } = edge.getBoundingClientRect();
  if (edge.matches(":dir(rtl)")) return { axis: "x", start: right, end: document.documentElement.clientWidth };
  return { axis: "x", start: 0, end: left };
}

/** A box that grows for a moment forgets how far it was scrolled. */
function keepingScroll(within: Element[], change: () => void): void {
  const boxes = within.flatMap((one) => [one, ...one.querySelectorAll("*")]).filter(({ scrollTop }) => scrollTop > 0);
  const tops = boxes.map(({ scrollTop }) => scrollTop);
  change();
  for (const [at, box] of boxes.entries()) if (box.scrollTop !== tops[at]) box.scrollTop = tops[at] ?? 0;
}

export function followModals({ host, edge, getForm, setPlace, showPage }: Dock): () => void {
  const listening = new AbortController();
  const { signal } = listening;
  const place = dockPlace(host, edge, signal);
  let dialogs: Element[] = [];
  /** In the order in which they opened. */
  let open: Element[] = [];
  let home: Element | undefined;
  let layers: Element[] = [];
  let held: Animation[] = [];
  let frame = 0;

  function fit(toFit: Overlaid[], room: Room | undefined): void {
    const earlier = layers;
    keepingScroll(
      toFit.map(({ overlay }) => overlay),
      () => {
        for (const animation of held) animation.cancel();
        const fitted = room ? toFit.map((one) => fitBeside(one, room)) : [];
        held = fitted.flatMap((one) => one.held);
        layers = fitted.flatMap((one) => one.layers);
      },
    );
    for (const layer of earlier) if (!layers.includes(layer)) resizes.unobserve(layer);
    for (const layer of layers) if (!earlier.includes(layer)) resizes.observe(layer);
  }

  function update(): void {
    const form = getForm();
    dialogs = [...document.querySelectorAll(ANY_DIALOG)];
    const shown = dialogs.filter(isShown);
    // Its overlay may open or close too.
    if (form && isFixed(overlayOf(form))) dialogs.push(form);
    const opened = shown.filter((dialog) => !open.includes(dialog));
    open = [...open.filter((dialog) => shown.includes(dialog)), ...opened];

    const own = form?.closest(ANY_DIALOG);
    const isAway = Boolean(own && !open.includes(own));
    home = isAway ? undefined : open.findLast((dialog) => dialog === own || isModal(dialog));
    if (home && opened.includes(home) && home !== own && !home.contains(form ?? null)) showPage();
    if (isAway) place.hide();
    else place.showIn(home ? boxOf(home) : document.body);
    // A modal hides its siblings as it opens, and the dock may have been one of them then.
    for (const name of ["aria-hidden", "inert"]) host.removeAttribute(name);

    // A popup, such as a date picker, is moved by itself, without whatever it stands in.
    const toFit = open.map((dialog) => ({
      dialog,
      overlay: dialog === own || isModal(dialog) ? overlayOf(dialog) : dialog,
    }));
    // A modal that has no role is known only by the form in it.
    const isInOverlay = form && !own && isShown(form) && isFixed(overlayOf(form));
    if (isInOverlay) {
      toFit.unshift({ dialog: form, overlay: overlayOf(form) });
    }
    const shownIn = home || isInOverlay ? "modal" : "page";
    setPlace(isAway ? "away" : shownIn);
    fit(toFit, isAway ? undefined : roomBeside(edge));
  }

  function updateSoon(): void {
    cancelAnimationFrame(frame);
    frame = requestAnimationFrame(update);
  }

  const bearsOnDialog = (target: unknown) =>
    target instanceof Element && (layers.includes(target) || dialogs.some((dialog) => target.contains(dialog)));
  const holdsDialog = (node: Node) =>
    node instanceof Element && (node.matches(ANY_DIALOG) || node.querySelector(ANY_DIALOG));

  /** It searches only what was added, since many pages change a class or a text on each keystroke. */
  function matters({ target, attributeName, addedNodes, removedNodes }: MutationRecord): boolean {
    if (attributeName) return attributeName === "role" || target === host || bearsOnDialog(target);
    return [...addedNodes].some(holdsDialog) || [...removedNodes].some(bearsOnDialog);
  }

  const resizes = new ResizeObserver(updateSoon);
  const changes = new MutationObserver((records) => {
    // The page has dropped the dock. Keys may be on their way, so this does not wait for a frame.
    const wasDropped = records.some(({ removedNodes }) => [...removedNodes].some((node) => node.contains(host)));
    if (wasDropped && !edge.matches(":popover-open")) update();
    else if (records.some(matters)) updateSoon();
    changes.takeRecords();
  });
  changes.observe(document, { subtree: true, childList: true, attributeFilter: ATTRIBUTES });
  const layouts = new MutationObserver(updateSoon);
  layouts.observe(edge, { attributeFilter: ["data-layout"] });
  layouts.observe(document.documentElement, { attributeFilter: ["data-codraft-side"] });
  resizes.observe(edge);
  addEventListener("resize", updateSoon, { signal });
  for (const type of ["transitionend", "animationend"]) {
    addEventListener(type, ({ target }) => bearsOnDialog(target) && updateSoon(), { signal, capture: true });
  }
  shieldModal(host, () => home !== undefined, signal);
  update();

  return () => {
    listening.abort();
    for (const observer of [changes, layouts, resizes]) observer.disconnect();
    cancelAnimationFrame(frame);
    for (const animation of held) animation.cancel();
  };
}
