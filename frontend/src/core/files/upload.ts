// Sends a file to be read, and follows the reading line by line.

import type { Client } from "../client/client";
import { forPerson, type Result, refusal, UNREACHABLE } from "../client/http";
import { sessionPath } from "../client/routes";
import type { FileProgress, FileView } from "../generated/wire";
import { phrase } from "../words/words";

const TOO_LARGE_FOR_PROXY = refusal("too_large", phrase("This file is too large for the server in front of Codraft."));
const HEADERS = { Accept: "application/x-ndjson", "Content-Type": "application/octet-stream" };

interface Upload {
  sessionId: string;
  name: string;
  bytes: Uint8Array<ArrayBuffer>;
  /** Aborting cancels the reading too. */
  signal: AbortSignal;
  onProgress(progress: FileProgress): void;
}

async function* jsonLines(body: ReadableStream<Uint8Array>): AsyncGenerator<FileProgress> {
  const reader = body.getReader();
  const decoder = new TextDecoder();
  let rest = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = (rest + decoder.decode(chunk.value, { stream: true })).split("\n");
    rest = lines.pop() ?? "";
    for (const line of lines) if (line.trim()) yield JSON.parse(line);
  }
  if (rest.trim()) yield JSON.parse(rest);
}

export function upload(client: Client, { sessionId, name, bytes, signal, onProgress }: Upload) {
  async function read(response: Response): Promise<Result<FileView> | undefined> {
    const isJson = response.headers.get("Content-Type")?.includes("json");
    if (response.status === 413 && !isJson) return TOO_LARGE_FOR_PROXY;
    if (!response.ok || !response.body) return undefined;
    for await (const progress of jsonLines(response.body)) {
      if (progress.file) return { ok: true, value: progress.file };
      if (progress.refusal) return forPerson(progress.refusal);
      onProgress(progress);
    }
    // The answer was cut short.
    return UNREACHABLE;
  }
  const path = `${sessionPath(sessionId, "files")}?name=${encodeURIComponent(name)}`;
  return client.upload<FileView>(path, HEADERS, { body: new Blob([bytes]), signal, read });
}
