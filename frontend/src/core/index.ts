// Codraft's browser core. Nothing here imports React.

export type { TokenSource } from "./client/bearer";
export { type Client, createClient } from "./client/client";
export type { ClientOptions, Method, Refused, Result } from "./client/http";
export type { Connection, Frame } from "./client/socket";
export type { SocketFault } from "./client/socketFault";
export { type Base, type Disclosure, disclose } from "./form/disclose";
export { type Fields, getAt, nameOf, type Path, type PathLike, setAt, toPath, type Write } from "./form/paths";
export * from "./generated/wire";
export type { DraftSource, Host } from "./hosts/draftSource";
export type { DraftEvent, Mode, Reading } from "./hosts/host";
export { createDrafts, type Drafts } from "./hosts/stored/drafts";
export { DraftHandle, type DraftStatus, type ResetOptions } from "./hosts/stored/handle";
export { indexedDbRepository, type Repository } from "./hosts/stored/repository";
export { identityKey, newId } from "./ids";
export type { Change } from "./patches/change";
export { type Entry as JournalEntry, receiptOf } from "./patches/journal";
export { Ledger } from "./patches/ledger";
export type { Mark } from "./patches/marks";
export { reconcile } from "./patches/reconcile";
export type { Assistant } from "./session/assistant";
export { BundledAssistants as Assistants } from "./session/bundledAssistants";
export type { Conversation } from "./session/conversation";
export { type Found, type Lookup, lookup } from "./session/lookups";
export { createStore, type Store, type Unsubscribe } from "./store";
export { strings } from "./words/languages";
export type { Strings, Translation } from "./words/words";
