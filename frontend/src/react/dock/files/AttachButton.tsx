import { PaperclipIcon } from "@phosphor-icons/react";
import { type ChangeEvent, useRef } from "react";
import { heldFilesOf } from "../../../core/files/heldFiles";
import type { FormHost } from "../../../core/hosts/host";
import { useWords } from "../../useWords";
import { Button } from "../Button";

export function AttachButton({ host }: { host: FormHost }) {
  const t = useWords();
  const picker = useRef<HTMLInputElement>(null);
  function take({ currentTarget: input }: ChangeEvent<HTMLInputElement>) {
    heldFilesOf(host).offer([...(input.files ?? [])].map((file) => ({ file })));
    // The same file can then be picked again.
    input.value = "";
  }
  return (
    <span className="codraft-attach">
      <Button
        kind="icon"
        aria-label={t("Attach a file")}
        help={t(
          "Reads a document or a photo, and shows you its text before you send it. You can also drop or paste one.",
        )}
        onPress={() => picker.current?.click()}
      >
        <PaperclipIcon aria-hidden />
      </Button>
      {/* With no `accept`, a phone offers its camera beside its files. With `capture` it would offer nothing else. */}
      <input ref={picker} type="file" multiple hidden onChange={take} />
    </span>
  );
}
