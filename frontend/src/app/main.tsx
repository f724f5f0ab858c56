import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { Router } from "wouter";
import { createClient } from "../core";
import { scopeStorageTo } from "../core/storageScope";
import { CodraftProvider } from "../react";
import "../react/styles/index.css";
import { purgeStoredSecrets } from "./forms/purgeDrafts";
import { moveUnderPrefix, PREFIX } from "./prefix";
import { App } from "./shell/App";
import { openBridge } from "./shell/bridge";
import "./styles/index.css";
import { savedTheme, showTheme } from "./ui/theme";

moveUnderPrefix();
scopeStorageTo(PREFIX);

const client = createClient({ baseUrl: PREFIX });
const agents = openBridge(client);

void purgeStoredSecrets(client);
showTheme(savedTheme());
createRoot(document.getElementById("root") as HTMLElement).render(
  <StrictMode>
    <CodraftProvider client={client} language="en">
      <Router base={PREFIX}>
        <App agents={agents} />
      </Router>
    </CodraftProvider>
  </StrictMode>,
);
