// Signs this browser out. Drafts stay in it for their user, so it asks first only about what no storage holds.

import { SignOutIcon } from "@phosphor-icons/react";
import { useState } from "react";
import { halfTypedIn } from "../../core/hosts/controls";
import { useCodraft } from "../../react/CodraftProvider";
import { signOut } from "../server/me";
import { Confirm, type Question } from "../ui/Confirm";
import { isPageHeld } from "./holdPage";

const UNSTORED =
  "Some of what you typed is only in this tab, and would be lost: a private field, a password, an unfinished date, " +
  "or a draft that this browser could not save.";
const HELD = "This page shows something that you will not be able to see again.";

export function SignOutButton() {
  const { client, drafts } = useCodraft();
  const [question, ask] = useState<Question | null>(null);
  const [busy, setBusy] = useState(false);

  async function leave() {
    setBusy(true);
    const result = await signOut(client);
    setBusy(false);
    if (result.ok) return;
    const detail = `Codraft did not confirm it, so take it that you are still signed in. ${result.error}`;
    ask({ title: "Signing out failed", detail, yes: "Try again", onYes: leave });
  }

  async function press() {
    if (busy) return;
    const hasUnstored = halfTypedIn(document).length > 0 || !(await drafts.saveAll());
    if (!hasUnstored && !isPageHeld()) return leave();
    ask({ title: "Sign out?", detail: hasUnstored ? UNSTORED : HELD, yes: "Sign out anyway", onYes: leave });
  }

  return (
    <>
      <button type="button" className="button quiet sign-out" aria-busy={busy} onClick={press}>
        <SignOutIcon aria-hidden size={20} />
        <span>Sign out</span>
      </button>
      {question && <Confirm question={question} onClose={() => ask(null)} />}
    </>
  );
}
