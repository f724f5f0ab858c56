import { useState } from "react";
import { Button } from "./Button";

const FOLD_CHARACTERS = 500;
const FOLD_LINES = 8;

/** The person's own message. A long one shows its first lines until it is opened. */
export function FoldedText({ text }: { text: string }) {
  const [open, setOpen] = useState(false);
  const long = text.length > FOLD_CHARACTERS || text.split("\n").length > FOLD_LINES;
  if (!long) return <p>{text}</p>;
  return (
    <>
      <p className={open ? undefined : "codraft-folded"}>{text}</p>
      <Button kind="quiet" aria-expanded={open} onPress={() => setOpen(!open)}>
        {open ? "Show less" : "Show whole message"}
      </Button>
    </>
  );
}
