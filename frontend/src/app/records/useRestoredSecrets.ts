import { useEffect, useSyncExternalStore } from "react";
import type { DraftHandle, FormManifest } from "../../core";
import { useClient, useStore } from "../../react";
import { useView } from "../view/context";
import { mayLackSecrets, restoreSecrets } from "./opened";

/** Shows the secret fields of an opened record or proposal as soon as they can be read. Preview's copy gets none. */
export function useRestoredSecrets(manifest: FormManifest, draft: DraftHandle): void {
  const client = useClient();
  const connection = useStore(client.connection);
  const { mode } = useView();
  const lackingIn = useSyncExternalStore(draft.subscribe, () => (mayLackSecrets(draft) ? draft.read().epoch : null));
  useEffect(() => {
    let isWanted = lackingIn !== null && mode === "operate" && connection === "open";
    if (isWanted) void restoreSecrets(client, manifest, draft, () => isWanted);
    return () => {
      isWanted = false;
    };
  }, [client, manifest, draft, lackingIn, mode, connection]);
}
