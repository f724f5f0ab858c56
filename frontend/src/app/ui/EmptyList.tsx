// What a list shows while it has nothing in it.

import type { Icon } from "@phosphor-icons/react";
import type { ReactNode } from "react";

export function EmptyList({ Icon, children }: { Icon: Icon; children: ReactNode }) {
  return (
    <div className="empty">
      <Icon aria-hidden weight="duotone" />
      <p>{children}</p>
    </div>
  );
}
