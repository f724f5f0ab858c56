// `bridge.js`: the bridge for a page that is not the dashboard's own. Its bar lives in a shadow root, with styles that
// a strict Content-Security-Policy allows.

import { createRoot } from "react-dom/client";
import { type ClientOptions, createClient } from "../core";
import chat from "../react/styles/chat.css?inline";
import parts from "../react/styles/parts.css?inline";
import theme from "../react/styles/theme.css?inline";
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
  const bridge = new FormBridge(createClient({ baseUrl, ...options }), registry);
  const styles = new CSSStyleSheet();
  styles.replaceSync([theme, parts, chat, bar].join("\n"));
  const root = document.documentElement.appendChild(document.createElement("div")).attachShadow({ mode: "open" });
  root.adoptedStyleSheets = [styles];
  createRoot(root).render(<AgentBar bridge={bridge} />);
};
