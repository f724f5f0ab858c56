// Gets the signed-in user's token from the host's own back end, or from its own function.

import type { TokenSource } from "../core/client/bearer";

/** The host has said that nobody is signed in, which is no failure. */
export class SignedOut extends Error {}

/** The answer is the token as plain text, as a JSON string, or as `{"token": "…"}`. */
export async function fetchToken(url: string): Promise<string> {
  const response = await fetch(url, { cache: "no-store" });
  const failure = `${url} gave ${response.status}.`;
  if (response.status === 401 || response.status === 403) throw new SignedOut(failure);
  if (!response.ok) throw new Error(failure);
  const text = (await response.text()).trim();
  const answer = /^["{]/.test(text) ? JSON.parse(text) : text;
  return answer.token ?? answer;
}

/** A function that gives no token says what a 401 does. */
export async function callForToken(source: TokenSource): Promise<string> {
  const token = await source();
  if (!token) throw new SignedOut("The token function gave no token.");
  return token;
}
