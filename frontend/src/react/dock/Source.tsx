// "Source": the words that a value was read from, highlighted in their sentence or their row. They are drawn only as text.

import { type ReactNode, useEffect, useId, useRef, useState } from "react";
import { type Citation, excerptOf, fileOf } from "../../core/sources/citations";
import type { Searched } from "../../core/sources/findQuote";
import { useWords } from "../useWords";
import { Button } from "./Button";
import { FileExcerpt } from "./files/FileExcerpt";

interface ExcerptsProps {
  citations: Citation[];
  messages: readonly Searched[];
}

function Excerpts({ citations, messages }: ExcerptsProps) {
  const t = useWords();
  return citations.map((citation) => {
    const key = JSON.stringify(citation);
    const file = fileOf(citation);
    if (file) return <FileExcerpt key={key} {...{ citation, messages }} {...file} />;
    const found = excerptOf(citation, messages);
    return (
      <blockquote key={key} className="codraft-source" dir="auto">
        {found?.before}
        {found ? <mark>{found.quote}</mark> : <em>{t("The message is no longer available.")}</em>}
        {found?.after}
      </blockquote>
    );
  });
}

interface SourcedProps extends Partial<ExcerptsProps> {
  /** The value, which also tells a screen reader what this "Source" is the source of. */
  children: ReactNode;
}

/** A value, with the "Source" button if it has one. */
export function Sourced({ citations, messages = [], children }: SourcedProps) {
  const t = useWords();
  const id = useId();
  const [open, setOpen] = useState(false);
  const whole = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (open) whole.current?.scrollIntoView({ block: "nearest" });
  }, [open]);
  return (
    <div ref={whole} className="codraft-sourced">
      <div id={id}>{children}</div>
      {citations && (
        <Button
          kind="quiet"
          help={
            citations.some(fileOf)
              ? t("Shows the lines of your file that this value came from.")
              : t("Shows the words of your message that this value came from.")
          }
          aria-expanded={open}
          aria-describedby={id}
          onPress={() => setOpen(!open)}
        >
          {t("Source")}
        </Button>
      )}
      {citations && open && <Excerpts citations={citations} messages={messages} />}
    </div>
  );
}
