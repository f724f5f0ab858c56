// Keeps a form on the server's version of it, so that no agent fills a field which the person cannot see.

import { useContext, useEffect, useEffectEvent } from "react";
import { Notice } from "../ui/Notice";
import type { Form } from "./form";
import { ManifestContext } from "./WithManifest";

/** The form is loaded again once the dock has another version or a submit is refused, and not while someone types. */
export function ChangedFormNotice({ form }: { form: Form }) {
  const { hasChanged, reload } = useContext(ManifestContext);
  const reloadManifest = useEffectEvent(reload);
  useEffect(() => {
    const { conversation } = form.assist.assistant;
    return conversation.subscribe(() => {
      const known = conversation.get()?.manifest ?? form.manifest;
      if (known.hash !== form.manifest.hash) reloadManifest();
    });
  }, [form]);
  useEffect(() => {
    let wasRefused = false;
    return form.feedback.subscribe(() => {
      const isRefused = form.feedback.get()?.tone === "danger";
      if (isRefused && !wasRefused) reloadManifest();
      wasRefused = isRefused;
    });
  }, [form]);
  if (!hasChanged) return null;
  return <Notice tone="warning">This form has changed since you opened it. Check it before you submit.</Notice>;
}
