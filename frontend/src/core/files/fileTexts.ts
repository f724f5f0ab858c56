// The texts of a session's files. They are held in memory only, and fetched again after a reload.

import type { Result } from "../client/http";
import { sessionPath } from "../client/routes";
import type { FileView, Source } from "../generated/wire";
import type { ConversationState } from "../session/conversationState";
import { findInFile } from "../sources/findInFile";
import type { Searched, Span } from "../sources/findQuote";
import { createStore } from "../store";

export class FileTexts {
  /** By file id: the file, or why it could not be fetched. Missing until the first answer, and during another try. */
  readonly known = createStore<ReadonlyMap<string, Result<FileView>>>(new Map());
  private readonly fetching = new Map<string, Promise<Result<FileView>>>();

  constructor(private readonly conversation: Pick<ConversationState, "client" | "session">) {}

  get(fileId: string | undefined): FileView | undefined {
    const result = this.known.get().get(fileId ?? "");
    return result?.ok ? result.value : undefined;
  }

  add(file: FileView): void {
    this.note(file.fileId, { ok: true, value: file });
  }

  /** Callers at the same time share one request. A failure is tried again at the next call. */
  load(fileId: string): Promise<Result<FileView>> {
    const known = this.known.get().get(fileId);
    if (known?.ok) return Promise.resolve(known);
    const fetching = this.fetching.get(fileId) ?? this.fetch(fileId);
    this.fetching.set(fileId, fetching);
    if (known) this.note(fileId, undefined);
    return fetching;
  }

  /** Where a file's quote stands, for a journal that may not keep the quote. Without the text, only its page. */
  async spanOf(source: Source, messages: readonly Searched[], turnId: string | null): Promise<Span | undefined> {
    const { fileId, page } = source;
    if (!fileId) return undefined;
    const file = await this.load(fileId);
    const found = file.ok ? findInFile(source, file.value, messages, turnId) : undefined;
    return found ?? { messageId: "", start: 0, end: 0, fileId, page: page ?? undefined };
  }

  private async fetch(fileId: string): Promise<Result<FileView>> {
    const { client, session } = this.conversation;
    const result = await client.request<FileView>("GET", sessionPath(session.get().sessionId, "files", fileId));
    this.fetching.delete(fileId);
    if (!this.get(fileId)) this.note(fileId, result);
    return result;
  }

  private note(fileId: string, result: Result<FileView> | undefined): void {
    const known = new Map(this.known.get());
    if (result) known.set(fileId, result);
    else known.delete(fileId);
    this.known.set(known);
  }
}
