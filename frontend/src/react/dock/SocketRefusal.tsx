import type { Client } from "../../core";
import { useStore } from "../useStore";
import { Failed } from "./notices";

/** Why the server has turned this tab's socket away. It shows whether or not a conversation could be opened. */
export function SocketRefusal({ client }: { client: Client }) {
  const refusal = useStore(client.socketRefusal);
  return (
    refusal && (
      <div className="codraft-socket-refusal">
        <Failed text={refusal.error} code={refusal.code} />
      </div>
    )
  );
}
