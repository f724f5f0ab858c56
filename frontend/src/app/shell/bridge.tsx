// The dashboard can show any form, so each of its tabs takes bridge actions for all of them.

import { navigate } from "wouter/use-browser-location";
import { AgentBar } from "../../bridge/AgentBar";
import { FormBridge } from "../../bridge/bridge";
import { installRegistry } from "../../bridge/global";
import type { Client } from "../../core";
import "../../bridge/bar.css";

function showForm(formId: string) {
  const path = `/forms/${encodeURIComponent(formId)}`;
  if (path !== location.pathname) navigate(path);
}

/** Returns the bar that says which agents are connected. */
export function openBridge(client: Client) {
  return <AgentBar bridge={new FormBridge(client, installRegistry(), showForm)} />;
}
