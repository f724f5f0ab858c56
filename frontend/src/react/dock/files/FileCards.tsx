// The files in the composer, each on a card. They scroll in a box of their own, so the composer stays in view.

import { memo, useEffect, useId, useMemo, useRef, useState } from "react";
import type { Conversation, FileView } from "../../../core";
import { type FileCard, isAttached } from "../../../core/files/composerFiles";
import { linesOf } from "../../../core/files/fileText";
import { heldFilesOf } from "../../../core/files/heldFiles";
import type { FormHost } from "../../../core/hosts/host";
import type { Words } from "../../../core/words/words";
import { useStore } from "../../useStore";
import { useWords } from "../../useWords";
import { Button } from "../Button";
import { Notice } from "../notices";
import type { Status } from "../useStatus";
import { StrikableLines } from "./FileLines";
import { countsInWords, FileTitle, TextToggle } from "./FileTitle";

/** After this page, a screen reader is told only of each page that is a multiple of it. */
const ANNOUNCED_PAGES = 10;
const MARGIN_PX = 8;

function detailOf(t: Words, { file, state }: FileCard, isLaunched: boolean, lines?: number): string {
  switch (state.is) {
    case "held":
      return isLaunched ? t("It will be read when AI help goes on.") : t("It will be read after Launch.");
    case "waiting":
      return t("Waiting to be read…");
    case "sending":
      return t("Sending…");
    case "reading":
      if (!state.pages) return t("Reading page {page}…", { page: state.page });
      return t("Reading page {page} of {pages}…", { page: state.page, pages: state.pages });
    case "fetching":
      return t("Fetching its text…");
    case "read":
      return countsInWords(t, { pages: state.view.pages, lines, struck: file.struckLines.length });
    case "failed":
      return t.relayed(state.cause.error, state.cause.code);
    case "refused":
      return `${t("Not attached.")} ${t.relayed(state.cause.error, state.cause.code)}`;
    case "gone":
      return t("This file is gone from the page. Attach it again.");
  }
}

function announcementOf(t: Words, card: FileCard, isLaunched: boolean): string {
  const { state } = card;
  if (state.is === "read") return card.isRepeated ? t("It is attached already.") : t("Read, and ready to send.");
  if (state.is !== "reading" || state.page < ANNOUNCED_PAGES) return detailOf(t, card, isLaunched);
  return detailOf(t, { ...card, state: { ...state, page: state.page - (state.page % ANNOUNCED_PAGES) } }, isLaunched);
}

interface TextProps {
  files: Conversation["files"];
  file: FileCard["file"];
  view: FileView;
}

/** Another file's progress does not draw it again. */
const Text = memo(({ files, file: { key, name, struckLines }, view: { text, pages } }: TextProps) => (
  <StrikableLines
    {...{ name, text, pages, struckLines }}
    onStrike={(lines, struck) => files.strike(key, lines, struck)}
  />
));

interface CardProps extends Pick<TextProps, "files"> {
  card: FileCard;
  status: Status;
}

function Card({ files, card, status }: CardProps) {
  const t = useWords();
  const { file, state, isRepeated } = card;
  const id = useId();
  const [open, setOpen] = useState(true);
  const whole = useRef<HTMLLIElement>(null);
  const hasFailed = !isAttached(card) || state.is === "failed";
  const isUnderWay = state.is === "sending" || state.is === "waiting" || state.is === "reading";
  const isRead = state.is === "read";
  // biome-ignore lint/correctness/useExhaustiveDependencies: each of these is news that the person should see
  useEffect(() => {
    const box = whole.current?.closest("section");
    // A text that arrives does not take the person away from another that they are striking lines in.
    if (!box || !whole.current || (isRead && box.querySelector(".codraft-lines:focus"))) return;
    box.scrollTop = whole.current.offsetTop - MARGIN_PX;
  }, [hasFailed, isRead, isRepeated]);
  const text = isRead ? state.view.text : "";
  const lines = useMemo(() => linesOf(text).length, [text]);
  const detail = detailOf(t, card, status.sharing !== null, lines);
  return (
    <li ref={whole} className="codraft-file" data-failed={hasFailed || undefined}>
      <FileTitle id={id} name={file.name} hasFailed={hasFailed} detail={detail}>
        {state.is === "failed" && (
          <Button fleeting aria-describedby={id} onPress={() => files.retry(file.key)}>
            {t("Try again")}
          </Button>
        )}
        <Button fleeting kind="quiet" aria-describedby={id} onPress={() => files.remove(file.key)}>
          {isUnderWay ? t("Cancel") : t("Remove")}
        </Button>
        {isRead && <TextToggle nameId={id} open={open} setOpen={setOpen} />}
      </FileTitle>
      {isUnderWay && (
        <progress
          aria-labelledby={id}
          {...(state.is === "reading" && state.pages && { value: state.page - 1, max: state.pages })}
        />
      )}
      {isRepeated && <p className="codraft-aside">{t("It is attached already.")}</p>}
      {isRead &&
        [...new Set(state.view.notes)].map((note) => (
          <p key={note} className="codraft-file-note">
            {t.relayed(note)}
          </p>
        ))}
      {isRead && !status.over && (
        <p className="codraft-aside">
          {t("Send shares this text with {recipient}.", { recipient: status.recipient })}{" "}
          {open && t("Select a line to strike it out.")}
        </p>
      )}
      {isRead && open && <Text files={files} file={file} view={state.view} />}
    </li>
  );
}

export function FileCards({ conversation: { files }, status }: { conversation: Conversation; status: Status }) {
  const t = useWords();
  const cards = useStore(files.cards);
  const count = cards.filter(isAttached).length;
  return (
    <>
      <div className="codraft-unseen" aria-live="polite">
        {cards.map((card) => (
          <p key={card.file.key}>{`${card.file.name}: ${announcementOf(t, card, status.sharing !== null)}`}</p>
        ))}
      </div>
      {/* One card may fill the box, and hide that Send takes others too. */}
      {count > 1 && (
        <p className="codraft-aside codraft-file-count">
          {t("{count} file is attached|{count} files are attached", { count })}
        </p>
      )}
      {cards.length > 0 && (
        <section className="codraft-files" aria-label={t("Attached files")}>
          <ul>
            {cards.map((card) => (
              <Card key={card.file.key} {...{ files, card, status }} />
            ))}
          </ul>
          {count > 0 && (
            <p className="codraft-aside">
              {t(
                "The server keeps all the text that it reads on this conversation's record, even if you remove it here. It does not keep the file. The model gets only what you send.",
              )}
            </p>
          )}
        </section>
      )}
    </>
  );
}

/** The files that wait for there to be a conversation. */
export function OfferedFiles({ host }: { host: FormHost }) {
  const t = useWords();
  const { offered } = heldFilesOf(host);
  const names = useStore(offered).map(({ file }) => file.name);
  if (names.length === 0) return null;
  return (
    <Notice>
      <p>{t("To be read after Launch: {names}", { names: t.list(names) })}</p>
      <Button fleeting onPress={() => offered.set([])}>
        {t("Remove")}
      </Button>
    </Notice>
  );
}
