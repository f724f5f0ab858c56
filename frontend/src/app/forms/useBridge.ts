// Offers a form to the bridge. An agent's submit takes the same path as the button.

import { useEffect } from "react";
import type { SubmitOutcome } from "../../bridge/registry";
import type { Fields, Result } from "../../core";
import { isTransient, RESEND_MS } from "../../core/client/http";
import type { AssistedDraft } from "../../react";
import type { Form, Sending } from "./form";

const RESENDS = 60;
const UNKNOWN: SubmitOutcome = {
  ok: false,
  code: "timeout",
  error: "The page could not confirm its submit, so the outcome is unknown. Ask the person to look.",
};

/** An agent is not there to press again. The same values go under the same id, so they make one record at most. */
function withResends(post: Sending["post"]): Sending["post"] {
  return async <T>(path: string, values: Fields): Promise<Result<T>> => {
    const first = await post<T>(path, values);
    for (let left = RESENDS; isTransient(first) && left > 0; left--) {
      await new Promise((resolve) => setTimeout(resolve, RESEND_MS));
      const again = await post<T>(path, values);
      // Any other refusal would not say what became of the first attempt.
      if (again.ok || again.code === "invalid_values") return again;
    }
    return first;
  };
}

export function useBridge(form: Form, { assistant }: AssistedDraft): void {
  useEffect(
    () =>
      window.wbFormBridge.register(assistant.options.formId, {
        assistant,
        openHandler: () => form.element.current?.scrollIntoView({ block: "nearest" }),
        async submitHandler({ walkthrough }) {
          const outcome = await form.submit(undefined, { wrapPost: withResends, keepsHelp: walkthrough });
          return !outcome.ok && outcome.code === "unavailable" ? UNKNOWN : outcome;
        },
      }),
    [form, assistant],
  );
}
