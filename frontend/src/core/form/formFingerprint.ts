// Tells later whether anything in a form has changed, shared or not. Secrets are left out, since this is stored.

import type { FormManifest } from "../generated/wire";
import { fingerprint } from "./canonical";
import { getAt } from "./paths";
import type { Values } from "./rows";
import { withoutSecrets } from "./secrets";
import { slotsOf } from "./slots";

export function formFingerprint(manifest: FormManifest, { fields }: Values): string {
  const slots = [...slotsOf(manifest).values()];
  return fingerprint(slots.map(({ path }) => withoutSecrets(manifest, path, getAt(fields, path)) ?? ""));
}
