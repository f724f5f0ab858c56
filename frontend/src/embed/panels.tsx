// The part of `embed.js` that most visits never need. It is loaded when a dock opens, or once the page has a form that
// an agent may submit.

import { AgentBar } from "../bridge/AgentBar";
import bar from "../bridge/bar.css?inline";
import { FormBridge } from "../bridge/bridge";
import type { Registry } from "../bridge/registry";
import type { Client } from "../core/client/client";
import chat from "../react/styles/chat.css?inline";
import dock from "../react/styles/dock.css?inline";
import files from "../react/styles/files.css?inline";
import { setStyles } from "./styledRoot";

export { sessionCode } from "../core/session/sessionCode";
export { followModals } from "./modals/followModals";
export { PageDockPanel } from "./PageDockPanel";

setStyles(dock + chat + files + bar);

/** Connects the registered forms, for as long as the client is open. */
export function connectedAgentBar(client: Client, registry: Registry) {
  return <AgentBar bridge={new FormBridge(client, registry)} />;
}
