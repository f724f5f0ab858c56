// React schedules its work by the real clock, and the tests run on a clock of their own. `act` joins the two.

import { act } from "react";
import { pass } from "../../core/testing/server";

/** Does something, and waits until all that follows from it has been drawn. */
export async function drawn(action = () => {}) {
  globalThis.IS_REACT_ACT_ENVIRONMENT = true;
  await act(async () => {
    await action();
    await pass();
  });
  // The dock draws a frame after the fields.
  await act(() => pass(100));
  globalThis.IS_REACT_ACT_ENVIRONMENT = false;
}
