// One spelling of a JSON value (RFC 8785), so that the page and the server agree on its hash. All synchronous.

import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex, utf8ToBytes } from "@noble/hashes/utils.js";
import canonicalize from "canonicalize";
import { isObject } from "./paths";

export function canonical(value: unknown): string {
  return canonicalize(value) ?? "";
}

export function hashOf(value: unknown): string {
  return bytesToHex(sha256(utf8ToBytes(canonical(value))));
}

/** Unlike `canonical`, this takes whatever a half-typed draft holds: no value, NaN, half an emoji. */
function spell(value: unknown): string {
  const sorted = (_: string, inner: unknown) =>
    isObject(inner) ? Object.fromEntries(Object.entries(inner).sort(([a], [b]) => (a < b ? -1 : 1))) : inner;
  return JSON.stringify(value, sorted) ?? "";
}

export function same(one: unknown, other: unknown): boolean {
  return one === other || spell(one) === spell(other);
}

/** Tells later whether a value has changed, without keeping the value. */
export function fingerprint(value: unknown): string {
  return hashOf(spell(value)).slice(0, 32);
}
