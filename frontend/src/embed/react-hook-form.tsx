// AI help for a react-hook-form: one component, put inside the `<form>` where its button should be.

import { useEffect, useRef } from "react";
import type { FieldValues, UseFormReturn } from "react-hook-form";
import { type HookForm, hookFormValues } from "../core/hosts/page/hookFormValues";
import type { Embedding } from "./embedding";

export { strings } from "../core/words/languages";
export { createEmbedding, type Embedding, type EmbeddingOptions } from "./embedding";

export interface AiHelpProps<Values extends FieldValues, Context, Output> {
  embedding: Embedding;
  /** What `useForm` returned. */
  form: UseFormReturn<Values, Context, Output>;
  formId: string;
  /** What the form is about, such as a record's id. Each has its own draft. The page's address by default. */
  scope?: string;
}

/** It renders nothing on a keystroke. Unmounting is leaving the form, which stops the agent. */
export function AiHelp<Values extends FieldValues, Context, Output>(props: AiHelpProps<Values, Context, Output>) {
  const { embedding, formId, scope } = props;
  const { getValues, setValue, getFieldState, subscribe } = props.form as unknown as HookForm;
  const slot = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const element = slot.current?.closest("form");
    if (!slot.current || !element) return console.warn("Codraft: put <AiHelp> inside the <form>.");
    const holder = hookFormValues({ getValues, setValue, getFieldState, subscribe });
    return embedding.add(element, { formId, scope, holder, buttonIn: slot.current });
  }, [embedding, formId, scope, getValues, setValue, getFieldState, subscribe]);
  return <div ref={slot} />;
}
