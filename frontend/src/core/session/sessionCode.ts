// The code that only an open conversation, or a journal with changes, needs. `embed.js` loads it with the dock.

import { isWaiting } from "../patches/journal";
import { Conversation } from "./conversation";
import { openEarlierJournal } from "./earlierJournal";

export const sessionCode = { Conversation, isWaiting, openEarlierJournal };

export type LoadSessionCode = () => Promise<typeof sessionCode>;
