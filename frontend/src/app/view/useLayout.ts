// A view's layout, remembered in this browser for each user and view.

import { useState } from "react";
import { recall, remember } from "../ui/preferences";
import { type Layout, restore } from "./layout";

/** Setting null goes back to the defaults. */
export function useLayout(key: string, defaults: Layout): [Layout, (layout: Layout | null) => void] {
  const [saved, setSaved] = useState(() => recall(`layout:${key}`));
  function save(layout: Layout | null) {
    setSaved(layout);
    remember(`layout:${key}`, layout);
  }
  return [restore(saved, defaults), save];
}
