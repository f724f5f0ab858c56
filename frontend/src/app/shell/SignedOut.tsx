// What a browser sees, whichever page it asked for, while nobody is known to be signed in.

import { useEffect, useState } from "react";
import type { SignInWays } from "../../core";
import { currentPath, withPrefix } from "../prefix";
import { lastKindOfUser, onSignInInOtherTab } from "../server/me";
import { MessagePage } from "./MessagePage";

/** It never goes to the provider by itself, which would undo a sign-out. */
export function SignedOut() {
  const ways = useWays();
  const kind = lastKindOfUser();
  const next = new URLSearchParams({ next: currentPath() + location.search + location.hash });
  useEffect(() => onSignInInOtherTab(() => location.reload()), []);
  return (
    <MessagePage title="You are signed out">
      {kind === "owner" && (
        <p>
          Open the sign-in link that <code>codraft serve</code> printed when it started, or run{" "}
          <code>codraft token --link</code> for a new one.
        </p>
      )}
      {ways?.oidcUrl && (
        <p>
          <a className="button primary" href={`${ways.oidcUrl}?${next}`}>
            Sign in with single sign-on
          </a>
        </p>
      )}
      {ways === null && <p>Codraft did not say which ways of signing in it has. Reload this page to ask again.</p>}
      {ways !== undefined && kind !== "owner" && <OtherWay kind={kind} hasOidc={Boolean(ways?.oidcUrl)} />}
      {kind && (
        <p className="muted">
          Your drafts stay in this browser, and will be here when you sign in again. Private fields and passwords are
          not kept.
        </p>
      )}
    </MessagePage>
  );
}

function OtherWay({ kind, hasOidc }: { kind: "link" | "oidc" | undefined; hasOidc: boolean }) {
  if (kind === "oidc" && hasOidc) {
    return <p>You may still be signed in at your provider. On a shared computer, sign out there too.</p>;
  }
  return (
    <>
      <p>
        {hasOidc ? "If you have no account there, ask" : "Codraft has no password. Ask"} an operator for a sign-in link.
      </p>
      {!kind && (
        <p className="muted">
          If you use AI help on another site, sign in there instead. If you run this server,{" "}
          <code>codraft token --link</code> makes you a link.
        </p>
      )}
    </>
  );
}

/** Undefined while the server is being asked, and null if it did not say. The tab's client is closed by now. */
function useWays(): SignInWays | null | undefined {
  const [ways, setWays] = useState<SignInWays | null>();
  useEffect(() => {
    fetch(withPrefix("/api/sign-in"))
      .then((response) => (response.ok ? response.json() : null))
      .then(setWays, () => setWays(null));
  }, []);
  return ways;
}

export function UserChanged() {
  return (
    <MessagePage title="Somebody else has signed in">
      <p>This browser is now signed in as another user, so this tab has stopped.</p>
      <p className="muted">Your drafts are still in this browser, and will be here when you sign in again.</p>
      <p>
        <button type="button" className="button" onClick={() => location.reload()}>
          Reload as the new user
        </button>
      </p>
    </MessagePage>
  );
}

export function Unreachable() {
  return (
    <MessagePage title="Codraft is not answering">
      <p>This page will open by itself when the server is back.</p>
    </MessagePage>
  );
}
