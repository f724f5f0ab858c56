// What a browser sees, whichever page it asked for, while nobody is known to be signed in.

import { MessagePage } from "./MessagePage";

export function SignedOut() {
  return (
    <MessagePage title="You are signed out">
      <p>
        Codraft has no password. Open the sign-in link that <code>codraft serve</code> printed when it started. The link
        is also <code>login_url</code> in the data folder's <code>runtime.json</code>.
      </p>
      <p className="muted">Your drafts are still in this browser, and will be here when you are back.</p>
    </MessagePage>
  );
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
