// Every phrase in the source is in `keys.json`, and every key is in each language. After adding a phrase, run
// `npx vitest run src/core/words -u` to list it, and translate it.

import { readdirSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { wordsIn } from "./languages";
import de from "./languages/de.json";
import es from "./languages/es.json";
import fr from "./languages/fr.json";
import { placeholdersOf } from "./overrideFaults";
import { SERVER_TEXTS } from "./relayed";

function sourcesIn(folders: string[], wanted: RegExp): [path: string, text: string][] {
  const paths = folders.flatMap((folder) =>
    readdirSync(folder, { recursive: true }).map((name) => `${folder}/${name}`),
  );
  return paths
    .filter((path) => wanted.test(path) && !/\.test\.|\/testing\//.test(path))
    .map((path) => [path, readFileSync(path, "utf8")]);
}

const SOURCES = sourcesIn(["src/core", "src/react", "src/embed", "src/bridge"], /\.tsx?$/);
const PHRASE = /\b(?:t|t\.pieces|phrase)\(\s*(?:("(?:[^"\\]|\\.)+")|'([^'\\]+)')/g;
const found = SOURCES.flatMap(([, text]) =>
  [...text.matchAll(PHRASE)].map((match) => match[2] ?? JSON.parse(match[1])),
);
const KEYS: string[] = [...new Set(found)].sort();

test("keys.json lists the phrases of the source", async () => {
  await expect(`${JSON.stringify(KEYS, null, 2)}\n`).toMatchFileSnapshot("keys.json");
});

test("no component shows English that is not a phrase", () => {
  const bareText =
    /(?<![=-])>\s*[A-Za-z][^<>{}=;()]*(?=<\/|\{[\w"])|\b(?:aria-label|help|placeholder|title)=(?:"|\{`)[^"`]+/g;
  const components = SOURCES.filter(([path]) => path.endsWith(".tsx"));
  expect(components.flatMap(([path, text]) => (text.match(bareText) ?? []).map((bare) => `${path}: ${bare}`))).toEqual(
    [],
  );
});

const withLiteralsJoined = (python: string) => python.replace(/"\n\s+f?"/g, "");

test("the server still says each of its texts that the dock translates", () => {
  const packages = ["../agents", "../broker", "../contracts", "../cli", "../dashboard/codraft_dashboard/files"];
  const python = withLiteralsJoined(sourcesIn(packages, /\.py$/).join());
  expect(SERVER_TEXTS.filter((text) => !python.includes(text))).toEqual([]);
});

test("each sentence of the file reader's is translated", async () => {
  const python = withLiteralsJoined(readFileSync("../dashboard/codraft_dashboard/files/refusals.py", "utf8"));
  const literals = [...python.matchAll(/(?<!")(["'])([A-Z][a-z]* .*)\1/g)].map((match) => match[2]);
  const texts = literals.map((text) => text.replace(/(?<=\.) \{.*\}$/, "").replace(/\{.*?\}/g, "7"));
  const t = await wordsIn("de");
  const isLeftEnglish = (text) => text.split(/(?<=\.) /).some((sentence) => t.relayed(text).includes(sentence));
  expect(texts.length).toBeGreaterThan(30);
  expect(texts.filter(isLeftEnglish)).toEqual([]);
});

test("each sentence about a share that a dock can meet is translated", async () => {
  const [python = ""] = readFileSync("../contracts/codraft_contracts/share_refusals.py", "utf8").split("def bridge_");
  const literals = [...python.matchAll(/(?<!")"(?:\{cause\} )?([A-Z][a-z]* [^"]*)"/g)].map((match) => match[1]);
  const sentences = literals.flatMap((text) => text.replace(/\{.*?\}/g, "7").split(/(?<=\.) /));
  const t = await wordsIn("de");
  expect(sentences.length).toBeGreaterThan(9);
  expect(sentences.filter((sentence) => t.relayed(sentence) === sentence)).toEqual([]);
});

describe.each(Object.entries({ de, es, fr }))("%s", (_, table) => {
  test("has every key, and no other", () => {
    expect(KEYS.filter((key) => !(key in table))).toEqual([]);
    expect(Object.keys(table).filter((key) => !KEYS.includes(key))).toEqual([]);
  });

  test("has plural forms where English has, and the same placeholders in each", () => {
    for (const [key, translation] of Object.entries(table)) {
      const forms = key.includes("|") ? [translation.one, translation.other] : [translation];
      for (const form of forms) expect(placeholdersOf(form), key).toEqual(placeholdersOf(key));
    }
  });
});
