// What the models cost, and what came of their values: the figures of `codraft audit usage`.

import { ChartBarIcon } from "@phosphor-icons/react";
import type { AuditUsage, UsageGroups } from "../../core";
import { EmptyList } from "../ui/EmptyList";
import { isNarrowed, type Question } from "./address";
import { Scope } from "./Scope";
import { periodName, UsageChart } from "./UsageChart";
import { UsageTable } from "./UsageTable";

export function Usage({ question, answer }: { question: Question; answer: AuditUsage }) {
  const { periods, unit } = answer;
  const byPeriod = periods.map(({ start, counts }) => ({ name: periodName(start, unit), counts }));
  return (
    <>
      <Scope lead="Used" answer={answer} />
      {periods.length === 0 ? (
        <EmptyList Icon={ChartBarIcon}>{isNarrowed(question) ? "No use matches." : "Nothing has been used."}</EmptyList>
      ) : (
        <>
          <UsageChart answer={answer} />
          <details>
            <summary>The chart's figures</summary>
            <UsageTable caption={`By ${unit}`} heading="From" rows={byPeriod} />
          </details>
          <Groups caption="By model" heading="Model" {...answer.byModel} showsAnsweredBy />
          <Groups caption="By form" heading="Form" {...answer.byForm} />
          <Groups caption="By user" heading="User" {...answer.byUser} />
        </>
      )}
    </>
  );
}

interface GroupsProps extends UsageGroups {
  caption: string;
  heading: string;
  showsAnsweredBy?: boolean;
}

function Groups({ caption, heading, groups, leftOut, showsAnsweredBy }: GroupsProps) {
  const rows = groups.map(({ name, counts, answeredBy }) => ({
    name,
    counts,
    note: showsAnsweredBy && answeredBy.length > 0 ? `answered by ${answeredBy.join(", ")}` : undefined,
  }));
  return (
    <>
      <UsageTable caption={caption} heading={heading} rows={rows} />
      {leftOut > 0 && (
        <p className="muted">
          These are the {groups.length} largest. <code>codraft audit usage</code> lists the other {leftOut} too.
        </p>
      )}
    </>
  );
}
