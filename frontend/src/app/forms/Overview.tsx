// The two lists at the top of a long form: its errors, after the GOV.UK Design System's error summary, and its sections.

import { type ReactNode, useId, useSyncExternalStore } from "react";
import { nameOf } from "../../core";
import { useStore } from "../../react";
import { leftOut } from "./applying";
import { elementId, type FieldProps } from "./Control";
import { goTo } from "./focus";
import type { Form } from "./form";
import { isLines } from "./inputs";
import { isLong, type Problem, problemsIn } from "./problems";

/** The errors to list. In a short form they are all in sight, unless one has no field to show it. */
export function useListedProblems({ manifest, feedback }: Form): Problem[] {
  const problems = problemsIn(manifest, useStore(feedback)?.errors ?? {});
  return isLong(manifest) || problems.some(({ at }) => !at) ? problems : [];
}

export function ErrorSummary({ form }: { form: Form }) {
  const problems = useListedProblems(form);
  const heading = useId();
  if (problems.length === 0) return null;
  return (
    <section className="error-summary" tabIndex={-1} aria-labelledby={heading}>
      <h3 id={heading}>There is a problem</h3>
      <ul>
        {problems.map(({ name, message, at }) => (
          <li key={name}>
            {at ? (
              <LinkTo form={form} field={at.field} path={at.path}>
                <strong>{at.label}:</strong> {message}
              </LinkTo>
            ) : (
              [name, message].filter(Boolean).join(": ")
            )}
          </li>
        ))}
      </ul>
    </section>
  );
}

export function SectionLinks({ form }: { form: Form }) {
  const { manifest, draft } = form;
  // Text, so that a keystroke which rules out no section renders nothing.
  const hidden = useSyncExternalStore(draft.subscribe, () =>
    JSON.stringify([...leftOut(manifest, draft.read().fields).keys()]),
  );
  const hiddenNames: string[] = JSON.parse(hidden);
  const sections = manifest.fields.filter(
    (field) =>
      (field.kind === "object" || (field.item && !isLines(field))) && !hiddenNames.includes(nameOf([field.key])),
  );
  if (sections.length < 2 || !isLong(manifest)) return null;
  return (
    <nav aria-label="Sections" className="section-links">
      <details>
        <summary>Go to a section ({sections.length})</summary>
        <ol>
          {sections.map((field) => (
            <li key={field.key}>
              <LinkTo form={form} field={field} path={[field.key]}>
                {field.label}
              </LinkTo>
            </li>
          ))}
        </ol>
      </details>
    </nav>
  );
}

function LinkTo({ children, ...target }: FieldProps & { children: ReactNode }) {
  const id = elementId(target);
  return (
    <a
      href={`#${id}`}
      onClick={(event) => {
        event.preventDefault();
        goTo(document.getElementById(id));
      }}
    >
      {children}
    </a>
  );
}
