import { SparkleIcon } from "@phosphor-icons/react";
import { useEffect, useRef } from "react";
import type { AssistedDraft } from "./useAssistedDraft";
import { useStore } from "./useStore";
import { useWords } from "./useWords";

/** Focus that is lost goes to the body, or to the modal that traps it. */
function isFocusAround(button: Element): boolean {
  const onPage = (button.getRootNode() as ShadowRoot).host ?? button;
  return document.activeElement?.contains(onPage) ?? false;
}

/** Opens the dock. With `children` (other words than "AI help") it is drawn as a secondary action. */
export function AssistDraftButton({
  assist,
  children,
}: {
  assist: Pick<AssistedDraft, "assistant">;
  children?: string;
}) {
  const t = useWords();
  const { assistant } = assist;
  const open = useStore(assistant.open);
  const mode = useStore(assistant.mode);
  const button = useRef<HTMLButtonElement>(null);
  const wasOpen = useRef(open);
  useEffect(() => {
    // Focus that went with the dock comes back. Focus that is somewhere else stays there. A hidden button, as in
    // another step of a wizard, cannot take it.
    if (wasOpen.current && !open && button.current && isFocusAround(button.current)) button.current.focus();
    wasOpen.current = open;
  }, [open]);
  return (
    <button
      ref={button}
      type="button"
      className="codraft-button"
      data-kind={children ? "quiet" : "entry"}
      aria-expanded={open}
      disabled={mode !== "operate"}
      onClick={() => assistant.show()}
    >
      {!children && <SparkleIcon weight="duotone" aria-hidden />}
      {children ?? t("AI help")}
    </button>
  );
}
