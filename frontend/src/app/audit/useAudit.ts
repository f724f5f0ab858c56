// One of the audit's answers, asked for again whenever the tab's socket says that the log has moved on.

import { useEffect } from "react";
import type { WatchAudit } from "../../core";
import { useClient } from "../../react";
import { type ReloadableResource, useResource } from "../server/useResource";

/**
 * Without `sessionId` it watches every session. An answer that is `partial` is asked for again at once, and one that
 * `isInProgress` on a timer.
 */
export function useAudit<T>(
  path: string,
  sessionId: string | null,
  { partial, isInProgress }: Partial<Record<"partial" | "isInProgress", (data: T) => boolean>>,
): ReloadableResource<T> {
  const client = useClient();
  const resource = useResource<T>(path, "audit", undefined, isInProgress);
  const unfinished = resource.data && partial?.(resource.data) ? resource.data : null;

  useEffect(() => {
    const stop = client.onOpen(() => client.send<WatchAudit>({ type: "audit", on: true, sessionId }));
    return () => {
      stop();
      client.send<WatchAudit>({ type: "audit", on: false, sessionId });
    };
  }, [client, sessionId]);

  // The server answers each watch with one notice of change, and that notice loads the next part of the answer.
  useEffect(() => {
    if (unfinished) client.send<WatchAudit>({ type: "audit", on: true, sessionId });
  }, [client, sessionId, unfinished]);

  return resource;
}
