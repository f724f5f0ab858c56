// A secret field's value is held only in the memory of the page where it was typed. The draft notes which page that
// was, so that a second tab, or this one after a reload, can say that it does not have the value.

import { useEffect } from "react";
import { newId } from "../../core";
import { secretFieldAt } from "../../core/form/secrets";
import { useDraftExtra } from "../../react";
import { Notice } from "../ui/Notice";
import type { Form } from "./form";
import { stepsOf } from "./problems";

/** The name of an extra, which holds `TypedIn`. */
const SECRETS_TYPED_IN = "secretsTypedIn";
const THIS_PAGE = newId();

/** By a field's label, the page in which it was last typed. */
type TypedIn = Record<string, string>;

export function SecretsTypedElsewhere({ form }: { form: Form }) {
  const [typedIn = {}, setTypedIn] = useDraftExtra<TypedIn>(form.draft, SECRETS_TYPED_IN);

  // The draft's own events would not do: they also tell of a secret that is read again from an opened record.
  useEffect(() => {
    const element = form.element.current;
    const noteTyping = ({ target }: Event) => {
      const label = secretFieldAt(form.manifest, stepsOf((target as HTMLInputElement).name))?.label;
      if (label && typedIn[label] !== THIS_PAGE) setTypedIn({ ...typedIn, [label]: THIS_PAGE });
    };
    element?.addEventListener("input", noteTyping);
    return () => element?.removeEventListener("input", noteTyping);
  });

  const missing = Object.keys(typedIn).filter((label) => typedIn[label] !== THIS_PAGE);
  if (missing.length === 0) return null;
  const dismiss = () =>
    setTypedIn(Object.fromEntries(Object.entries(typedIn).filter(([, page]) => page === THIS_PAGE)));
  const action = (
    <button type="button" className="button small" onClick={dismiss}>
      OK
    </button>
  );
  return (
    <Notice tone="warning" action={action}>
      What you typed in {missing.join(", ")} is not here, because it does not outlast a reload or reach another tab.
    </Notice>
  );
}
