// An agent is not there to press submit again after an outage, so the page does. The same values go under the same id,
// and make one record at most. They hold field values, so they are not stored in the delivery queue.

import type { Fields, Result } from "../../core";
import { isTransient, RESEND_MS } from "../../core/client/http";
import type { Sending } from "./form";

const RESENDS = 60;

export function resendWhile(isStillAllowed: () => boolean) {
  return (post: Sending["post"]): Sending["post"] =>
    async <T>(path: string, values: Fields): Promise<Result<T>> => {
      const first = await post<T>(path, values);
      for (let left = RESENDS; isTransient(first) && left > 0; left--) {
        await new Promise((resolve) => setTimeout(resolve, RESEND_MS));
        if (!isStillAllowed()) break;
        const again = await post<T>(path, values);
        // Any other refusal would not say what became of the first attempt.
        if (again.ok || again.code === "invalid_values") return again;
      }
      return first;
    };
}
