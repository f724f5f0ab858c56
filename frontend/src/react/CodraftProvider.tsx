import { createContext, type ReactNode, useContext, useMemo } from "react";
import { Assistants, type Client, createDrafts, type Drafts, type Settings } from "../core";
import { ENGLISH } from "../core/words/words";
import { useWordsOf } from "./InLanguageOf";
import { useStore } from "./useStore";
import { WordsContext } from "./useWords";

interface Codraft {
  client: Client;
  drafts: Drafts;
  assistants: Assistants;
}

const Context = createContext<Codraft | null>(null);

interface Props {
  client: Client;
  /** The language of the dock's words. The page's `lang` by default. */
  language?: string;
  children: ReactNode;
}

/** Goes once around the app. */
export function CodraftProvider({ client, language, children }: Props) {
  const words = useWordsOf(undefined, language) ?? ENGLISH;
  const codraft = useMemo(() => ({ client, drafts: createDrafts(), assistants: new Assistants(client) }), [client]);
  return (
    <Context.Provider value={codraft}>
      <WordsContext.Provider value={words}>{children}</WordsContext.Provider>
    </Context.Provider>
  );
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
