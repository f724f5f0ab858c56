// The files that went with a message. Each opens to the text that was shared.

import { useId, useMemo, useState } from "react";
import type { SentFileView } from "../../../core";
import { withoutLines } from "../../../core/files/fileText";
import { useWords } from "../../useWords";
import { FileLines } from "./FileLines";
import { countsInWords, FileTitle, TextToggle } from "./FileTitle";
import { useFileText } from "./useFileText";

/** A message that is still on its way does not say how many pages. */
type Sent = Pick<SentFileView, "name" | "struckLines"> & Partial<SentFileView>;

function SharedText({ file: { fileId = "", name, struckLines } }: { file: Sent }) {
  const t = useWords();
  const file = useFileText(fileId);
  const text = useMemo(() => (file?.ok ? withoutLines(file.value.text, struckLines) : ""), [file, struckLines]);
  if (file?.ok) return <FileLines name={name} text={text} pages={file.value.pages} />;
  return <p className="codraft-aside">{file ? t.relayed(file.error, file.code) : t("Fetching its text…")}</p>;
}

function SentFile({ file }: { file: Sent }) {
  const t = useWords();
  const id = useId();
  const [open, setOpen] = useState(false);
  return (
    <div className="codraft-file">
      <FileTitle
        id={id}
        name={file.name}
        detail={countsInWords(t, { pages: file.pages, struck: file.struckLines.length })}
      >
        <TextToggle nameId={id} open={open} setOpen={setOpen} />
      </FileTitle>
      {open && <SharedText file={file} />}
    </div>
  );
}

export function SentFiles({ files = [] }: { files?: readonly Sent[] }) {
  return files.map((file) => <SentFile key={file.fileId} file={file} />);
}
