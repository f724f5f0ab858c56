// What holds for every page: a lost connection, read-only mode, the restore fence.

import type { SocketFault } from "../../core";
import { useClient, useSettings, useStore } from "../../react";
import { Notice } from "../ui/Notice";

const SOCKET_FAULTS: Record<SocketFault, string> = {
  proxy: "A proxy in front of Codraft does not pass WebSockets",
  policy: "A Content-Security-Policy that was added to this page forbids its WebSocket",
  unknown: "The server answers, but no WebSocket opens",
};

export function ServerNotices() {
  const connection = useStore(useClient().connection);
  const socketFault = useStore(useClient().socketFault);
  const socketRefusal = useStore(useClient().socketRefusal);
  const settings = useSettings();
  return (
    <>
      {socketFault && (
        <Notice tone="warning">
          {SOCKET_FAULTS[socketFault]}, so AI help and live lists are off. Forms still work. An operator can run{" "}
          <code>codraft doctor</code>.
        </Notice>
      )}
      {socketRefusal && <Notice tone="warning">{socketRefusal.error} Forms still work.</Notice>}
      {connection === "lost" && !socketFault && !socketRefusal && (
        <Notice tone="warning">Reconnecting to Codraft. You can keep typing.</Notice>
      )}
      {settings?.readOnly && <Notice tone="warning">Codraft is read-only, so forms are locked.</Notice>}
      {settings?.restoreFence && (
        <Notice tone="warning">
          {settings.fenceReason ?? "This data was restored from a backup."} Agents are refused until an operator has
          checked <code>codraft fence status</code> and run <code>codraft fence lift</code>.
        </Notice>
      )}
    </>
  );
}
