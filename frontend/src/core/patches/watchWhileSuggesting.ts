// A draft is watched only while a suggestion waits, so that at other times a keystroke costs its ledger nothing.

import type { Draft } from "../hosts/host";
import type { Store, Unsubscribe } from "../store";
import type { Entry } from "./journal";
import { suggestionsIn } from "./repeats";

/** Calls `listener` when suggestions begin to wait, and at each change of the draft until none does. */
export function watchWhileSuggesting(entries: Store<Entry[]>, draft: Draft, listener: () => void): Unsubscribe {
  let unwatchDraft: Unsubscribe | undefined;
  const update = () => {
    if (suggestionsIn(entries.get()).length === 0) {
      unwatchDraft?.();
      unwatchDraft = undefined;
    } else if (!unwatchDraft) {
      unwatchDraft = draft.subscribe(listener);
      listener();
    }
  };
  const unwatchEntries = entries.subscribe(update);
  update();
  return () => {
    unwatchEntries();
    unwatchDraft?.();
  };
}
