// The end of a user's own share: the server's sentences to the letter, most from `share_refusals.py`.

import { phrase } from "./words";

export const SHARE_TEXTS = [
  phrase("It frees when you stop or end one of them, in another tab for example."),
  phrase("Closing its tab is enough, once it has finished answering."),
  phrase("The assistant was stopped to make room for another of yours, because no page had it open."),
  phrase("Your requests have had more than your own share of the server's time."),
  phrase("Models that cost no tokens are not affected."),
  phrase("This one can connect when you have closed another."),
  phrase("Your tabs have asked for more than your own share of updates."),
  phrase("This one can connect again in a moment."),
  phrase("It frees when one is answered."),
  phrase("It frees when an operator erases some of your data."),
];

export const SHARE_TEXTS_WITH_A_VALUE = [
  phrase("Your own share of running assistants is in use: {number} at once."),
  phrase("Your own share of tokens for {day} (UTC) is used up."),
  phrase("It is {number} tokens a day."),
  phrase("It frees at 00:00 UTC on {day}."),
  phrase("Your own share of connected tabs is in use: {number} at once."),
  phrase("Your own share of large requests that wait to be checked is in use: {number} at once."),
  phrase("There is no room left in your own share of storage, which is {size} MiB."),
];
