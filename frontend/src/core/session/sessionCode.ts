// The code that only an open conversation, or a journal with changes, needs. `embed.js` loads it with the dock.

import { Ledger } from "../patches/ledger";
import { Conversation } from "./conversation";

export const sessionCode = { Conversation, Ledger };

export type LoadSessionCode = () => Promise<typeof sessionCode>;
