import { useEffect, useState } from "react";
import { type Assistant, createStore } from "../core";
import { Button } from "../react/dock/Button";
import { Failed } from "../react/dock/notices";
import { useFocusOnSummons } from "../react/dock/useFocusOnSummons";
import { useStore } from "../react/useStore";

const NOT_LOADED = "AI help could not be loaded. If trying again does not help, reload the page.";

const loaded = createStore<typeof import("./panels") | undefined>(undefined);

/** Stands in the dock's place while its code is fetched, and says so if that fails. */
function Loading({ assistant }: { assistant: Assistant }) {
  const panel = useFocusOnSummons(assistant);
  const [failed, setFailed] = useState(false);
  useEffect(() => {
    if (failed) return;
    import("./panels").then(
      (panels) => loaded.set(panels),
      () => setFailed(true),
    );
  }, [failed]);
  return (
    <aside ref={panel} className="codraft-dock" aria-label="AI help" tabIndex={-1}>
      <div className="codraft-blank">
        {failed ? <Failed text={NOT_LOADED} retry={() => setFailed(false)} /> : <p role="status">Opening…</p>}
        <Button onPress={() => assistant.hide()}>Close</Button>
      </div>
    </aside>
  );
}

export function LazyDockPanel({ assistant }: { assistant: Assistant }) {
  const Panel = useStore(loaded)?.DockPanel ?? Loading;
  return <Panel assistant={assistant} />;
}
