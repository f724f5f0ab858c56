// One row of the Settings page: a name, a hint and a control.

import { type ReactNode, useId } from "react";

export interface SettingProps {
  name: string;
  hint: string;
  children: (attributes: { id: string; "aria-describedby": string }) => ReactNode;
}

export function Setting({ name, hint, children }: SettingProps) {
  const id = useId();
  return (
    <div className="setting">
      <div>
        <label className="setting-name" htmlFor={id}>
          {name}
        </label>
        <p id={`${id}-hint`} className="muted">
          {hint}
        </p>
      </div>
      {children({ id, "aria-describedby": `${id}-hint` })}
    </div>
  );
}
