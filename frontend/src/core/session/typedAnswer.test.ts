import { expect, test } from "vitest";
import { typedAnswer } from "./typedAnswer";

const asked = (more = {}) => ({ messageId: "q", question: { status: "pending", confirmsSubmit: true, ...more } });

test.each(["yes", "YES!", "Yes, please.", "ok, go ahead", "Submit", "ｙｅｓ", "Sí"])("%j is a Yes", (text) => {
  expect(typedAnswer(asked(), text)).toEqual({ questionId: "q", choice: "Yes" });
});

test.each(["Yes, submit the form", "send it now"])("%j, in the question's own words, is a Yes", (text) => {
  expect(typedAnswer(asked(), text)?.choice).toBe("Yes");
});

test.each(["no", "Don't submit the form yet", "No thanks", "Don’t submit", "no, not yet"])("%j is a No", (text) => {
  expect(typedAnswer(asked(), text)?.choice).toBe("No");
});

test.each(["yes, but at eight", "yes?", "yes no", "ok wait", "Consent: yes", "thanks"])("%j is no answer", (text) => {
  expect(typedAnswer(asked(), text)).toBeNull();
});

test.each([
  ["another question", asked({ confirmsSubmit: false })],
  ["a question that was withdrawn", asked({ status: "superseded" })],
  ["a plain reply", { messageId: "q", question: null }],
])("a yes after %s is an ordinary message", (_, last) => {
  expect(typedAnswer(last, "yes")).toBeNull();
});
