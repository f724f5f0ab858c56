import { CaretDownIcon, FileTextIcon, WarningCircleIcon } from "@phosphor-icons/react";
import type { ReactNode } from "react";
import type { Words } from "../../../core/words/words";
import { useWords } from "../../useWords";
import { Button } from "../Button";

export function countsInWords(t: Words, { pages, lines, struck }: { pages?: number; lines?: number; struck: number }) {
  const facts = [
    pages && t("{count} page|{count} pages", { count: pages }),
    lines && t("{count} line|{count} lines", { count: lines }),
    struck && t("{count} line struck out|{count} lines struck out", { count: struck }),
  ];
  return facts.filter(Boolean).join(" · ");
}

interface TitleProps {
  /** Given to the name, which tells a screen reader whose buttons these are. */
  id: string;
  name: string;
  detail: string;
  hasFailed?: boolean;
  children?: ReactNode;
}

export function FileTitle({ id, name, detail, hasFailed, children }: TitleProps) {
  return (
    <div className="codraft-file-title">
      {hasFailed ? <WarningCircleIcon aria-hidden /> : <FileTextIcon weight="duotone" aria-hidden />}
      <div>
        <strong id={id} title={name}>
          <bdi>{name}</bdi>
        </strong>
        <p className="codraft-aside">{detail}</p>
      </div>
      {children}
    </div>
  );
}

export function TextToggle({ nameId, open, setOpen }: { nameId: string; open: boolean; setOpen(open: boolean): void }) {
  const t = useWords();
  return (
    <Button
      kind="icon"
      aria-label={t("Show text")}
      aria-describedby={nameId}
      aria-expanded={open}
      onPress={() => setOpen(!open)}
    >
      <CaretDownIcon aria-hidden />
    </Button>
  );
}
