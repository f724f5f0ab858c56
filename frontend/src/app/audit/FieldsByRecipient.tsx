// Which recipient had been given which field, by this point in a session. Released fields come first.

import { EyeSlashIcon } from "@phosphor-icons/react";
import { useId } from "react";
import type { AuditStep } from "../../core";
import { EmptyList } from "../ui/EmptyList";
import { counted } from "./sessionLabels";

/** Releases by field and recipient. A field that was consented to and never released has 0. */
function tally(steps: readonly AuditStep[]): Map<string, Map<string, number>> {
  const counts = new Map<string, Map<string, number>>();
  for (const { kind, fields, recipient } of steps) {
    if (kind !== "consent" && kind !== "release") continue;
    const to = recipient ?? "No consent";
    for (const field of fields) {
      const row = counts.get(field) ?? new Map<string, number>();
      const before = row.get(to) ?? 0;
      row.set(to, kind === "release" ? before + 1 : before);
      counts.set(field, row);
    }
  }
  return counts;
}

export function FieldsByRecipient({ steps }: { steps: readonly AuditStep[] }) {
  const heading = useId();
  const counts = [...tally(steps)];
  const recipients = [...new Set(counts.flatMap(([, row]) => [...row.keys()]))];
  const released = counts.filter(([, row]) => [...row.values()].some((count) => count > 0));
  const rows = [...released, ...counts.filter((row) => !released.includes(row))];
  return (
    <div className="card stack">
      <h2 id={heading}>Fields by recipient</h2>
      {rows.length === 0 ? (
        <EmptyList Icon={EyeSlashIcon}>No field is shared.</EmptyList>
      ) : (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
        <section className="audit-table" aria-labelledby={heading} tabIndex={0}>
          <table>
            <thead>
              <tr>
                <th scope="col">Field</th>
                {recipients.map((recipient) => (
                  <th key={recipient} scope="col">
                    {recipient}
                  </th>
                ))}
              </tr>
            </thead>
            <tbody>
              {rows.map(([field, row]) => (
                <tr key={field}>
                  <th scope="row">
                    <code>{field}</code>
                  </th>
                  {recipients.map((recipient) => (
                    <td key={recipient}>
                      <Releases count={row.get(recipient)} />
                    </td>
                  ))}
                </tr>
              ))}
            </tbody>
          </table>
        </section>
      )}
    </div>
  );
}

function Releases({ count }: { count: number | undefined }) {
  if (count) return <span className="tag accent">{counted(count, "release")}</span>;
  return <span className="muted">{count === 0 ? "Consent only" : "Not shared"}</span>;
}
