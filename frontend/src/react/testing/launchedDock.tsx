// The dock of a test's page, drawn, with the verbs of somebody who uses it.

import { createRoot } from "react-dom/client";
import { onTestFinished } from "vitest";
import { Page } from "../../core/testing/page";
import { Dock } from "../dock/Dock";
import { drawn } from "./drawn";

export async function launchedDock(given?: Page) {
  const page = given ?? (await Page.launched());
  const element = document.body.appendChild(document.createElement("div"));
  const root = createRoot(element);
  onTestFinished(async () => {
    // A paint that is still awaited when this test's clock goes would hold up the next test's dock.
    await drawn();
    root.unmount();
    element.remove();
  });
  await drawn(() => root.render(<Dock assistant={page.assistant} />));
  const { server } = page;
  const all = (selector) => [...element.querySelectorAll(selector)];
  const button = (name) => all("button").find((one) => (one.getAttribute("aria-label") ?? one.textContent) === name);
  return {
    ...{ page, server, element, all, button },
    press: (name) => drawn(() => button(name).click()),
    say(text, more = {}) {
      const message = { messageId: text, role: "assistant", text, generation: 1, turnId: null, ...more };
      const { messages } = server.session;
      const at = messages.findIndex(({ messageId }) => messageId === text);
      server.change({ messages: at < 0 ? [...messages, message] : messages.with(at, message), awaitingAgent: false });
      return drawn();
    },
    async pressEnter(options = {}) {
      await drawn();
      all("textarea")[0].dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", bubbles: true, ...options }));
      await drawn();
    },
  };
}
