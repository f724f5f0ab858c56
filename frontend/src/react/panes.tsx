// Whether the form, the dock or both are on show, and how wide the dock is.

import { type KeyboardEvent, useMemo, useState } from "react";
import { type Assistants, createStore, type Store } from "../core";
import { browserStorage } from "../core/webStorage";
import { DOCK_WIDTH } from "./Divider";
import { useStore } from "./useStore";
import { useWords } from "./useWords";

const SMALL_WINDOW = "(width < 860px), (height < 520px)";
const NO_PRESSES = createStore(0);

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
  const width = useMemo(() => createStore(Number(browserStorage.get(key)) || DOCK_WIDTH.usual), [key]);
  const resize = (to: number) => {
    width.set(to);
    browserStorage.set(key, to);
  };
  return [useStore(width), resize];
}

export function PaneSwitch({ onForm, choose }: { onForm: boolean; choose(form: boolean): void }) {
  const t = useWords();
  function press(event: KeyboardEvent<HTMLElement>) {
    if (event.key !== "ArrowLeft" && event.key !== "ArrowRight") return;
    event.currentTarget.querySelector<HTMLElement>("[aria-selected=false]")?.focus();
    choose(!onForm);
  }
  return (
    <div className="codraft-switch" role="tablist" aria-label={t("Pane")} onKeyDown={press}>
      {[true, false].map((form) => (
        <button
          key={String(form)}
          type="button"
          role="tab"
          aria-selected={form === onForm}
          tabIndex={form === onForm ? 0 : -1}
          onClick={() => choose(form)}
        >
          {form ? t("Form") : t("AI help")}
        </button>
      ))}
    </div>
  );
}

/** `view` keys the remembered width. */
export function usePanes(assistants: Assistants, view: string) {
  const assistant = useStore(assistants.docked);
  const small = useStore(useMemo(() => mediaStore(SMALL_WINDOW), []));
  const [width, resize] = useDockWidth(view);
  // This changes each time the person presses AI help, which brings the dock to the front again.
  const latestPress = `${assistant?.options.formId}:${useStore(assistant?.summons ?? NO_PRESSES)}`;
  const [formChosenAt, setFormChosenAt] = useState<string | null>(null);
  const onForm = formChosenAt === latestPress;
  let layout = "both";
  if (small) layout = onForm ? "form" : "dock";
  if (!assistant) layout = "closed";
  const choose = (form: boolean) => setFormChosenAt(form ? latestPress : null);
  return { assistant, layout, small, onForm, choose, width, resize };
}
