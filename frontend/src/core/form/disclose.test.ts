import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { credentials, notCredentials } from "../../../../contracts/codraft_contracts/forms/credentials.json";
import { tickedUnits } from "../session/consent";
import { form, json, list, object, text } from "../testing/forms";
import { canonical, hashOf } from "./canonical";
import { isCredential } from "./credentials";
import { disclose, withholdings } from "./disclose";

const CORPUS = process.env.CODRAFT_CORPUS;
const FORM = form({
  title: text(),
  toString: text(),
  params: json(),
  notes: text({ disclosure: "never" }),
  people: list(object({ name: text(), ssn: text({ disclosure: "opt_in" }), pin: text({ disclosure: "never" }) })),
});

const share = (fields, ticks = {}) => disclose(FORM, { fields, revision: 3 }, tickedUnits(FORM, ticks, [])).snapshot;

test("hashes are those of the RFC 8785 test files", ({ skip }) => {
  skip(!CORPUS, "CODRAFT_CORPUS does not name the folder of public test files");
  const names = readdirSync(`${CORPUS}/rfc8785/input`);
  expect(names).not.toEqual([]);
  for (const name of names) {
    const [input, output] = ["input", "output"].map((side) =>
      readFileSync(`${CORPUS}/rfc8785/${side}/${name}`, "utf8"),
    );
    expect(canonical(JSON.parse(input))).toBe(output);
    expect(hashOf(JSON.parse(input))).toBe(createHash("sha256").update(output).digest("hex"));
  }
});

test("credential-shaped keys are the broker's", () => {
  expect([...credentials, ...notCredentials].filter(isCredential)).toEqual(credentials);
});

test("only what is declared and ticked is shared, at any depth", () => {
  const draft = { title: "T", notes: "N", batch: "B", people: [{ name: "Ann", ssn: "1", pin: "2", rowId: 3 }] };
  const fields = { title: "T", people: [{ name: "Ann" }] };
  expect(share(draft)).toEqual({ draftRevision: 3, fields, hash: hashOf(fields) });
  expect(share(draft, { "people.*.ssn": true, title: false }).fields).toEqual({ people: [{ name: "Ann", ssn: "1" }] });
  expect(share(draft, { "people.*.ssn": true, people: false, notes: true }).fields).toEqual({ title: "T" });
});

test("a half-typed value is shared, but not one that could hide another", () => {
  expect(share({ title: "half an emoji \ud83d" }).fields).toEqual({ title: "half an emoji \ufffd" });
  expect(share({ title: { password: "x" }, people: { pin: "1" } }).fields).toEqual({});
});

test.each([
  ['\ufeff {"max_tokens": 5}\r\n', { params: { max_tokens: 5 } }, undefined],
  ["  ", {}, undefined],
  ['{"a": ', {}, "it is not valid JSON yet"],
  ['{"a": [{"access_key": 1}]}', {}, "its key “access_key” looks like a credential"],
  ['{"a": 12345678901234567890}', {}, "a number in it is too large"],
])("JSON text %j is shared parsed, or withheld with its cause", (params, fields, why) => {
  expect(share({ params }).fields).toEqual(fields);
  expect(withholdings(FORM, ["params"])({ params })[0]?.why).toBe(why);
});
