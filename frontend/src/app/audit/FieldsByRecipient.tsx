// Which recipient had been given which field, by this point in a session. Released fields come first.

import { EyeSlashIcon } from "@phosphor-icons/react";
import { useId } from "react";
import type { AuditStep } from "../../core";
import { EmptyList } from "../ui/EmptyList";
import { counted } from "./sessionLabels";

/** A field that was consented to and never released has no `releases`. `carried` is whether a message may hold it. */
interface Exposure {
  releases: number;
  carried: boolean;
}

/** By field, and then by recipient. */
function tally(steps: readonly AuditStep[]): Map<string, Map<string, Exposure>> {
  const counts = new Map<string, Map<string, Exposure>>();
  for (const { kind, fields, mayCarry, recipient } of steps) {
    if (kind !== "consent" && kind !== "release") continue;
    const to = recipient ?? "No consent";
    for (const field of new Set([...fields, ...mayCarry])) {
      const row = counts.get(field) ?? new Map<string, Exposure>();
      const exposure = row.get(to) ?? { releases: 0, carried: false };
      if (mayCarry.includes(field)) exposure.carried = true;
      else if (kind === "release") exposure.releases += 1;
      counts.set(field, row.set(to, exposure));
    }
  }
  return counts;
}

export function FieldsByRecipient({ steps, isRetired }: { steps: readonly AuditStep[]; isRetired: boolean }) {
  const heading = useId();
  const counts = [...tally(steps)];
  const recipients = [...new Set(counts.flatMap(([, row]) => [...row.keys()]))];
  const released = counts.filter(([, row]) =>
    [...row.values()].some(({ releases, carried }) => releases > 0 || carried),
  );
  const rows = [...released, ...counts.filter((row) => !released.includes(row))];
  return (
    <div className="card stack">
      <h2 id={heading}>Fields by recipient</h2>
      {rows.length === 0 ? (
        <EmptyList Icon={EyeSlashIcon}>
          {isRetired ? "What it shared is no longer on record." : "No field is shared."}
        </EmptyList>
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
                      <Releases exposure={row.get(recipient)} />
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

function Releases({ exposure }: { exposure: Exposure | undefined }) {
  if (exposure?.releases) return <span className="tag accent">{counted(exposure.releases, "release")}</span>;
  if (exposure?.carried) return <span className="tag">Messages may carry it</span>;
  return <span className="muted">{exposure ? "Consent only" : "Not shared"}</span>;
}
