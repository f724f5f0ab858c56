import { useEffect, useRef, useState } from "react";
import { type Assistant, createStore } from "../core";
import { Button } from "../react/dock/Button";
import { Notice } from "../react/dock/notices";
import { useStore } from "../react/useStore";

const loaded = createStore<typeof import("./panels") | undefined>(undefined);

/** Stands in the dock's place while its code is fetched, and says so if that fails. */
function Loading({ assistant }: { assistant: Assistant }) {
  const panel = useRef<HTMLElement>(null);
  const [failed, setFailed] = useState(false);
  const summons = useStore(assistant.summons);
  useEffect(() => {
    if (failed) return;
    import("./panels").then(
      (panels) => loaded.set(panels),
      () => setFailed(true),
    );
  }, [failed]);
  useEffect(() => {
    if (summons > 0) panel.current?.focus({ preventScroll: true });
  }, [summons]);
  return (
    <aside ref={panel} className="codraft-dock" aria-label="AI help" tabIndex={-1}>
      <div className="codraft-blank">
        {failed ? (
          <Notice tone="error">
            <p>AI help could not be loaded. If trying again does not help, reload the page.</p>
            <Button fleeting onPress={() => setFailed(false)}>
              Try again
            </Button>
          </Notice>
        ) : (
          <p role="status">Opening…</p>
        )}
        <Button onPress={() => assistant.hide()}>Close</Button>
      </div>
    </aside>
  );
}

export function LazyDockPanel({ assistant }: { assistant: Assistant }) {
  const Panel = useStore(loaded)?.DockPanel ?? Loading;
  return <Panel assistant={assistant} />;
}
