// Text to be copied whole. Where the browser offers no clipboard, Copy selects it instead.

import { CheckIcon, CopyIcon } from "@phosphor-icons/react";
import { useRef, useState } from "react";

export function CopyableText({ title, text }: { title: string; text: string }) {
  const block = useRef<HTMLPreElement>(null);
  const [copied, setCopied] = useState(false);

  async function copy() {
    try {
      await navigator.clipboard.writeText(text);
      setCopied(true);
    } catch {
      if (block.current) getSelection()?.selectAllChildren(block.current);
    }
  }

  return (
    <figure className="snippet">
      <figcaption>{title}</figcaption>
      <button type="button" className="button small quiet" onClick={copy} onBlur={() => setCopied(false)}>
        {copied ? <CheckIcon aria-hidden /> : <CopyIcon aria-hidden />}
        {copied ? "Copied" : "Copy"}
        <span className="visually-hidden">{title}</span>
      </button>
      <pre ref={block}>{text}</pre>
    </figure>
  );
}
