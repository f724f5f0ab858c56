// What one GET answers. It is asked again when the socket says that it changed or comes back, and never on a timer.

import { useEffect, useState } from "react";
import type { ListChanged, Refused } from "../../core";
import { useClient } from "../../react";

/** After a failed refresh both are there: the last answer, and why it may be out of date. */
export interface Resource<T> {
  data?: T;
  refusal?: Refused;
}

export function useResource<T>(path: string, topic?: ListChanged["topic"], formId?: string): Resource<T> {
  const client = useClient();
  const [state, setState] = useState<Resource<T> & { path: string }>();

  useEffect(() => {
    let mounted = true;
    let loading = false;
    let outdated = false;

    // One request at a time, so that answers arrive in order and a burst of changes costs two.
    async function load() {
      outdated = loading;
      if (loading) return;
      loading = true;
      const result = await client.request<T>("GET", path);
      loading = false;
      if (!mounted) return;
      setState((last) =>
        result.ok ? { path, data: result.value } : { ...(last?.path === path && last), path, refusal: result },
      );
      if (outdated) void load();
    }

    void load();
    const stop = topic
      ? client.onChanged(topic, (changed) => (changed === null || changed === formId) && load())
      : client.connection.subscribe(() => client.connection.get() === "open" && load());
    return () => {
      mounted = false;
      stop();
    };
  }, [client, path, topic, formId]);

  return state?.path === path ? state : {};
}
