// Every page of the dashboard. The first route with a matching path wins, and its code loads on first use.

import {
  CalendarDotsIcon,
  GearSixIcon,
  type Icon,
  ListChecksIcon,
  ShieldCheckIcon,
  TextboxIcon,
} from "@phosphor-icons/react";
import { type ComponentType, lazy } from "react";
import { matchRoute, type Parser } from "wouter";
import { formPathsOf } from "./formPages";
import type { PageProps } from "./shell/pageProps";

export interface Route {
  /** A segment such as `:id` matches anything, and reaches the page in `params`. The first path is the link's. */
  paths: [string, ...string[]];
  Page: ComponentType<PageProps>;
  /** A route without this is not in the navigation. */
  nav?: { label: string; Icon: Icon; operatorsOnly?: boolean };
}

export const routes: Route[] = [
  {
    paths: ["/tasks", "/", ...formPathsOf("/tasks")],
    Page: lazy(() => import("./tasks/TasksPage")),
    nav: { label: "Tasks", Icon: ListChecksIcon },
  },
  {
    paths: ["/jobs", ...formPathsOf("/jobs")],
    Page: lazy(() => import("./jobs/JobsPage")),
    nav: { label: "Jobs", Icon: CalendarDotsIcon },
  },
  {
    paths: ["/forms", "/forms/:formId"],
    Page: lazy(() => import("./anyform/FormsPage")),
    nav: { label: "Forms", Icon: TextboxIcon },
  },
  {
    paths: ["/audit", "/audit/:sessionId"],
    Page: lazy(() => import("./audit/AuditPage")),
    nav: { label: "Audit", Icon: ShieldCheckIcon, operatorsOnly: true },
  },
  {
    paths: ["/settings"],
    Page: lazy(() => import("./settings/SettingsPage")),
    nav: { label: "Settings", Icon: GearSixIcon },
  },
];

/**
 * `path` is as the address bar has it. wouter's own location is half decoded, which would confuse a form whose id is
 * `a%26b` with one whose id is `a&b`.
 */
export function findPage(parser: Parser, path: string): ({ route: Route } & PageProps) | null {
  for (const route of routes) {
    for (const pattern of route.paths) {
      const [matches, encoded] = matchRoute<Record<string, string>>(parser, pattern, path);
      if (!matches) continue;
      try {
        const params = Object.entries(encoded).map(([name, value]) => [name, decodeURIComponent(value)]);
        return { route, params: Object.fromEntries(params) };
      } catch {
        return null; // An escape such as %E0 names no page.
      }
    }
  }
  return null;
}
