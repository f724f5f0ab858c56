import { createContext, type ReactNode, useContext, useMemo } from "react";
import { Assistants, type Client, createDrafts, type Drafts, type Settings } from "../core";
import { useStore } from "./useStore";

interface Codraft {
  client: Client;
  drafts: Drafts;
  assistants: Assistants;
}

const Context = createContext<Codraft | null>(null);

/** Goes once around the app. */
export function CodraftProvider({ client, children }: { client: Client; children: ReactNode }) {
  const codraft = useMemo(() => ({ client, drafts: createDrafts(), assistants: new Assistants(client) }), [client]);
  return <Context.Provider value={codraft}>{children}</Context.Provider>;
}

export function useCodraft(): Codraft {
  const codraft = useContext(Context);
  if (!codraft) throw new Error("Put <CodraftProvider> around this component.");
  return codraft;
}

export function useClient(): Client {
  return useCodraft().client;
}

/** The server's settings, kept current. Null until the socket has first opened. */
export function useSettings(): Settings | null {
  return useStore(useClient().settings);
}
