// An HTML `pattern` as a JSON Schema one. A pattern that is left out costs little: the browser still checks it.

const PATTERN_CHARACTERS = 500;
/** The server's engine unrolls counted repeats, and refuses a pattern that grows too large. */
const REPEATS = 1000;
/** Properties of strings, surrogates, look-behind and back references. */
const BROWSER_ONLY = /\\p\{(RGI|Basic_Emoji|Emoji_Keycap)|\\q\{|\\u\{?d[89a-f]|\(\?<[=!]|\\k<|\\[1-9]/i;
/** Nested classes and set operations, once escapes are out of the way. */
const SET_SYNTAX = /\[[^\]]*(\[|--|&&)/;

function repeatsIn(pattern: string): number {
  const counts = [...pattern.matchAll(/(\)?)\{(?:\d+,)?(\d+),?\}/g)];
  const ofGroups = counts.filter(([, group]) => group).reduce((product, [, , count]) => product * Number(count), 1);
  return ofGroups * Math.max(1, ...counts.filter(([, group]) => !group).map(([, , count]) => Number(count)));
}

export function anchored(pattern: string | null): string | undefined {
  if (!pattern || pattern.length > PATTERN_CHARACTERS || /\p{Cs}/u.test(pattern)) return undefined;
  try {
    // A browser compiles it so, and ignores it if that fails.
    new RegExp(pattern, "v");
  } catch {
    return undefined;
  }
  const plain = pattern.replace(/\\./g, "x");
  if (BROWSER_ONLY.test(pattern) || SET_SYNTAX.test(plain) || repeatsIn(plain) > REPEATS) return undefined;
  return `^(?:${pattern})$`;
}
