import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { createClient } from "../core";
import { CodraftProvider } from "../react";
import { App } from "./shell/App";
import "./styles/index.css";
import { savedTheme, showTheme } from "./ui/theme";

showTheme(savedTheme());
createRoot(document.getElementById("root") as HTMLElement).render(
  <StrictMode>
    <CodraftProvider client={createClient()}>
      <App />
    </CodraftProvider>
  </StrictMode>,
);
