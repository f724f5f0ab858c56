// The answer to the question in the address: one page of disclosures or of sessions, or the totals of use.

import { ChartBarIcon, ClockCounterClockwiseIcon, PaperPlaneTiltIcon } from "@phosphor-icons/react";
import { useRef } from "react";
import { Link } from "wouter";
import type { AuditDisclosures, AuditSessions, AuditUsage } from "../../core";
import { localeAndZone } from "../forms/values";
import { navigate } from "../prefix";
import { Notice } from "../ui/Notice";
import { Segmented } from "../ui/Segmented";
import { addressOf, routeOf, useQuestion, type View } from "./address";
import { Disclosures } from "./Disclosures";
import { FilterForm } from "./FilterForm";
import { Sessions } from "./Sessions";
import { Usage } from "./Usage";
import { useAudit } from "./useAudit";

const TITLES: Record<View, string> = { disclosures: "Disclosures", sessions: "Sessions", usage: "Usage" };
const VIEWS = [
  { value: "disclosures", label: TITLES.disclosures, Icon: PaperPlaneTiltIcon },
  { value: "sessions", label: TITLES.sessions, Icon: ClockCounterClockwiseIcon },
  { value: "usage", label: TITLES.usage, Icon: ChartBarIcon },
] as const;

type Answer = AuditDisclosures | AuditSessions | AuditUsage;

export function Lists() {
  const question = useQuestion();
  const { timeZone } = localeAndZone();
  const route = routeOf(question, timeZone);
  const { data, refusal, reload } = useAudit<Answer>(route, null, { partial: ({ read }) => read < 1 });
  const noSuchPage = refusal?.errors_by_field.before !== undefined;
  const mistyped = refusal?.code === "invalid_request" && !noSuchPage;
  const failed = refusal && refusal.code !== "invalid_request";
  const answer = data?.read === 1 ? data : undefined;
  const next = answer && "next" in answer ? answer.next : null;
  const heading = useRef<HTMLHeadingElement>(null);
  // The link that was pressed goes with its page, so the focus moves to the top of the next one.
  const toTop = () => heading.current?.focus();
  return (
    <>
      <div>
        <Segmented
          legend="List"
          options={VIEWS}
          value={question.view}
          onChange={(view) => navigate(addressOf({ view, filters: question.filters }))}
        />
      </div>
      <FilterForm
        question={question}
        error={mistyped ? refusal.error : undefined}
        timeZone={timeZone}
        onAskAgain={reload}
      />
      {data?.damaged && (
        <Notice tone="danger">
          The log is damaged, so this list may be incomplete. Run <code>codraft audit verify</code>.
        </Notice>
      )}
      {data?.newer && (
        <Notice tone="warning">
          A newer Codraft wrote part of the log, so this list may be incomplete. Upgrade to read it all.
        </Notice>
      )}
      <section className="card stack" aria-label={TITLES[question.view]} hidden={mistyped}>
        <h2 ref={heading} tabIndex={-1}>
          {TITLES[question.view]}
        </h2>
        {noSuchPage && <Notice tone="warning">{refusal?.error}</Notice>}
        {failed && (
          <Notice tone="warning">
            {data ? "This list may be out of date." : "This list could not be loaded."} {refusal.error}
          </Notice>
        )}
        {data && !answer && <progress aria-label="Reading the log" value={data.read} />}
        {answer && "disclosures" in answer && <Disclosures question={question} answer={answer} />}
        {answer && "sessions" in answer && <Sessions question={question} answer={answer} />}
        {answer && "total" in answer && <Usage question={question} answer={answer} />}
        {(question.before || next) && (
          <nav className="actions" aria-label="Pages of this list">
            {question.before && (
              <Link className="button small" href={addressOf({ ...question, before: undefined })} onClick={toTop}>
                Newest
              </Link>
            )}
            {next && (
              <Link className="button small" href={addressOf({ ...question, before: next })} onClick={toTop}>
                Older
              </Link>
            )}
          </nav>
        )}
      </section>
    </>
  );
}
