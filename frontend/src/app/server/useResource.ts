// The answer to one GET, kept current. The request is repeated when the socket reports a change, or reconnects.
// The socket does not report work in progress, so only an answer that shows some is asked for again on a timer.

import { useEffect, useRef, useState } from "react";
import type { Client, ListChanged, Refused, Result } from "../../core";
import { useClient } from "../../react";

const IN_PROGRESS_MS = 1000;

/** After a failed refresh both are there: the last answer, and why it may be out of date. */
export interface Resource<T> {
  data?: T;
  refusal?: Refused;
}

export interface ReloadableResource<T> extends Resource<T> {
  reload: () => void;
}

/** `read` takes the place of the one GET. It and `isInProgress` must be the same functions at every render. */
export function useResource<T>(
  path: string,
  topic?: ListChanged["topic"],
  formId?: string,
  isInProgress?: (data: T) => boolean,
  read?: (client: Client) => Promise<Result<T>>,
): ReloadableResource<T> {
  const client = useClient();
  const [state, setState] = useState<Resource<T> & { path: string }>();
  const currentLoad = useRef<() => void>(undefined);

  useEffect(() => {
    let mounted = true;
    let loading = false;
    let outdated = false;
    let inProgress = false;
    let timer: number | undefined;

    // One request at a time, so that answers arrive in order and a burst of changes costs two requests.
    async function load() {
      outdated = loading;
      if (loading) return;
      loading = true;
      clearTimeout(timer);
      const result = await (read ? read(client) : client.request<T>("GET", path));
      loading = false;
      if (!mounted) return;
      if (result.ok) {
        setState({ path, data: result.value });
        inProgress = isInProgress?.(result.value) ?? false;
      } else {
        setState((last) => ({ path, data: last?.path === path ? last.data : undefined, refusal: result }));
      }
      if (outdated) void load();
      else if (inProgress) timer = window.setTimeout(load, IN_PROGRESS_MS);
    }

    currentLoad.current = load;
    void load();
    const stop = topic
      ? client.onChanged(topic, (changed) => (changed === null || changed === formId) && load())
      : client.connection.subscribe(() => client.connection.get() === "open" && load());
    return () => {
      mounted = false;
      clearTimeout(timer);
      stop();
    };
  }, [client, path, topic, formId, isInProgress, read]);

  return { ...(state?.path === path ? state : {}), reload: () => currentLoad.current?.() };
}
