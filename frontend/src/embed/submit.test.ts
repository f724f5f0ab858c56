// @vitest-environment happy-dom

import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { submit } from "./submit";

let form: HTMLFormElement;
const draft = { controls: () => [[{ field: { name: "title" } }, [form.querySelector("input")]]] };

beforeEach(() => {
  vi.useFakeTimers();
  // A form with this method is sent nowhere.
  document.body.innerHTML = '<form method="dialog"><input name="title" value="Report"><button>Save</button></form>';
  form = document.querySelector("form");
});

afterEach(() => vi.useRealTimers());

/** The page handles the submit itself, and resets the form so much later. */
async function handledWithResetAfter(milliseconds) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    setTimeout(() => form.reset(), milliseconds);
  });
  const outcome = submit(form, draft);
  await vi.advanceTimersByTimeAsync(milliseconds);
  return outcome;
}

test("a submit that the page handles has succeeded once the page resets the form", async () => {
  expect(await handledWithResetAfter(4999)).toEqual({ ok: true });
});

test("with no reset in five seconds, the outcome is unknown", async () => {
  expect(await handledWithResetAfter(5001)).toMatchObject({ ok: false, code: "timeout" });
});

test("a disabled button is not got around", async () => {
  const submitted = vi.fn();
  form.addEventListener("submit", submitted);
  form.querySelector("button").disabled = true;
  expect((await submit(form, draft)).error).toContain("disabled");
  expect(submitted).not.toHaveBeenCalled();
});
