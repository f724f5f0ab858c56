// The dock on a page whose layout is not ours: at the window's edge, with the page moved aside for it. A small
// window shows either the dock or the page.

import { type CSSProperties, type ReactNode, useEffect, useLayoutEffect, useRef } from "react";
import type { Assistant, Assistants } from "../core";
import { Divider } from "../react/Divider";
import { Announcements, DeliveryNotices } from "../react/dock/notices";
import { PaneSwitch, usePanes } from "../react/panes";
import { LazyDockPanel } from "./LazyDockPanel";

interface Props {
  assistants: Assistants;
  /** The element whose shadow root this is drawn in. */
  host: HTMLElement;
  formOf(assistant: Assistant): HTMLFormElement | undefined;
}

interface EdgeProps {
  host: HTMLElement;
  form: HTMLFormElement | undefined;
  layout: string;
  width: number;
  children: ReactNode;
}

/** A popover, because only the top layer escapes the page's stacking, clipping and transforms. */
function Edge({ host, form, layout, width, children }: EdgeProps) {
  const edge = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    // Outside a modal dialog everything is inert.
    const dialog = form?.closest("dialog, [role=dialog]");
    dialog?.append(host);
    if (!host.isConnected) document.body.append(host);
    edge.current?.showPopover();
    return () => {
      if (dialog) document.body.append(host);
    };
  }, [host, form]);
  useLayoutEffect(() => {
    const { dataset, style } = document.documentElement;
    const resizes = new ResizeObserver(() =>
      style.setProperty("--codraft-room", `${edge.current?.offsetWidth ?? 0}px`),
    );
    if (edge.current && layout === "both") resizes.observe(edge.current);
    dataset.codraftLayout = layout;
    return () => {
      resizes.disconnect();
      style.removeProperty("--codraft-room");
      delete dataset.codraftLayout;
    };
  }, [layout]);
  const style = { "--dock-width": `${width}px` } as CSSProperties;
  return (
    <section
      ref={edge}
      aria-label="Side panel"
      popover="manual"
      className="codraft-sidebar"
      data-layout={layout}
      style={style}
    >
      {children}
    </section>
  );
}

export function Sidebar({ assistants, host, formOf }: Props) {
  const { assistant, layout, small, onForm, choose, width, resize } = usePanes(assistants, "page");
  useEffect(() => {
    // Focus must not go on behind the dock, where it cannot be seen.
    const follow = ({ target }: Event) => {
      if (layout === "dock" && target !== host) choose(true);
    };
    document.addEventListener("focusin", follow);
    return () => document.removeEventListener("focusin", follow);
  });
  return (
    <>
      <div className="codraft-corner">
        <DeliveryNotices client={assistants.client} />
        <Announcements assistants={assistants} />
      </div>
      {assistant && (
        <Edge key={assistant.key} form={formOf(assistant)} {...{ host, layout, width }}>
          {layout === "both" && <Divider width={width} onResize={resize} />}
          <div className="codraft-pane">
            <LazyDockPanel assistant={assistant} />
          </div>
          {small && <PaneSwitch onForm={onForm} choose={choose} />}
        </Edge>
      )}
    </>
  );
}
