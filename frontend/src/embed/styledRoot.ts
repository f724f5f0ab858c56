import { createRoot } from "react-dom/client";
import { shadowOf } from "../react/shadowRoot";
import common from "../react/styles/common.css?inline";
import frame from "../react/styles/frame.css?inline";
import panes from "../react/styles/panes.css?inline";
import embed from "./embed.css?inline";

let styles: CSSStyleSheet | undefined;

/** Sets the one sheet that every root shares. The panels bring their own styles when they load. */
export function setStyles(panelStyles = ""): CSSStyleSheet {
  styles ??= new CSSStyleSheet();
  styles.replaceSync(frame + panelStyles + common + panes + embed);
  return styles;
}

export function styledRoot(host: HTMLElement) {
  return createRoot(shadowOf(host, styles ?? setStyles()));
}
