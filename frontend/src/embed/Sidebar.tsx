// The dock on a page whose layout is not ours: at the window's edge, with the page moved aside for it. A small
// window shows either the dock or the page.

import { type CSSProperties, type ReactNode, useLayoutEffect, useRef, useState } from "react";
import type { Assistant, Assistants } from "../core";
import { borrowedFocus } from "../core/hosts/page/borrowedFocus";
import { Divider } from "../react/Divider";
import { Announcements, DeliveryNotices } from "../react/dock/notices";
import { InLanguageOf, useDirectionOf } from "../react/InLanguageOf";
import { PaneSwitch, usePanes } from "../react/panes";
import { useStore } from "../react/useStore";
import { useWords } from "../react/useWords";
import { DIALOG, keepOnPage } from "./hosts";
import { LazyDockPanel, loaded } from "./LazyDockPanel";
import type { Place } from "./modals/followModals";

interface Props {
  assistants: Assistants;
  /** The element whose shadow root this is drawn in. */
  host: HTMLElement;
  formOf(assistant: Assistant): HTMLFormElement | undefined;
  /** The agent's bar. */
  children?: ReactNode;
}

interface EdgeProps {
  host: HTMLElement;
  /** The form as it is now: the page may put another element in its place while the dock is open. */
  getForm(): HTMLFormElement | undefined;
  layout: string;
  width: number;
  place: Place;
  setPlace(place: Place): void;
  showPage(): void;
  children: ReactNode;
}

/** Moves the page aside for the dock, by what `page.css` reads, until the function returned is called. */
function makeRoom(edge: HTMLElement, layout: string, side: string): () => void {
  const root = document.documentElement;
  const { dataset, style } = root;
  const mark = () => {
    Object.assign(dataset, { codraftLayout: layout, codraftSide: side });
    if (layout === "both") style.setProperty("--codraft-room", `${edge.offsetWidth}px`);
  };
  const resizes = new ResizeObserver(mark);
  resizes.observe(edge);
  // A morph of the whole document takes away the attributes that the server did not send.
  const morphs = new MutationObserver(() => dataset.codraftLayout || mark());
  morphs.observe(root, { attributes: true });
  mark();
  return () => {
    resizes.disconnect();
    morphs.disconnect();
    style.removeProperty("--codraft-room");
    if (style.length === 0) root.removeAttribute("style");
    delete dataset.codraftLayout;
    delete dataset.codraftSide;
  };
}

/** A popover, because only the top layer escapes the page's stacking, clipping and transforms. */
// biome-ignore-start lint/correctness/useExhaustiveDependencies: an Edge is for one assistant, so any `getForm` that it was given will do
function Edge({ host, getForm, layout, width, place, setPlace, showPage, children }: EdgeProps) {
  const t = useWords();
  const edge = useRef<HTMLElement>(null);
  const panels = useStore(loaded);
  const side = useDirectionOf(getForm()) === "rtl" ? "left" : "right";
  const isAway = place === "away";
  const latestShowPage = useRef(showPage);
  latestShowPage.current = showPage;
  useLayoutEffect(() => {
    // Outside a modal dialog everything is inert. Once the panels have loaded, `followModals` chooses the place.
    (getForm()?.closest(DIALOG) ?? document.body).append(host);
    edge.current?.showPopover();
    return () => {
      if (host.isConnected && host.parentNode !== document.body) document.body.append(host);
    };
  }, [host]);
  useLayoutEffect(() => {
    if (edge.current && !isAway) return makeRoom(edge.current, layout, side);
  }, [layout, side, isAway]);
  useLayoutEffect(() => {
    if (!edge.current) return;
    return panels?.followModals({
      host,
      edge: edge.current,
      getForm,
      setPlace,
      showPage: () => latestShowPage.current(),
    });
  }, [panels, host]);
  const style = { "--dock-width": `${width}px` } as CSSProperties;
  return (
    <section
      ref={edge}
      aria-label={t("Side panel")}
      popover="manual"
      className="codraft-sidebar"
      data-layout={layout}
      style={style}
    >
      {children}
    </section>
  );
}
// biome-ignore-end lint/correctness/useExhaustiveDependencies: see above

export function Sidebar({ assistants, host, formOf, children }: Props) {
  const { assistant, layout, small, onForm, choose, width, resize } = usePanes(assistants, "page");
  const [first] = useStore(assistants.attached);
  const speaker = assistant ?? first;
  const getForm = () => speaker && formOf(speaker);
  const showPage = () => layout === "dock" && choose(true);
  const [place, setPlace] = useState<Place>("page");
  // What floats in the window's corners would lie over a modal, so there it goes under the dock.
  const isInModal = assistant && place === "modal";
  const deliveries = <DeliveryNotices client={assistants.client} />;
  useLayoutEffect(() => keepOnPage(host), [host]);
  useLayoutEffect(() => {
    // Focus must not go on behind the dock, where it cannot be seen.
    const follow = (event: Event) =>
      event.target !== host && event.isTrusted && !borrowedFocus.has(event) && showPage();
    document.addEventListener("focusin", follow);
    return () => document.removeEventListener("focusin", follow);
  });
  return (
    <InLanguageOf element={getForm()}>
      <div className="codraft-corner">
        {!isInModal && deliveries}
        <Announcements assistants={assistants} />
      </div>
      {assistant && (
        <Edge key={assistant.key} {...{ host, getForm, layout, width, place, setPlace, showPage }}>
          {layout === "both" && <Divider width={width} onResize={resize} />}
          <div className="codraft-pane">
            <LazyDockPanel assistant={assistant} />
          </div>
          {isInModal && (
            <div className="codraft-under-dock">
              {deliveries}
              {children}
            </div>
          )}
          {small && <PaneSwitch onForm={onForm} choose={choose} />}
        </Edge>
      )}
      {!isInModal && children}
    </InLanguageOf>
  );
}
