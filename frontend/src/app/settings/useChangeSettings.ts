// A change of settings shows at once. The next settings from the server replace it, and a refusal takes it back.

import { useState } from "react";
import type { Settings } from "../../core";
import { useClient, useSettings } from "../../react";

export function useChangeSettings() {
  const client = useClient();
  const known = useSettings();
  const [pending, setPending] = useState<{ base: Settings | null; change: Partial<Settings> }>();
  const [error, setError] = useState("");

  async function change(change: Partial<Settings>) {
    setPending({ base: known, change: change.chatExecutionDefault ? { ...change, defaultChosen: true } : change });
    const result = await client.request("PATCH", "/api/settings", change);
    setError(result.ok ? "" : result.error);
    if (!result.ok) setPending(undefined);
  }

  const unconfirmed = pending?.base === known ? pending.change : {};
  return { settings: known && { ...known, ...unconfirmed }, change, error };
}
