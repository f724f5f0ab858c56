// The dashboard can show any form, so each of its tabs takes bridge actions for all of them.

import { AgentBar } from "../../bridge/AgentBar";
import { FormBridge } from "../../bridge/bridge";
import { installRegistry } from "../../bridge/global";
import type { Client } from "../../core";
import { currentPath, navigate } from "../prefix";
import { isPageHeld } from "./holdPage";
import "../../bridge/bar.css";

function showForm(formId: string): boolean {
  if (isPageHeld()) return false;
  const path = `/forms/${encodeURIComponent(formId)}`;
  if (path !== currentPath()) navigate(path);
  return true;
}

/** Returns the bar that says which agents are connected. */
export function openBridge(client: Client) {
  return <AgentBar bridge={new FormBridge(client, installRegistry(), showForm)} />;
}
