// The dashboard can show any form, so each of its tabs takes bridge actions for all of them.

import { AgentBar } from "../../bridge/AgentBar";
import { FormBridge } from "../../bridge/bridge";
import { installRegistry } from "../../bridge/global";
import type { Client } from "../../core";
import { navigate } from "../router";
import "../../bridge/bar.css";

/** Returns the bar that says which agents are connected. */
export function openBridge(client: Client) {
  const show = (formId: string) => navigate(`/forms/${encodeURIComponent(formId)}`);
  return <AgentBar bridge={new FormBridge(client, installRegistry(), show)} />;
}
