// Who is signed in. Pages are only drawn once that is known, because a draft belongs to one user.

import { createContext, use, useEffect, useState } from "react";
import type { Client, Me, Result } from "../../core";
import { deliveriesOf } from "../../core/delivery/queue";
import { same } from "../../core/form/canonical";
import { createSignal, type Unsubscribe, unsubscribeAll } from "../../core/store";
import { useClient } from "../../react";
import { onChangeInOtherTab, recall, remember } from "../ui/preferences";

export type User = Pick<Me, "user" | "operator" | "label">;

export const UserContext = createContext<User>({ user: "", operator: false });

export function useUser(): User {
  return use(UserContext);
}

/** How somebody signs in, which says how they get back. `link` is a user whom an operator gave one. */
export type KindOfUser = "owner" | "oidc" | "link";

function kindOf({ user, label }: User): KindOfUser {
  if (user === "owner") return "owner";
  return label === undefined ? "link" : "oidc";
}

/** It outlasts a sign-out, and names nobody. */
export function lastKindOfUser(): KindOfUser | undefined {
  return (["owner", "oidc", "link"] as const).find((kind) => kind === recall("kind-of-user"));
}

export function onSignInInOtherTab(listener: () => void): Unsubscribe {
  return onChangeInOtherTab("user", () => recall("user") !== null && listener());
}

const signedOut = createSignal();

/** If this fails, the cookie may still work. */
export async function signOut(client: Client): Promise<Result<unknown>> {
  const result = await client.request("POST", "/api/sign-out");
  if (!result.ok && result.code !== "unauthorized") return result;
  signedOut.emit();
  return { ok: true, value: null };
}

/** Why no page is drawn. After `signed_out` and `user_changed` it takes a reload. */
export type NoUser = "signed_out" | "user_changed" | "unreachable";

/** A tab has one user for as long as it is loaded. While the server cannot say who, it is this browser's last one. */
export function useSignIn(): User | NoUser | "asking" {
  const client = useClient();
  const [state, setState] = useState<ReturnType<typeof useSignIn>>("asking");
  useEffect(() => {
    const { cookieUser } = client;
    let isOver = false;
    let shown: string | undefined;

    function end(why: NoUser) {
      isOver = true;
      client.close();
      deliveriesOf(client).close();
      setState(why);
    }

    function endAsSignedOut() {
      if (isOver) return;
      // Other tabs hear of this, and ask the server.
      remember("user", null);
      end("signed_out");
    }

    function assumeLastUser() {
      const user = recall("user");
      if (typeof user !== "string") return setState("unreachable");
      shown = user;
      cookieUser.pin(user);
      setState({ user, operator: false });
    }

    function take(result: Result<Me>) {
      if (isOver) return;
      if (result.ok) {
        shown = result.value.user;
        remember("user", shown);
        remember("kind-of-user", kindOf(result.value));
        setState((last) => (same(last, result.value) ? last : result.value));
      } else if (result.code === "unauthorized") {
        endAsSignedOut();
      } else if (shown === undefined) {
        assumeLastUser();
      }
    }

    const ask = () => void client.me().then(take);
    const askAgain = () => {
      if (!isOver) void client.checkSignIn().then(take);
    };
    ask();
    addEventListener("focus", askAgain);
    // Back may bring a page out of the browser's memory, as it was before a sign-out.
    const askIfRestored = (event: PageTransitionEvent) => event.persisted && askAgain();
    addEventListener("pageshow", askIfRestored);
    return unsubscribeAll(
      () => removeEventListener("pageshow", askIfRestored),
      signedOut.subscribe(endAsSignedOut),
      () => removeEventListener("focus", askAgain),
      onChangeInOtherTab("user", askAgain),
      client.onOpen(ask),
      client.onSignInRefused(askAgain),
      cookieUser.changed.subscribe(() => {
        // A load while the server is away must not go on as the user who has gone.
        if (recall("user") === shown) remember("user", null);
        end("user_changed");
      }),
    );
  }, [client]);
  return state;
}
