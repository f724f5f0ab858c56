// The root's `data-theme` overrides the system's colour scheme. Any other value than these two leaves it in force.

import { recall, remember } from "./preferences";

export type Theme = "system" | "light" | "dark";

export function savedTheme(): Theme {
  const theme = recall("theme");
  return theme === "light" || theme === "dark" ? theme : "system";
}

export function showTheme(theme: Theme): void {
  if (theme === "system") delete document.documentElement.dataset.theme;
  else document.documentElement.dataset.theme = theme;
}

export function chooseTheme(theme: Theme): void {
  remember("theme", theme);
  showTheme(theme);
}
