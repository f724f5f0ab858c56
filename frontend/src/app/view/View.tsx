// A view: a heading, the mode switch, and widgets on a grid with the dock beside them. It always opens in Operate.

import { CursorClickIcon, EyeIcon, SquaresFourIcon } from "@phosphor-icons/react";
import { useMemo, useState } from "react";
import type { Mode } from "../../core";
import { useSettings, Workspace } from "../../react";
import { useUser } from "../server/me";
import { OptInNotice } from "../settings/OptInNotice";
import { ServerNotices } from "../shell/ServerNotices";
import { Notice } from "../ui/Notice";
import { Segmented } from "../ui/Segmented";
import { ViewContext } from "./context";
import { Grid, type Widget } from "./Grid";
import { useLayout } from "./useLayout";

const MODES = [
  { value: "operate", label: "Operate", Icon: CursorClickIcon },
  { value: "arrange", label: "Arrange", Icon: SquaresFourIcon },
  { value: "preview", label: "Preview", Icon: EyeIcon },
] as const;

interface Props {
  id: string;
  title: string;
  lead?: string;
  widgets: readonly Widget[];
}

export function View({ id, title, lead, widgets }: Props) {
  const [mode, setMode] = useState<Mode>("operate");
  const readOnly = useSettings()?.readOnly ?? false;
  const state = useMemo(() => ({ id, mode, readOnly }), [id, mode, readOnly]);
  const defaults = widgets.map((widget) => ({ id: widget.id, columns: widget.columns, heightPx: null }));
  const [layout, setLayout] = useLayout(`${useUser().user}:${id}`, defaults);

  const resetLayout = (
    <button type="button" className="button small" onClick={() => setLayout(null)}>
      Reset layout
    </button>
  );
  return (
    <ViewContext value={state}>
      <title>{`${title} · Codraft`}</title>
      <div className="view-header">
        <div>
          <h1>{title}</h1>
          {lead && <p className="muted">{lead}</p>}
        </div>
        <Segmented legend="View" options={MODES} value={mode} onChange={setMode} />
      </div>
      <div className="notices view-notices" aria-live="polite">
        <ServerNotices />
        {mode === "operate" && <OptInNotice />}
        {mode === "arrange" && <Notice action={resetLayout}>Move and resize the widgets. Forms are locked.</Notice>}
        {mode === "preview" && <Notice>Try anything. Nothing is sent, and your draft comes back afterwards.</Notice>}
      </div>
      <div className="view-body">
        <Workspace view={id}>
          <Grid widgets={widgets} layout={layout} arranging={mode === "arrange"} onChange={setLayout} />
        </Workspace>
      </div>
    </ViewContext>
  );
}
