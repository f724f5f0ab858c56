import { beforeEach, describe, expect, test, vi } from "vitest";
import { overrides, strings, wordsIn } from "./languages";
import { ENGLISH } from "./words";

const FIELDS = "{count} field|{count} fields";

beforeEach(() => overrides.set([]));

test("English fills in values, which are never read as placeholders, and lists with commas", () => {
  expect([0, 1, 2].map((count) => ENGLISH(FIELDS, { count }))).toEqual(["0 fields", "1 field", "2 fields"]);
  expect(ENGLISH("Share {label}", { label: "{label} | $&" })).toBe("Share {label} | $&");
  expect(ENGLISH.list(["a", "b", "c"])).toBe("a, b, c");
});

test.each(["en-GB", "fi", "", "constructor"])("the lang %j gets English at once", (tag) => {
  expect(wordsIn(tag)).toBe(ENGLISH);
});

test("a language has its own plurals and lists, whatever its region", async () => {
  const [french, german] = [await wordsIn("FR_ca"), await wordsIn("de-CH")];
  expect([french(FIELDS, { count: 0 }), german(FIELDS, { count: 0 })]).toEqual(["0 champ", "0 Felder"]);
  expect([german.language, german.list(["a", "b", "c"])]).toEqual(["de", "a, b und c"]);
});

describe("a text that was put together elsewhere", () => {
  test.each([
    [
      "Your message was not sent. Codraft could not be reached.",
      "unavailable",
      "Ihre Nachricht wurde nicht gesendet. Codraft war nicht erreichbar.",
    ],
    [
      "The model was not changed. Any words. And more.",
      "timeout",
      "Das Modell wurde nicht gewechselt. Das hat zu lange gedauert.",
    ],
    [
      "The model's provider refused the sign-in. Run `login`.",
      undefined,
      "Der Anbieter des Modells hat die Anmeldung abgelehnt. Run `login`.",
    ],
    [
      "The assistant gave no answer for 1.5 seconds.",
      undefined,
      "Der Assistent hat 1.5 Sekunden lang nicht geantwortet.",
    ],
    [
      'The attachment "a.xlsx" was read in part. The hidden sheet "B" was not read.',
      undefined,
      "Der Anhang „a.xlsx“ wurde teilweise gelesen. Das ausgeblendete Blatt „B“ wurde nicht gelesen.",
    ],
    ["ada (paired agent)", undefined, "ada (gekoppelter Agent)"],
    ["", undefined, ""],
  ])("%j with the code %s is %j", async (text, code, expected) => {
    expect((await wordsIn("de")).relayed(text, code)).toBe(expected);
  });

  test("keeps the server's own words in English", async () => {
    await strings({ Send: "Go" });
    expect((await wordsIn("en")).relayed("It took 5 s. Wait.", "timeout")).toBe("It took 5 s. Wait.");
  });

  test("has its refusal's words overridden by a site", async () => {
    await strings({ "That took too long.": "Too slow." });
    expect((await wordsIn("en")).relayed("It took 5 s.", "timeout")).toBe("Too slow.");
  });
});

describe("strings", () => {
  test("overrides a word in every language, or in one, and the later call wins", async () => {
    await strings({ Send: "Go", Close: "Bye" });
    await strings({ Send: "Los" }, "de");
    const [english, german] = [await wordsIn("en"), await wordsIn("de-AT")];
    expect([english("Send"), german("Send"), german("Close"), german("Undo")]).toEqual([
      "Go",
      "Los",
      "Bye",
      "Rückgängig",
    ]);
  });

  test("adds a language, with its plural forms, once most of its words are given", async () => {
    const polish = { [FIELDS]: { one: "{count} pole", few: "{count} pola", other: "{count} pól" } };
    const all = await strings(polish, "pl");
    expect(all[FIELDS]).toEqual({ one: "{count} field", other: "{count} fields" });
    expect((await wordsIn("pl")).language).toBe("en");
    await strings({ ...all, ...polish }, "pl");
    const t = await wordsIn("pl");
    expect([t.language, ...[1, 3, 5].map((count) => t(FIELDS, { count }))]).toEqual([
      "pl",
      "1 pole",
      "3 pola",
      "5 pól",
    ]);
  });

  test("works under a lang that is malformed", async () => {
    await strings({ ...(await strings()), Send: "Go" });
    const t = await wordsIn("{{ lang }}");
    expect([t("Send"), t.list(["a", "b"])]).toEqual(["Go", "a, b"]);
  });

  test.each([
    [{ "ai-help": "x" }, 'The nearest is "AI help".'],
    [{ "{count} fields": "x" }, `The nearest is "${FIELDS}".`],
    [{ Send: null }, "needs a text"],
    [{ Send: { one: "x" } }, "needs a text"],
    [{ Send: "Send {name}" }, "has no {name}."],
  ])("warns of %j, and does not use it", async (given, warning) => {
    const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
    await strings(given);
    expect(warn.mock.lastCall?.[0]).toContain(warning);
    expect((await wordsIn("en"))("Send")).toBe("Send");
    warn.mockRestore();
  });
});
