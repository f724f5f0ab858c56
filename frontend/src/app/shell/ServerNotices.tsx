// What holds for every page: a lost connection, read-only mode, the restore fence.

import { useClient, useSettings, useStore } from "../../react";
import { Notice } from "../ui/Notice";

export function ServerNotices() {
  const connection = useStore(useClient().connection);
  const socketBlocked = useStore(useClient().socketBlocked);
  const settings = useSettings();
  return (
    <>
      {socketBlocked && (
        <Notice tone="warning">
          A proxy or a firewall seems not to pass WebSockets, which AI help and live lists need. Forms still work.
        </Notice>
      )}
      {connection === "lost" && !socketBlocked && (
        <Notice tone="warning">Reconnecting to Codraft. You can keep typing.</Notice>
      )}
      {settings?.readOnly && <Notice tone="warning">Codraft is read-only, so forms are locked.</Notice>}
      {settings?.restoreFence && (
        <Notice tone="warning">
          This data was restored from a backup. Agents are refused until an operator runs{" "}
          <code>codraft fence lift</code>.
        </Notice>
      )}
    </>
  );
}
