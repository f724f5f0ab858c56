// A quote from a file, highlighted in its row, under the file's name and page.

import { useEffect, useMemo, useRef } from "react";
import type { Citation } from "../../../core/sources/citations";
import type { Excerpt } from "../../../core/sources/excerpt";
import { type ExcerptRow, findInFile, rowsAround } from "../../../core/sources/findInFile";
import type { Searched } from "../../../core/sources/findQuote";
import { useWords } from "../../useWords";
import { Blocks, Cells } from "./Blocks";
import { useFileText } from "./useFileText";

function marked({ before, quote, after }: Excerpt) {
  return quote ? [before, <mark key="quote">{quote}</mark>, after] : after;
}

function row({ number, cells }: ExcerptRow) {
  return (
    <div key={number} className="codraft-line">
      <Cells cells={cells.map(marked)} />
    </div>
  );
}

interface Props {
  citation: Citation;
  messages: readonly Searched[];
  fileId: string;
  page?: number;
}

export function FileExcerpt({ citation, messages, fileId, page: citedPage }: Props) {
  const t = useWords();
  const file = useFileText(fileId);
  const rows = useMemo(() => {
    if (!file?.ok) return [];
    const span =
      "span" in citation ? citation.span : findInFile(citation.source, file.value, messages, citation.turnId);
    return span ? rowsAround(span, file.value, messages) : [];
  }, [file, citation, messages]);
  const box = useRef<HTMLQuoteElement>(null);
  const hasRows = rows.length > 0;
  useEffect(() => {
    // A wide row scrolls sideways.
    if (hasRows) box.current?.querySelector("mark")?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }, [hasRows]);

  const sent = messages.flatMap(({ files = [] }) => files).find((one) => one.fileId === fileId);
  const name = <bdi key="name">{sent?.name ?? t("A file")}</bdi>;
  const page = rows.find(({ cells }) => cells.some(({ quote }) => quote))?.page ?? citedPage;
  const without = file === undefined ? t("Fetching its text…") : t("Its text is not available just now.");
  return (
    <figure className="codraft-source codraft-file-source">
      <figcaption>
        {page ? t.pieces("{name}, page {page}", { name, page: <span key="page">{page}</span> }) : name}
      </figcaption>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it */}
      <blockquote ref={box} tabIndex={0}>
        <Blocks lines={rows} row={row} />
        {!hasRows && ("source" in citation ? <mark dir="auto">{citation.source.quote}</mark> : <em>{without}</em>)}
      </blockquote>
    </figure>
  );
}
