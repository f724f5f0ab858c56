// Who is signed in. Pages are only drawn once that is known, because a draft belongs to one user.

import { createContext, use, useEffect, useState } from "react";
import type { Me } from "../../core";
import { useClient } from "../../react";
import { recall, remember } from "../ui/preferences";

export type User = Pick<Me, "user" | "operator">;

export const UserContext = createContext<User>({ user: "", operator: false });

export function useUser(): User {
  return use(UserContext);
}

/** While the server cannot say, this browser's last user may go on typing. */
export function useSignIn(): User | "asking" | "signed_out" | "unreachable" {
  const client = useClient();
  const [state, setState] = useState<ReturnType<typeof useSignIn>>("asking");
  useEffect(() => {
    async function ask() {
      const result = await client.me();
      if (result.ok) {
        remember("user", result.value.user);
        setState(result.value);
      } else if (result.code === "unauthorized") {
        remember("user", null);
        client.close();
        setState("signed_out");
      } else {
        const user = recall("user");
        setState(typeof user === "string" ? { user, operator: false } : "unreachable");
      }
    }
    void ask();
    return client.onOpen(ask);
  }, [client]);
  return state;
}
