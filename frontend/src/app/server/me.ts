// Who is signed in. Pages are only drawn once that is known, because a draft belongs to one user.

import { createContext, use, useEffect, useState } from "react";
import type { Me, Result } from "../../core";
import { deliveriesOf } from "../../core/delivery/queue";
import { same } from "../../core/form/canonical";
import { unsubscribeAll } from "../../core/store";
import { useClient } from "../../react";
import { onChangeInOtherTab, recall, remember } from "../ui/preferences";

export type User = Pick<Me, "user" | "operator">;

export const UserContext = createContext<User>({ user: "", operator: false });

export function useUser(): User {
  return use(UserContext);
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
        setState((last) => (same(last, result.value) ? last : result.value));
      } else if (result.code === "unauthorized") {
        remember("user", null);
        end("signed_out");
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
    return unsubscribeAll(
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
