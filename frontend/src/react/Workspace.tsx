// The view and the dock, side by side or, in a small window, one in front of the other. Neither is ever remounted
// by a change of size.

import { type CSSProperties, type KeyboardEvent, type ReactNode, useMemo, useState } from "react";
import { createStore, type Store } from "../core";
import { browserShelf } from "../core/shelf";
import { useCodraft } from "./CodraftProvider";
import { Divider, DOCK_WIDTH } from "./Divider";
import { Dock } from "./dock/Dock";
import { Announcements, CleanupNotices } from "./dock/notices";
import { useStore } from "./useStore";

const SMALL_WINDOW = "(width < 860px), (height < 520px)";
const NEVER_SUMMONED = createStore(0);

function mediaStore(query: string): Store<boolean> {
  const media = matchMedia(query);
  return {
    get: () => media.matches,
    subscribe(listener) {
      media.addEventListener("change", listener);
      return () => media.removeEventListener("change", listener);
    },
  };
}

function useDockWidth(view: string): [number, (width: number) => void] {
  const key = `codraft:dock-width:${view}`;
  const width = useMemo(() => createStore(Number(browserShelf.get(key)) || DOCK_WIDTH.usual), [key]);
  const resize = (to: number) => {
    width.set(to);
    browserShelf.set(key, to);
  };
  return [useStore(width), resize];
}

function PaneSwitch({ onForm, choose }: { onForm: boolean; choose(form: boolean): void }) {
  function press(event: KeyboardEvent<HTMLElement>) {
    if (event.key !== "ArrowLeft" && event.key !== "ArrowRight") return;
    event.currentTarget.querySelector<HTMLElement>("[aria-selected=false]")?.focus();
    choose(!onForm);
  }
  return (
    <div className="codraft-switch" role="tablist" aria-label="Pane" onKeyDown={press}>
      {[true, false].map((form) => (
        <button
          key={String(form)}
          type="button"
          role="tab"
          aria-selected={form === onForm}
          tabIndex={form === onForm ? 0 : -1}
          onClick={() => choose(form)}
        >
          {form ? "Form" : "AI help"}
        </button>
      ))}
    </div>
  );
}

/**
 * A view's content with the dock beside it. Put it under the headings and navigation, in a parent of definite height
 * (a flex column will do): it fills that, and the content scrolls inside it. `view` keys the remembered width.
 */
export function Workspace({ view, children }: { view: string; children: ReactNode }) {
  const { assistants } = useCodraft();
  const assistant = useStore(assistants.docked);
  const small = useStore(useMemo(() => mediaStore(SMALL_WINDOW), []));
  const [width, resize] = useDockWidth(view);
  // The form stays in front only until the dock is next asked for.
  const summons = `${assistant?.options.formId}:${useStore(assistant?.summons ?? NEVER_SUMMONED)}`;
  const [formChosenAt, setFormChosenAt] = useState<string | null>(null);
  const onForm = formChosenAt === summons;
  const layout = assistant ? (small ? (onForm ? "form" : "dock") : "both") : "closed";
  return (
    <div className="codraft-workspace" data-layout={layout} style={{ "--dock-width": `${width}px` } as CSSProperties}>
      <div className="codraft-workspace-top">
        <CleanupNotices assistants={assistants} />
        <Announcements assistants={assistants} />
        {assistant && small && <PaneSwitch onForm={onForm} choose={(form) => setFormChosenAt(form ? summons : null)} />}
      </div>
      <div className="codraft-workspace-view">{children}</div>
      {layout === "both" && <Divider width={width} onResize={resize} />}
      {assistant && (
        <div className="codraft-workspace-dock">
          <Dock key={assistant.key} assistant={assistant} />
        </div>
      )}
    </div>
  );
}
