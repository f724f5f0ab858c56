// Each hook subscribes to as little as it can, so that a keystroke renders one control and not the form.

import { useCallback, useLayoutEffect, useSyncExternalStore } from "react";
import {
  type DraftHandle,
  type Fields,
  type FormManifest,
  type Identity,
  type Mode,
  type PathLike,
  toPath,
} from "../core";
import { useCodraft } from "./CodraftProvider";
import { useStore } from "./useStore";
import { useWords } from "./useWords";

export interface DraftOptions {
  mode?: Mode;
  /** With it, the form's `never` fields and passwords are never stored. Without it, that begins when the dock opens. */
  manifest?: FormManifest;
}

/**
 * The draft of this identity, kept in IndexedDB. The handle is stable and causes no render: read through the hooks
 * below, or `draft.read()` on submit. `initial` is the empty form. In `preview` mode edits go to a fork.
 */
export function useDraft(identity: Identity, initial: Fields, { mode, manifest }: DraftOptions = {}): DraftHandle {
  const draft = useCodraft().drafts.open(identity, initial);
  useLayoutEffect(() => manifest && draft.keepSecretsInMemory(manifest), [draft, manifest]);
  useLayoutEffect(() => {
    if (mode !== "preview") return;
    draft.preview(true);
    return () => draft.preview(false);
  }, [draft, mode]);
  return draft;
}

/**
 * One field's value and setter. A patch writes the field's own type (a number, a list), text for a `json` field,
 * and `undefined` for no value.
 */
export function useDraftField<T = unknown>(draft: DraftHandle, path: PathLike): [T, (value: T) => void] {
  const top = String(toPath(path)[0]);
  const subscribe = useCallback((listener: () => void) => draft.watch(top, listener), [draft, top]);
  return [useSyncExternalStore(subscribe, () => draft.get(path) as T), (value) => draft.set(path, value)];
}

/** Something that the host keeps beside the fields, and its setter. It never leaves the page. */
export function useDraftExtra<T>(draft: DraftHandle, name: string): [T | undefined, (value: T | undefined) => void] {
  const value = useSyncExternalStore(draft.subscribe, () => draft.read().extras[name] as T | undefined);
  return [value, (next) => draft.setExtra(name, next)];
}

/** Every field. It renders on each keystroke, so keep it to small components. */
export function useDraftFields(draft: DraftHandle): Fields {
  return useSyncExternalStore(draft.subscribe, () => draft.read().fields);
}

/** Says so while storage is full or denied, and is nothing otherwise. Put it in the form. */
export function DraftNotice({ draft }: { draft: DraftHandle }) {
  const t = useWords();
  if (useStore(draft.status) !== "unsaved") return null;
  return (
    <p className="codraft-notice" data-tone="warning" role="status">
      {t("This draft is not being saved, because the browser's storage is full or blocked. The form still works.")}
    </p>
  );
}
