import { expect, test } from "vitest";
import { Registry } from "./registry";

const OWN = { assistant: "draft", openHandler: "own open", submitHandler: "own submit" };

test("a later registration overrides only the handlers that it names, until it is taken back", () => {
  const registry = new Registry();
  registry.register("form", OWN);
  const unregister = registry.register("form", { submitHandler: "later submit" });
  expect(registry.forms.get().get("form")).toEqual({ ...OWN, submitHandler: "later submit" });
  unregister();
  expect(registry.forms.get().get("form")).toEqual(OWN);
});

test("a form's own registration does not override a page's, though it comes later", () => {
  const registry = new Registry();
  registry.register("form", { submitHandler: "page's submit" });
  registry.register("form", OWN);
  expect(registry.forms.get().get("form").submitHandler).toBe("page's submit");
});

test("a page's field handlers take the place of the draft", () => {
  const registry = new Registry();
  registry.register("form", OWN);
  registry.register("form", { fieldHandlers: {} });
  expect(registry.forms.get().get("form").assistant).toBeUndefined();
});

test.each([
  ["", {}],
  ["form", null],
  [{}, {}],
])("registering %o with %o is a TypeError", (formId, handlers) => {
  expect(() => new Registry().register(formId, handlers)).toThrow(TypeError);
});
