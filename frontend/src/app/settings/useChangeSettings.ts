// A change shows at once. The server's next word replaces it, and a refusal takes it back.

import { useState } from "react";
import type { Settings } from "../../core";
import { useClient, useSettings } from "../../react";

export function useChangeSettings() {
  const client = useClient();
  const known = useSettings();
  const [wanted, setWanted] = useState<{ over: Settings | null; change: Partial<Settings> }>();
  const [error, setError] = useState("");

  async function change(change: Partial<Settings>) {
    setWanted({ over: known, change: change.chatExecutionDefault ? { ...change, defaultChosen: true } : change });
    const result = await client.request("PATCH", "/api/settings", change);
    setError(result.ok ? "" : result.error);
    if (!result.ok) setWanted(undefined);
  }

  return { settings: known && { ...known, ...(wanted?.over === known && wanted.change) }, change, error };
}
