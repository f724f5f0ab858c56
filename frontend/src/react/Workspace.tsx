// The view and the dock, side by side or, in a small window, one in front of the other. Neither is ever remounted
// by a change of size.

import type { CSSProperties, ReactNode } from "react";
import { useCodraft } from "./CodraftProvider";
import { Divider } from "./Divider";
import { DockPanel } from "./dock/Dock";
import { Announcements, DeliveryNotices } from "./dock/notices";
import { PaneSwitch, usePanes } from "./panes";

/**
 * A view's content with the dock beside it. Put it under the headings and navigation, in a parent of definite height
 * (a flex column will do): it fills that, and the content scrolls inside it. `view` keys the remembered width.
 */
export function Workspace({ view, children }: { view: string; children: ReactNode }) {
  const { assistants } = useCodraft();
  const { assistant, layout, small, onForm, choose, width, resize } = usePanes(assistants, view);
  return (
    <div className="codraft-workspace" data-layout={layout} style={{ "--dock-width": `${width}px` } as CSSProperties}>
      <div className="codraft-workspace-top">
        <DeliveryNotices client={assistants.client} />
        <Announcements assistants={assistants} />
        {assistant && small && <PaneSwitch onForm={onForm} choose={choose} />}
      </div>
      <div className="codraft-workspace-view">{children}</div>
      {layout === "both" && <Divider width={width} onResize={resize} />}
      {assistant && (
        <div className="codraft-workspace-dock">
          <DockPanel key={assistant.key} assistant={assistant} />
        </div>
      )}
    </div>
  );
}
