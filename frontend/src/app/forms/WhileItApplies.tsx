// A field that the other answers rule out is hidden, and is not submitted. What it holds is kept, and a note says so.

import { type ReactNode, useSyncExternalStore } from "react";
import { nameOf } from "../../core";
import { leftOut } from "./applying";
import { type FieldProps, useDerived } from "./Control";
import { isTouched } from "./values";

export function WhileItApplies({ form, field, path, children }: FieldProps & { children: ReactNode }) {
  const { draft, manifest } = form;
  const isLeftOut = useSyncExternalStore(draft.subscribe, () =>
    leftOut(manifest, draft.read().fields).has(nameOf(path)),
  );
  const isFilled = useDerived({ form, field, path }, (value) => isTouched(field, value));
  return (
    <>
      <div className="conditional" hidden={isLeftOut}>
        {children}
      </div>
      {isLeftOut && isFilled && (
        <p className="hint left-out" role="status">
          “{field.label}” does not apply to your other answers, so it will not be submitted.
        </p>
      )}
    </>
  );
}
