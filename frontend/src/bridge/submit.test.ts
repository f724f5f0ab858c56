// @vitest-environment happy-dom

import { describe, expect, onTestFinished, test, vi } from "vitest";
import { TASK } from "../core/testing/page";
import { pass } from "../core/testing/server";
import { Bridged, refusal, SECOND } from "./testing/bridged";

describe("a submit", () => {
  test("runs once, however often the socket brings it", async () => {
    const tab = await Bridged.load();
    const submit = tab.action("submit");
    await tab.send(submit);
    await tab.server.dropSockets();
    await pass(SECOND);
    await tab.send(submit);
    expect(tab.submitHandler).toHaveBeenCalledOnce();
  });

  test("is not run on a form that only the person may submit", async () => {
    const tab = await Bridged.load();
    tab.server.manifest = { ...TASK, submitPolicy: "user_only" };
    await tab.send(tab.action("submit"));
    expect(tab.submitHandler).not.toHaveBeenCalled();
  });

  test("passes on the form's own refusal", async () => {
    const tab = await Bridged.load();
    const refused = { ok: false, error: "No.", errors_by_field: { title: "Required." }, suggestions: ["Report"] };
    tab.submitHandler.mockReturnValue({ ...refused, private: "Not for the agent" });
    await tab.send(tab.action("submit"));
    expect(tab.answers).toEqual([refused]);
  });

  test("keeps the text of an exception from the agent", async () => {
    const tab = await Bridged.load();
    vi.spyOn(console, "error").mockImplementationOnce(() => {});
    tab.submitHandler.mockRejectedValue(new Error("hunter2"));
    await tab.send(tab.action("submit"));
    expect(tab.answers).toEqual([
      { ok: false, error: "The page's own code failed. Ask the person whether the form was submitted." },
    ]);
  });

  test("that ends after its deadline still reports its outcome", async () => {
    const tab = await Bridged.load();
    tab.submitHandler.mockReturnValue(new Promise((resolve) => setTimeout(resolve, 60 * SECOND)));
    await tab.send(tab.action("submit"));
    await pass(60 * SECOND);
    expect(tab.answers).toEqual([{ ok: true }]);
  });
});

describe("a submit, for the person's sake,", () => {
  const CHANGED = refusal("has changed since it was last read");

  test.each(["title", "notes"])("is refused if they have changed %s since the agent's read", async (name) => {
    const tab = await Bridged.load();
    await tab.send(tab.action("get_state"));
    tab.page.draft.set(name, "Half a thou");
    await tab.send(tab.action("submit"));
    expect([tab.answers.at(-1), tab.agent.refusedSubmit.get()]).toEqual([CHANGED, "changed"]);
    expect(tab.submitHandler).not.toHaveBeenCalled();
    await tab.send(tab.action("get_state"), tab.action("submit"));
    expect([tab.answers.at(-1), tab.agent.refusedSubmit.get()]).toEqual([{ ok: true }, null]);
  });

  test("is refused if the agent has never read what they typed, whatever it has set since", async () => {
    const tab = await Bridged.load();
    tab.page.draft.set("notes", "Mine");
    await tab.send(tab.setting("title", "Report"), tab.action("submit"));
    expect(tab.answers).toEqual([CHANGED]);
  });

  test("is refused if they have undone the agent's set", async () => {
    const tab = await Bridged.load();
    await tab.send(tab.setting("title", "Report"));
    await tab.agent.form.get().ledger.get().undo("key-1");
    await tab.send(tab.action("submit"));
    expect(tab.answers).toEqual([CHANGED]);
  });

  test("is refused while they are typing, even just after a read, and not while their caret only rests", async () => {
    const tab = await Bridged.load();
    const box = document.body.appendChild(document.createElement("input"));
    onTestFinished(() => box.remove());
    const attributes = tab.page.assistants.controlsOf(tab.page.draft).attributes("title");
    for (const [name, value] of Object.entries(attributes)) box.setAttribute(name, value);
    box.focus();
    box.dispatchEvent(new InputEvent("input", { bubbles: true }));
    await tab.send(tab.action("get_state"), tab.action("submit"));
    expect([tab.answers.at(-1), tab.agent.refusedSubmit.get()]).toEqual([refusal("is typing"), "typing"]);
    box.blur();
    box.focus();
    await tab.send(tab.action("submit"));
    expect(tab.answers.at(-1)).toEqual({ ok: true });
  });

  test("needs no read after the agent's own sets and cancel, or after a reload", async () => {
    const tab = await Bridged.load();
    await tab.send(tab.setting("title", "First"), tab.action("cancel"), tab.setting("title", "Second"));
    const reloaded = await tab.reload();
    await reloaded.send(reloaded.action("submit"));
    expect(tab.answers).toEqual([{ ok: true }]);
  });
});
