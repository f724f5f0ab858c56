// The sources of a receipt's values. A quote is the person's own words, which the server keeps and the browser does
// not, so no quote is written to browser storage. A patch's quotes are read from the session; for a walkthrough's
// set, which the session does not hold, the journal keeps the place in the message or in its file.

import { fieldNameOf, nameOf, overlaps } from "../form/paths";
import type { FormManifest, PatchView, Source } from "../generated/wire";
import type { Entry } from "../patches/journal";
import { stepsBySlot } from "../patches/steps";
import { type Excerpt, excerpt } from "./excerpt";
import { findQuote, type Searched, type Span } from "./findQuote";

export type Citation = { source: Source; turnId: string | null } | { span: Span };

/** By the name of the field that the agent wrote. */
export type Citations = ReadonlyMap<string, Citation[]>;

export function citationsOfPatch(manifest: FormManifest, operations: PatchView["operations"], turnId: string | null) {
  const citations = new Map<string, Citation[]>();
  if (!operations.some(({ source }) => source)) return citations;
  for (const [slot, steps] of stepsBySlot(manifest, operations) ?? []) {
    for (const { path, source } of steps) {
      if (source?.quote.trim()) citations.set(path.length > 0 ? `${slot}.${nameOf(path)}` : slot, [{ source, turnId }]);
    }
  }
  return citations;
}

/** The sources of a change or a slot: those of each field that it is, holds or lies in. A quote is given once. */
export function citationsFor(citations: Citations, name: string): Citation[] | undefined {
  const found = [...citations].flatMap(([cited, some]) => (overlaps(cited, fieldNameOf(name)) ? some : []));
  const byQuote = new Map(
    found.map((citation) => ["source" in citation ? JSON.stringify(citation.source) : "", citation]),
  );
  return byQuote.size > 0 ? [...byQuote.values()] : undefined;
}

export function citationsOfSet({ origin, source, changes }: Entry): Citations {
  let citation: Citation;
  if (origin?.sourceSpan) citation = { span: origin.sourceSpan };
  else if (origin && source?.quote.trim()) citation = { source, turnId: origin.turnId };
  else return new Map();
  const stated = changes.filter(({ steps }) => !steps[0]?.implied);
  return new Map(stated.map(({ name }) => [name, [citation]]));
}

/** The file that a citation names, and its page. */
export function fileOf(citation: Citation): { fileId: string; page?: number } | undefined {
  const { fileId, page } = "span" in citation ? citation.span : citation.source;
  return fileId ? { fileId, page: page ?? undefined } : undefined;
}

/** The quote alone if its message is not at hand, and nothing if only a place in that message is known. */
export function excerptOf(citation: Citation, messages: readonly Searched[]): Excerpt | undefined {
  const span = "span" in citation ? citation.span : spanOf(citation.source, messages, citation.turnId);
  const message = messages.find(({ role, messageId }) => role === "user" && messageId === span?.messageId);
  if (span && message && span.end <= message.text.length) return excerpt(message.text, span.start, span.end);
  return "source" in citation ? { before: "", quote: citation.source.quote, after: "" } : undefined;
}

export function spanOf(source: Source, messages: readonly Searched[], turnId: string | null): Span | undefined {
  return source.fileId ? undefined : findQuote(source.quote, messages, turnId);
}
