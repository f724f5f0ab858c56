import { createRoot } from "react-dom/client";
import bar from "../bridge/bar.css?inline";
import { shadowOf, sheetOf } from "../react/shadowRoot";
import chat from "../react/styles/chat.css?inline";
import common from "../react/styles/common.css?inline";
import dock from "../react/styles/dock.css?inline";
import workspace from "../react/styles/workspace.css?inline";
import embed from "./embed.css?inline";

let styles: CSSStyleSheet | undefined;

export function styledRoot(host: HTMLElement) {
  styles ??= sheetOf(dock, chat, common, workspace, bar, embed);
  return createRoot(shadowOf(host, styles));
}
