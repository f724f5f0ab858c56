import { lazy, StrictMode } from "react";
import { createRoot } from "react-dom/client";

const APPS = {
  controlled: lazy(async () => ({ default: (await import("./Controlled")).Controlled })),
  "hook-form": lazy(async () => ({ default: (await import("./HookForm")).HookForm })),
  hook: lazy(async () => ({ default: (await import("./Hook")).Hook })),
};
const App = APPS[new URLSearchParams(location.search).get("app") as keyof typeof APPS];

createRoot(document.getElementById("root") as HTMLElement).render(
  <StrictMode>
    <App />
  </StrictMode>,
);
