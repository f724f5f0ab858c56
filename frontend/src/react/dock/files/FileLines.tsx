// A file's text by page. A long one is shown a part at a time, so that it costs no more to draw than a short one.

import { CaretLeftIcon, CaretRightIcon } from "@phosphor-icons/react";
import {
  type KeyboardEvent,
  type MouseEvent,
  type ReactNode,
  useEffect,
  useId,
  useMemo,
  useRef,
  useState,
} from "react";
import { type Line, linesOf, partsOf } from "../../../core/files/fileText";
import { useWords } from "../../useWords";
import { Button } from "../Button";
import { Blocks, Cells, cellsOf } from "./Blocks";

/** How far each key moves through the lines. */
const STEPS: Record<string, number> = {
  ArrowDown: 1,
  ArrowUp: -1,
  PageDown: 10,
  PageUp: -10,
  End: Number.POSITIVE_INFINITY,
  Home: Number.NEGATIVE_INFINITY,
};

/** `at` is the place among the lines of the one that the keyboard is on. The part that holds it is shown. */
function useLines(text: string) {
  const lines = useMemo(() => linesOf(text), [text]);
  const parts = useMemo(() => partsOf(lines), [lines]);
  const [at, setAt] = useState(0);
  const current = lines[at];
  const part = parts.findLast(([first]) => first && current && first.number <= current.number) ?? [];
  const moveTo = (place: number) => setAt(Math.max(0, Math.min(place, lines.length - 1)));
  return { lines, parts, part, at, current, moveTo };
}

function Pager({ lines, parts, part, moveTo }: ReturnType<typeof useLines>) {
  const t = useWords();
  if (parts.length < 2) return null;
  const [before, after] = [-1, 1].map((step) => parts[parts.indexOf(part) + step]?.[0]);
  const first = lines.indexOf(part[0] as Line) + 1;
  const show = (line: Line | undefined) => line && moveTo(lines.indexOf(line));
  return (
    <div className="codraft-actions codraft-pager">
      <p className="codraft-aside" aria-live="polite">
        {t("Lines {first} to {last} of {all}", { first, last: first + part.length - 1, all: lines.length })}
      </p>
      <Button kind="icon" aria-label={t("Earlier lines")} disabled={!before} onPress={() => show(before)}>
        <CaretLeftIcon aria-hidden />
      </Button>
      <Button kind="icon" aria-label={t("Later lines")} disabled={!after} onPress={() => show(after)}>
        <CaretRightIcon aria-hidden />
      </Button>
    </div>
  );
}

function Pages({ part, pages, row }: { part: Line[]; pages: number; row(line: Line): ReactNode }) {
  const t = useWords();
  return [...Map.groupBy(part, ({ page }) => page)].map(([page, lines]) => (
    // biome-ignore lint/a11y/useSemanticElements: a listbox may hold groups, but no fieldset
    <div key={page} role="group" aria-label={t("Page {page}", { page })}>
      {pages > 1 && (
        <div className="codraft-page-number" aria-hidden>
          {t("Page {page}", { page })}
        </div>
      )}
      <Blocks lines={lines} row={row} />
    </div>
  ));
}

/** A ref for the scrolling box, which starts at its top in each part. */
function useBoxOf(part: Line[]) {
  const box = useRef<HTMLDivElement>(null);
  // biome-ignore lint/correctness/useExhaustiveDependencies: another part must start at its top
  useEffect(() => {
    if (box.current) box.current.scrollTop = 0;
  }, [part]);
  return box;
}

interface TextProps {
  name: string;
  text: string;
  pages: number;
}

export function FileLines({ name, text, pages }: TextProps) {
  const t = useWords();
  const view = useLines(text);
  const box = useBoxOf(view.part);
  const row = (line: Line) => (
    <div key={line.number} className="codraft-line">
      <Cells cells={cellsOf(line)} />
    </div>
  );
  return (
    <>
      <Pager {...view} />
      {/* biome-ignore lint/a11y: a keyboard must be able to scroll it, and it is no group of controls */}
      <div ref={box} className="codraft-lines" role="group" tabIndex={0} aria-label={t("Text of {name}", { name })}>
        <Pages part={view.part} pages={pages} row={row} />
      </div>
    </>
  );
}

interface StrikableProps extends TextProps {
  struckLines: readonly number[];
  onStrike(lines: number[], struck: boolean): void;
}

/** One tab stop, in which the selected lines are the struck ones. Shift extends a click or an arrow key. */
export function StrikableLines({ name, text, pages, struckLines, onStrike }: StrikableProps) {
  const t = useWords();
  const id = useId();
  const view = useLines(text);
  const { lines, at, current, moveTo } = view;
  const box = useBoxOf(view.part);
  const struck = useMemo(() => new Set(struckLines), [struckLines]);
  const movedByKey = useRef(false);
  // biome-ignore lint/correctness/useExhaustiveDependencies: it follows the line that the keyboard is on
  useEffect(() => {
    if (movedByKey.current) box.current?.querySelector("[data-current] > *")?.scrollIntoView({ block: "nearest" });
    movedByKey.current = false;
  }, [at]);

  const toggle = ({ number }: Line) => onStrike([number], !struck.has(number));
  /** Makes the lines from the current one up to that place like the current one. */
  function extendTo(place: number) {
    const range = lines.slice(Math.max(0, Math.min(at, place)), Math.max(at, place) + 1);
    if (current)
      onStrike(
        range.map(({ number }) => number),
        struck.has(current.number),
      );
  }
  function press(event: KeyboardEvent) {
    const step = STEPS[event.key];
    if (step === undefined && event.key !== " " && event.key !== "Enter") return;
    event.preventDefault();
    if (step === undefined) return current && toggle(current);
    if (event.shiftKey) extendTo(at + step);
    movedByKey.current = true;
    moveTo(at + step);
  }
  function click({ shiftKey, detail: clicks }: MouseEvent, line: Line) {
    // A double click would otherwise restore the line that it has just struck.
    if (clicks > 1) return;
    const place = lines.indexOf(line);
    if (shiftKey) extendTo(place);
    else toggle(line);
    moveTo(place);
  }
  const row = (line: Line) => (
    // biome-ignore lint/a11y: the listbox has the focus and the keys
    <div
      key={line.number}
      id={`${id}-${line.number}`}
      className="codraft-line"
      role="option"
      aria-selected={struck.has(line.number)}
      data-current={line === current || undefined}
      onClick={(event) => click(event, line)}
    >
      <Cells cells={cellsOf(line)} />
    </div>
  );
  return (
    <>
      <Pager {...view} />
      <div
        ref={box}
        className="codraft-lines"
        role="listbox"
        tabIndex={0}
        aria-multiselectable
        aria-label={t("Lines to strike out of {name}", { name })}
        aria-activedescendant={current && `${id}-${current.number}`}
        data-codraft-help={t(
          "Click a line to strike it out or restore it, or use the arrow keys and Space. Shift takes several.",
        )}
        onKeyDown={press}
      >
        <Pages part={view.part} pages={pages} row={row} />
      </div>
    </>
  );
}
