// `window.wbFormBridge`. A page may register before there is a connection, or after.

import type { ClientOptions, Unsubscribe } from "../core";
import { type Handlers, Registry } from "./registry";

declare global {
  interface Window {
    wbFormBridge: {
      /** Returns what takes the registration back. */
      register(formId: string, handlers: Handlers): Unsubscribe;
      /** Only in `bridge.js`, for a page that is not the dashboard's own. */
      connect?(options?: ClientOptions): void;
    };
  }
}

export function installRegistry(): Registry {
  const registry = new Registry();
  window.wbFormBridge = { register: (formId, handlers) => registry.register(formId, handlers) };
  return registry;
}
