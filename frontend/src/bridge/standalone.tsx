// `bridge.js`: the bridge for a page that is not the dashboard's own. Its bar lives in a shadow root, with styles that
// a strict Content-Security-Policy allows.

import { createRoot } from "react-dom/client";
import { type ClientOptions, createClient } from "../core";
import { scopeStorageTo } from "../core/storageScope";
import { DeliveryNotices } from "../react/dock/notices";
import { InLanguageOf } from "../react/InLanguageOf";
import { shadowOf, sheetOf } from "../react/shadowRoot";
import chat from "../react/styles/chat.css?inline";
import common from "../react/styles/common.css?inline";
import { AgentBar } from "./AgentBar";
import bar from "./bar.css?inline";
import { FormBridge } from "./bridge";
import { installRegistry } from "./global";

const source = document.currentScript instanceof HTMLScriptElement ? document.currentScript.src : "";
const registry = installRegistry();
let connected = false;

window.wbFormBridge.connect = (options: ClientOptions = {}) => {
  if (connected) throw new Error("wbFormBridge.connect is called once for a page.");
  connected = true;
  const baseUrl = new URL(".", source || location.origin).href;
  scopeStorageTo(options.baseUrl ?? baseUrl);
  const bridge = new FormBridge(createClient({ baseUrl, ...options }), registry);
  const host = document.documentElement.appendChild(document.createElement("codraft-agents"));
  createRoot(shadowOf(host, sheetOf(common, chat, bar))).render(
    <InLanguageOf>
      <AgentBar bridge={bridge}>
        <DeliveryNotices client={bridge.client} />
      </AgentBar>
    </InLanguageOf>,
  );
};
