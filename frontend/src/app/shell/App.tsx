// The frame around every page: who is signed in, the navigation, and the page that the address names.

import { UserCircleIcon } from "@phosphor-icons/react";
import { type ReactNode, Suspense, useLayoutEffect, useRef } from "react";
import { Link, useRouter } from "wouter";
import { usePathname } from "wouter/use-browser-location";
import { currentPath, withoutPrefix, withPrefix } from "../prefix";
import { findPage, type Route, routes } from "../routes";
import { UserContext, useSignIn, useUser } from "../server/me";
import { MessagePage } from "./MessagePage";
import { PageBoundary } from "./PageBoundary";
import { SignedOut, Unreachable, UserChanged } from "./SignedOut";
import { SignOutButton } from "./SignOutButton";

const WITHOUT_USER = { signed_out: <SignedOut />, user_changed: <UserChanged />, unreachable: <Unreachable /> };

/** Whatever had the focus has just left the page. */
function takeFocus(element: HTMLElement | null): void {
  element?.focus();
}

/** `agents` says which agents are connected, on every page. */
export function App({ agents }: { agents: ReactNode }) {
  const user = useSignIn();
  if (user === "asking") return null;
  if (typeof user === "string") {
    return (
      <main className="without-user" tabIndex={-1} ref={takeFocus}>
        {WITHOUT_USER[user]}
      </main>
    );
  }
  return (
    <UserContext value={user}>
      <Shell agents={agents} />
    </UserContext>
  );
}

function Shell({ agents }: { agents: ReactNode }) {
  const path = withoutPrefix(usePathname());
  const page = findPage(useRouter().parser, path);
  const main = useRef<HTMLElement>(null);

  // A link does not load a document here, so a screen reader must be taken to the new page.
  const shownPath = useRef(path);
  useLayoutEffect(() => {
    if (path !== shownPath.current) main.current?.focus();
    shownPath.current = path;
  }, [path]);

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
  const { user, operator, label } = useUser();
  return (
    <header className="top-bar">
      <button type="button" className="button skip-link" onClick={onSkip}>
        Skip to content
      </button>
      <span className="brand">
        <img src={withPrefix("/favicon.svg")} alt="" width={24} height={24} />
        <span>Codraft</span>
      </span>
      <nav aria-label="Pages">
        {routes.map((route) => {
          const { nav, paths } = route;
          if (!nav || (nav.operatorsOnly && !operator)) return null;
          return (
            <Link
              key={nav.label}
              href={paths[0]}
              replace={paths[0] === currentPath()}
              aria-current={route === current ? "page" : undefined}
            >
              <nav.Icon aria-hidden weight={route === current ? "duotone" : "regular"} />
              {nav.label}
            </Link>
          );
        })}
      </nav>
      <span className="user">
        <UserCircleIcon aria-hidden size={20} />
        <span className="visually-hidden">Signed in as</span>
        <span className="user-name">{label ?? user}</span>
      </span>
      <SignOutButton />
    </header>
  );
}

function NotFound() {
  return (
    <MessagePage title="There is no such page">
      <p>
        Check the address, or go to <Link href="/tasks">your tasks</Link>.
      </p>
    </MessagePage>
  );
}
