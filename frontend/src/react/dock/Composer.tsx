import type { KeyboardEvent, ReactNode } from "react";
import type { Conversation } from "../../core";
import { useSelection } from "../useStore";
import { useWords } from "../useWords";

// Safari ends the composition before the key that confirmed it arrives, and marks that key with this code alone.
const IME_KEY_CODE = 229;

interface ComposerProps {
  conversation: Conversation;
  placeholder: string;
  /** What Enter does. Without it, Enter makes a new line. */
  onEnter?: () => void;
  children: ReactNode;
}

export function Composer({ conversation, placeholder, onEnter, children }: ComposerProps) {
  const t = useWords();
  const unsent = useSelection(conversation.localState, (localState) => localState.unsent);
  function press(event: KeyboardEvent) {
    if (!onEnter || event.key !== "Enter" || event.shiftKey) return;
    if (event.nativeEvent.isComposing || event.keyCode === IME_KEY_CODE) return;
    event.preventDefault();
    onEnter();
  }
  return (
    <div className="codraft-composer">
      <textarea
        aria-label={t("Message")}
        rows={2}
        dir={unsent ? "auto" : undefined}
        placeholder={placeholder}
        value={unsent}
        onChange={({ currentTarget: { value } }) =>
          conversation.update((localState) => ({ ...localState, unsent: value }))
        }
        onKeyDown={press}
      />
      <div className="codraft-actions">{children}</div>
    </div>
  );
}
