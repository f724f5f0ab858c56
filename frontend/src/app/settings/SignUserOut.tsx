// An operator signs one user out everywhere. A name is taken exactly as it is typed, spaces included.

import { type SubmitEvent, useId, useState } from "react";
import type { SignedOutView } from "../../core";
import { useClient } from "../../react";
import { useUser } from "../server/me";
import { Confirm, type Question } from "../ui/Confirm";
import { Notice } from "../ui/Notice";
import { namedUser } from "../ui/namedUser";
import { TextBox } from "../ui/TextBox";

const EFFECT = "Their cookies, sign-in links and tokens stop working, and their live Launches stop.";

export function SignUserOut() {
  const client = useClient();
  const me = useUser().user;
  const id = useId();
  const [user, setUser] = useState("");
  const [site, setSite] = useState("");
  const [question, ask] = useState<Question | null>(null);
  const [outcome, setOutcome] = useState<{ tone: "success" | "warning" | "danger"; text: string }>();
  const [busy, setBusy] = useState(false);

  async function revoke() {
    setBusy(true);
    const result = await client.request<SignedOutView>("POST", "/api/users/sign-out", { user, site: site.trim() });
    setBusy(false);
    if (!result.ok) {
      const sites = result.suggestions.length > 0 ? ` The sites are: ${result.suggestions.join(", ")}.` : "";
      return setOutcome({ tone: "danger", text: result.error + sites });
    }
    const { stopped, note } = result.value;
    const launches = stopped === 1 ? "1 live Launch was" : `${stopped} live Launches were`;
    const done = `Signed out ${namedUser(user, result.value.site)}. ${launches} stopped.`;
    setOutcome(note ? { tone: "warning", text: `${done} ${note}` } : { tone: "success", text: done });
  }

  function askFirst(event: SubmitEvent) {
    event.preventDefault();
    if (busy) return;
    setOutcome(user ? undefined : { tone: "danger", text: "Type the user's name." });
    if (!user) return;
    let detail = EFFECT;
    if (user !== user.trim()) detail += " This name begins or ends with a space, which makes it another user's.";
    if (user === me && !site.trim()) detail += " That is you.";
    ask({
      title: `Sign out ${namedUser(user, site.trim())} everywhere?`,
      detail,
      yes: "Revoke sign-ins",
      onYes: revoke,
    });
  }

  return (
    <div className="card stack">
      <div>
        <h2>Revoke a user's sign-ins</h2>
        <p className="muted">{EFFECT} They can sign in anew.</p>
      </div>
      <form className="stack pairing" noValidate autoComplete="off" onSubmit={askFirst}>
        <TextBox
          id={`${id}-user`}
          label="User to sign out"
          hint="The exact name, or the email address of a user of single sign-on."
          value={user}
          onChange={setUser}
        />
        <TextBox
          id={`${id}-site`}
          label="Their site"
          hint="Empty for the default site."
          value={site}
          onChange={setSite}
        />
        <div className="actions">
          <button type="submit" className="button danger" aria-busy={busy}>
            End their sign-ins
          </button>
        </div>
      </form>
      <div className="notices" aria-live="polite">
        {outcome && <Notice tone={outcome.tone}>{outcome.text}</Notice>}
      </div>
      {question && <Confirm question={question} onClose={() => ask(null)} />}
    </div>
  );
}
