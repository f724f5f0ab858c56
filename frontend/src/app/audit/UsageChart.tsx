// One strip of bars for each measure, over one time axis. Tokens and values differ in size, so each has its own scale.

import type { AuditUsage, UsageCounts } from "../../core";
import { MEASURES } from "./UsageTable";

type Unit = AuditUsage["unit"];

const PERIOD_PARTS: Record<Unit, Intl.DateTimeFormatOptions> = {
  hour: { dateStyle: "medium", timeStyle: "short" },
  day: { dateStyle: "medium" },
  month: { year: "numeric", month: "short" },
};
const VALUE_MEASURES: readonly (keyof UsageCounts)[] = ["applied", "suggested", "dismissed", "undone"];

/** `start` is by the person's own clocks already, so it is shown as it stands. */
export function periodName(start: string, unit: Unit): string {
  return new Date(`${start}Z`).toLocaleString(undefined, { ...PERIOD_PARTS[unit], timeZone: "UTC" });
}

export function UsageChart({ answer: { periods, total, unit } }: { answer: AuditUsage }) {
  const names = periods.map(({ start }) => periodName(start, unit));
  const highest = (measures: readonly (keyof UsageCounts)[]) =>
    Math.max(...periods.flatMap(({ counts }) => measures.map((measure) => counts[measure])));
  return (
    <figure className="usage-chart">
      <dl>
        {MEASURES.map(([measure, label]) => {
          // The four outcomes of a value share one scale, so that they can be compared.
          const top = highest(VALUE_MEASURES.includes(measure) ? VALUE_MEASURES : [measure]);
          return (
            <div key={measure} className={measure}>
              <dt>{label}</dt>
              <dd className="usage-total">{total[measure].toLocaleString()}</dd>
              <dd className="usage-bars" aria-hidden>
                {periods.map(({ start, counts }, index) => (
                  <span key={start} title={`${names[index]}: ${counts[measure].toLocaleString()}`}>
                    {counts[measure] > 0 && <i style={{ height: `${(100 * counts[measure]) / top}%` }} />}
                  </span>
                ))}
              </dd>
            </div>
          );
        })}
      </dl>
      <figcaption className="muted">
        <span>{names[0]}</span>
        {names.length > 1 && <span>{names.at(-1)}</span>}
        <small>One bar for each {unit}</small>
      </figcaption>
    </figure>
  );
}
