// @vitest-environment happy-dom

import { createRoot } from "react-dom/client";
import { expect, test, vi } from "vitest";
import { drawn } from "../../react/testing/drawn";
import { Confirm } from "./Confirm";

const click = (element, detail) =>
  element.dispatchEvent(new MouseEvent("click", { detail, bubbles: true, cancelable: true }));

test("a double click neither answers the question that it opens, nor presses what was behind the answer", async () => {
  vi.useFakeTimers();
  const [onYes, onPressBehind] = [vi.fn(), vi.fn()];
  const behind = document.body.appendChild(document.createElement("button"));
  behind.addEventListener("click", onPressBehind);
  const root = createRoot(document.body.appendChild(document.createElement("div")));
  const question = { title: "Revoke?", detail: "For good.", yes: "Revoke", onYes };
  await drawn(() => root.render(<Confirm question={question} onClose={() => root.render(null)} />));

  const yes = document.querySelector(".danger");
  await drawn(() => click(yes, 2));
  expect(onYes).not.toHaveBeenCalled();
  await drawn(() => click(yes, 1));
  expect(onYes).toHaveBeenCalledOnce();

  click(behind, 2);
  expect(onPressBehind).not.toHaveBeenCalled();
  click(behind, 1);
  expect(onPressBehind).toHaveBeenCalledOnce();
});
