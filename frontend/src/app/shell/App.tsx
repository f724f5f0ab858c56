// The frame around every page: who is signed in, the navigation, and the page that the address names.

import { UserCircleIcon } from "@phosphor-icons/react";
import { type ReactNode, Suspense, useEffect, useRef } from "react";
import { Link, matchPath, usePath } from "../router";
import { type Route, routes } from "../routes";
import { UserContext, useSignIn, useUser } from "../server/me";
import { Lone } from "./Lone";
import { PageBoundary } from "./PageBoundary";
import { SignedOut, Unreachable } from "./SignedOut";

/** `agents` says which agents are connected, on every page. */
export function App({ agents }: { agents: ReactNode }) {
  const user = useSignIn();
  if (user === "asking") return null;
  if (typeof user === "string") return <main>{user === "signed_out" ? <SignedOut /> : <Unreachable />}</main>;
  return (
    <UserContext value={user}>
      <Shell key={user.user} agents={agents} />
    </UserContext>
  );
}

function findPage(path: string) {
  for (const route of routes) {
    for (const pattern of route.paths) {
      const params = matchPath(pattern, path);
      if (params) return { route, params };
    }
  }
  return null;
}

function Shell({ agents }: { agents: ReactNode }) {
  const path = usePath();
  const page = findPage(path);
  const main = useRef<HTMLElement>(null);

  // A link does not load a document here, so a screen reader must be taken to the new page.
  useEffect(() => {
    const enter = () => main.current?.focus();
    addEventListener("popstate", enter);
    return () => removeEventListener("popstate", enter);
  }, []);

  return (
    <div className="shell">
      <TopBar current={page?.route} onSkip={() => main.current?.focus()} />
      {agents}
      <main ref={main} tabIndex={-1}>
        <PageBoundary key={page ? routes.indexOf(page.route) : -1}>
          <Suspense>{page ? <page.route.Page params={page.params} /> : <NotFound />}</Suspense>
        </PageBoundary>
      </main>
    </div>
  );
}

function TopBar({ current, onSkip }: { current: Route | undefined; onSkip: () => void }) {
  const { user, operator } = useUser();
  return (
    <header className="top-bar">
      <button type="button" className="button skip-link" onClick={onSkip}>
        Skip to content
      </button>
      <span className="brand">
        <img src="/favicon.svg" alt="" width={24} height={24} />
        <span>Codraft</span>
      </span>
      <nav aria-label="Pages">
        {routes.map((route) => {
          const { nav, paths } = route;
          if (!nav || (nav.operatorsOnly && !operator)) return null;
          return (
            <Link key={nav.label} href={paths[0]} aria-current={route === current ? "page" : undefined}>
              <nav.Icon aria-hidden weight={route === current ? "duotone" : "regular"} />
              {nav.label}
            </Link>
          );
        })}
      </nav>
      <span className="user">
        <UserCircleIcon aria-hidden size={20} />
        <span className="visually-hidden">Signed in as</span>
        {user}
      </span>
    </header>
  );
}

function NotFound() {
  return (
    <Lone title="There is no such page">
      <p>
        Check the address, or go to <Link href="/tasks">your tasks</Link>.
      </p>
    </Lone>
  );
}
