import { type DragEvent, useEffect, useState } from "react";
import { type Assistant, createStore } from "../core";
import { NOT_LOADED } from "../core/session/assistant";
import { Button } from "../react/dock/Button";
import { Failed } from "../react/dock/notices";
import { useFocusOnSummons } from "../react/dock/useFocusOnSummons";
import { useStore } from "../react/useStore";
import { useWords } from "../react/useWords";

/** The lazy part, once it has come. */
export const loaded = createStore<typeof import("./panels") | undefined>(undefined);

function hasFocus(element: Element | null): boolean {
  if (!element) return false;
  return element.contains((element.getRootNode() as ShadowRoot).activeElement);
}

/** The pointer shows that nothing can be dropped yet, and the browser does not open the file in the page's place. */
function refuseDrop(event: DragEvent): void {
  event.preventDefault();
  event.dataTransfer.dropEffect = "none";
}

/** Stands in the dock's place while its code is fetched, and says so if that fails. */
function Loading({ assistant }: { assistant: Assistant }) {
  const t = useWords();
  const panel = useFocusOnSummons(assistant);
  const [failed, setFailed] = useState(false);
  useEffect(() => {
    if (failed) return;
    let isShown = true;
    import("./panels").then(
      (panels) => {
        if (!isShown) return;
        // The dock takes the focus when it appears on a summons. That is spent if the person has moved on meanwhile.
        if (!hasFocus(panel.current)) assistant.summons.set(0);
        loaded.set(panels);
      },
      () => setFailed(true),
    );
    return () => {
      isShown = false;
    };
  }, [assistant, failed, panel]);
  return (
    <aside ref={panel} className="codraft-dock" aria-label={t("AI help")} tabIndex={-1} onDragOver={refuseDrop}>
      <div className="codraft-blank">
        {failed ? <Failed text={NOT_LOADED} retry={() => setFailed(false)} /> : <p role="status">{t("Opening…")}</p>}
        <Button onPress={() => assistant.hide()}>{t("Close")}</Button>
      </div>
    </aside>
  );
}

export function LazyDockPanel({ assistant }: { assistant: Assistant }) {
  const Panel = useStore(loaded)?.PageDockPanel ?? Loading;
  return <Panel assistant={assistant} />;
}
