// A cron field's schedule in words, with its next runs. If the server refuses the schedule, its reason shows instead.
// The server makes the words and the runs from one reading of the schedule, so the page has none of its own.

import { useEffect, useState } from "react";
import type { DraftHandle, Schedule } from "../../core";
import { useDraftExtra } from "../../react";
import { type OpenedRecord, RECORD } from "../records/opened";
import { useResource } from "../server/useResource";
import { formatMoment } from "../ui/dates";
import { localeAndZone } from "./values";

const TYPING_PAUSE_MS = 200;

function useSchedule(cron: string, timeZone: string) {
  return useResource<Schedule>(`/api/schedule?${new URLSearchParams({ cron, timeZone })}`);
}

/** A stored schedule. One that was stored with no zone names none. */
export function ScheduleWords({ cron, timeZone }: { cron: string; timeZone: string | null }) {
  const { data } = useSchedule(cron, timeZone ?? "UTC");
  return (
    <p className="muted">
      {data?.words ?? <code>{cron}</code>}
      {timeZone && ` (${timeZone})`}
    </p>
  );
}

export function ScheduleNote({ cron, draft }: { cron: string; draft: DraftHandle }) {
  const [record] = useDraftExtra<OpenedRecord>(draft, RECORD);
  const [settled, setSettled] = useState(cron);
  useEffect(() => {
    const timer = setTimeout(setSettled, TYPING_PAUSE_MS, cron);
    return () => clearTimeout(timer);
  }, [cron]);
  const timeZone = record?.timeZone ?? localeAndZone().timeZone;
  return (
    <div className="schedule-slot" aria-live="polite">
      {settled.trim().split(/\s+/).length >= 5 && <Runs key={settled} cron={settled} timeZone={timeZone} />}
    </div>
  );
}

function Runs({ cron, timeZone }: { cron: string; timeZone: string }) {
  const { data, refusal } = useSchedule(cron, timeZone);
  if (refusal) return <p className="schedule muted">{refusal.errors_by_field.schedule ?? refusal.error}</p>;
  if (!data) return null;
  return (
    <div className="schedule">
      <strong>{data.words}</strong>
      <p className="hint">Next runs, in {timeZone}</p>
      <ol>
        {data.nextRuns.map((run) => (
          <li key={run}>
            <time dateTime={run}>{formatMoment(run, timeZone)}</time>
          </li>
        ))}
      </ol>
    </div>
  );
}
