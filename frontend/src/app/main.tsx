import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { createClient } from "../core";
import { CodraftProvider } from "../react";
import "../react/styles/index.css";
import { purgeStoredSecrets } from "./forms/purgeDrafts";
import { App } from "./shell/App";
import { openBridge } from "./shell/bridge";
import "./styles/index.css";
import { savedTheme, showTheme } from "./ui/theme";

const client = createClient();
const agents = openBridge(client);

void purgeStoredSecrets(client);
showTheme(savedTheme());
createRoot(document.getElementById("root") as HTMLElement).render(
  <StrictMode>
    <CodraftProvider client={client} language="en">
      <App agents={agents} />
    </CodraftProvider>
  </StrictMode>,
);
