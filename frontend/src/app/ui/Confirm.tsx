// Asks before something that cannot be undone. Escape and the first, focused button both mean no.

import { useEffect, useId, useRef } from "react";
import { ignoreRestOfDoubleClick } from "./doubleClick";

export interface Question {
  title: string;
  detail: string;
  yes: string;
  onYes: () => void;
}

export function Confirm({ question, onClose }: { question: Question; onClose: () => void }) {
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  useEffect(() => {
    dialog.current?.showModal();
    ignoreRestOfDoubleClick();
    return ignoreRestOfDoubleClick;
  }, []);
  return (
    <dialog ref={dialog} className="confirm" aria-labelledby={id} aria-describedby={`${id}-detail`} onClose={onClose}>
      <h2 id={id}>{question.title}</h2>
      <p id={`${id}-detail`}>{question.detail}</p>
      <div className="actions">
        <button type="button" className="button" onClick={() => dialog.current?.close()}>
          Cancel
        </button>
        <button
          type="button"
          className="button danger"
          onClick={() => {
            dialog.current?.close();
            question.onYes();
          }}
        >
          {question.yes}
        </button>
      </div>
    </dialog>
  );
}
