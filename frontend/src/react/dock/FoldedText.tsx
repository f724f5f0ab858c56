import { useState } from "react";
import { useWords } from "../useWords";
import { Button } from "./Button";

const FOLD_CHARACTERS = 500;
const FOLD_LINES = 8;

/** The person's own message. A long one shows its first lines until it is opened. */
export function FoldedText({ text }: { text: string }) {
  const t = useWords();
  const [open, setOpen] = useState(false);
  const long = text.length > FOLD_CHARACTERS || text.split("\n").length > FOLD_LINES;
  if (!long) return <p dir="auto">{text}</p>;
  return (
    <>
      <p dir="auto" className={open ? undefined : "codraft-folded"}>
        {text}
      </p>
      <Button kind="quiet" aria-expanded={open} onPress={() => setOpen(!open)}>
        {open ? t("Show less") : t("Show whole message")}
      </Button>
    </>
  );
}
