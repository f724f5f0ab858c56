// @vitest-environment happy-dom

import { useState } from "react";
import { flushSync } from "react-dom";
import { createRoot } from "react-dom/client";
import { expect, test } from "vitest";
import { tick } from "../core/hosts/page/control";
import { formElement } from "../core/testing/hosts";

function Size({ stateFrom }) {
  const [size, setSize] = useState("big");
  const onChange = (event) => setSize(stateFrom(event));
  return <input type="radio" name="size" value="big" title={size} checked={size === "big"} onChange={onChange} />;
}

test.each([
  ["reads the radio's value", (event) => event.target.value, true, ""],
  ["does not", () => "big", false, "big"],
])("unticking a radio whose React listener %s leaves it in step with the state", (_, stateFrom, isUnticked, state) => {
  const form = formElement("<div></div>");
  flushSync(() => createRoot(form.firstChild).render(<Size stateFrom={stateFrom} />));
  const radio = form.querySelector("input");
  expect(tick(radio, false)).toBe(isUnticked);
  expect([radio.title, radio.checked, radio.value]).toEqual([state, !isUnticked, "big"]);
});
