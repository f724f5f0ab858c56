import { useLayoutEffect } from "react";
import { getAt, nameOf, type PathLike, toPath } from "../core";
import { isCleared } from "../core/form/values";
import { phrase } from "../core/words/words";
import { useCodraft } from "./CodraftProvider";
import type { AssistedDraft } from "./useAssistedDraft";
import { useSelection } from "./useStore";
import { useWords } from "./useWords";

const WORDS = { applied: phrase("Filled by AI"), pending: phrase("Suggestion") };

/** Goes beside a field's label, outside the `<label>`: "Filled by AI" or "Suggestion", or nothing. */
export function FieldMark({ assist: { assistant }, path }: { assist: AssistedDraft; path: PathLike }) {
  const t = useWords();
  const { assistants } = useCodraft();
  const name = nameOf(toPath(path));
  const mark = useSelection(assistant.marks.marks, () => assistant.marks.of(name));
  // A control may have mounted after its mark was made, as in a section that has just been unfolded.
  useLayoutEffect(() => {
    if (assistant.marks.of(name)) assistants.paint(assistant.options.host.draft);
  }, [assistants, assistant, name]);
  if (!mark) return null;
  const held = getAt(assistant.options.host.draft.read().fields, toPath(path));
  return (
    <span className="codraft-mark" data-mark={mark}>
      {mark === "applied" && isCleared(held) ? t("Cleared by AI") : t(WORDS[mark])}
    </span>
  );
}
