// Loads a form's manifest from the server, and again after each reconnection or when the form asks.

import { createContext, type ReactNode, useState } from "react";
import { Link } from "wouter";
import type { FormManifest, FormView } from "../../core";
import { formApi } from "../server/paths";
import { useResource } from "../server/useResource";
import { MessagePage } from "../shell/MessagePage";

/** The server writes these into the page itself, so that Tasks and Jobs can be typed in while its API is away. */
const BUILT_IN: FormManifest[] = JSON.parse(document.getElementById("built-in-forms")?.textContent ?? "[]");

interface LoadedManifest {
  /** Whether it has taken the place of another version, while the person had that open. */
  hasChanged: boolean;
  reload(): void;
}

export const ManifestContext = createContext<LoadedManifest>({ hasChanged: false, reload: () => {} });

type Draw = (manifest: FormManifest) => ReactNode;

export function WithManifest({ formId, children }: { formId: string; children: Draw }) {
  const { data, refusal, reload } = useResource<FormView>(formApi(formId));
  const manifest = data?.manifest ?? BUILT_IN.find(({ id }) => id === formId);
  const [first, setFirst] = useState(manifest);
  if (manifest && manifest.id !== first?.id) setFirst(manifest);
  if (manifest) {
    return (
      <ManifestContext value={{ hasChanged: manifest.hash !== first?.hash, reload }}>
        <SameManifest key={JSON.stringify(manifest)} first={manifest} draw={children} />
      </ManifestContext>
    );
  }
  if (!refusal) return null;
  return (
    <MessagePage title={refusal.code === "form_not_found" ? "There is no such form" : "This form did not load"}>
      <p>{refusal.error}</p>
      <p>
        <Link href="/forms">See all forms</Link>
      </p>
    </MessagePage>
  );
}

/** Keeps the first of several equal manifests, so that loading one again does not disturb the open form. */
function SameManifest({ first, draw }: { first: FormManifest; draw: Draw }) {
  const [manifest] = useState(first);
  return draw(manifest);
}
