import type { UsageCounts } from "../../core";

export const MEASURES: readonly [keyof UsageCounts, string][] = [
  ["requests", "Requests"],
  ["inputTokens", "Input tokens"],
  ["outputTokens", "Output tokens"],
  ["applied", "Applied"],
  ["suggested", "Suggested"],
  ["dismissed", "Dismissed"],
  ["undone", "Undone"],
];

interface Props {
  caption: string;
  /** Of the first column. */
  heading: string;
  rows: readonly { name: string; note?: string; counts: UsageCounts }[];
}

export function UsageTable({ caption, heading, rows }: Props) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
    <section className="audit-table usage-table" aria-label={caption} tabIndex={0}>
      <table>
        <caption>{caption}</caption>
        <thead>
          <tr>
            <th scope="col">{heading}</th>
            {MEASURES.map(([measure, label]) => (
              <th key={measure} scope="col">
                {label}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map(({ name, note, counts }) => (
            <tr key={name}>
              <th scope="row">
                {name}
                {note && <small className="usage-note muted">{note}</small>}
              </th>
              {MEASURES.map(([measure]) => (
                <td key={measure}>{counts[measure].toLocaleString()}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}
