import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { RESEND_MS, refusal } from "../../core/client/http";
import { resendWhile } from "./resend";

const OUTAGE = refusal("unavailable", "No connection.");

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

test("an agent's submit is sent again after an outage", async () => {
  const post = vi.fn().mockResolvedValueOnce(OUTAGE).mockResolvedValue({ ok: true });
  const outcome = resendWhile(() => true)(post)("records", {});
  await vi.runAllTimersAsync();
  expect(await outcome).toEqual({ ok: true });
});

test("it is not sent again once the person has sent the agent away", async () => {
  let allowed = true;
  const post = vi.fn().mockResolvedValue(OUTAGE);
  const outcome = resendWhile(() => allowed)(post)("records", {});
  await vi.advanceTimersByTimeAsync(RESEND_MS);
  allowed = false;
  await vi.runAllTimersAsync();
  expect([await outcome, post.mock.calls.length]).toEqual([OUTAGE, 2]);
});
