// Offers a form to the bridge. An agent's submit takes the same path as the button.

import { useEffect } from "react";
import type { SubmitOutcome } from "../../bridge/registry";
import type { AssistedDraft } from "../../react";
import { openedRecord } from "../records/opened";
import type { Form } from "./form";
import { resendWhile } from "./resend";

const UNKNOWN: SubmitOutcome = {
  ok: false,
  code: "timeout",
  error: "The page could not confirm its submit, so the outcome is unknown. Ask the person to look.",
};

const CHANGING: SubmitOutcome = {
  ok: false,
  code: "forbidden",
  error: "The person is changing a saved record in this form, which a submit would replace. Ask them to finish first.",
};

export function useBridge(form: Form, { assistant }: AssistedDraft): void {
  useEffect(
    () =>
      window.wbFormBridge.register(assistant.options.formId, {
        assistant,
        openHandler: () => form.element.current?.scrollIntoView({ block: "nearest" }),
        async submitHandler({ walkthrough, isStillAllowed }) {
          // Only in a walkthrough has the person said yes to this submit.
          if (openedRecord(form.draft) && !walkthrough) return CHANGING;
          const outcome = await form.submit(undefined, {
            wrapPost: resendWhile(isStillAllowed),
            keepsHelp: walkthrough,
          });
          return !outcome.ok && outcome.code === "unavailable" ? UNKNOWN : outcome;
        },
      }),
    [form, assistant],
  );
}
