// A cron field's schedule in words, with its next runs. If the server refuses the schedule, its reason shows instead.

import cronstrue from "cronstrue";
import { useEffect, useState } from "react";
import type { Schedule } from "../../core";
import { useResource } from "../server/useResource";
import { formatMoment } from "../ui/dates";

const TYPING_PAUSE_MS = 200;
const { timeZone } = Intl.DateTimeFormat().resolvedOptions();

export function inWords(cron: string): string {
  try {
    return cronstrue.toString(cron.trim(), { use24HourTimeFormat: true });
  } catch {
    // The server takes some spellings that cronstrue does not.
    return cron;
  }
}

export function ScheduleNote({ cron }: { cron: string }) {
  const [settled, setSettled] = useState(cron);
  useEffect(() => {
    const timer = setTimeout(setSettled, TYPING_PAUSE_MS, cron);
    return () => clearTimeout(timer);
  }, [cron]);
  return (
    <div className="schedule-slot" aria-live="polite">
      {settled.trim().split(/\s+/).length >= 5 && <Runs key={settled} cron={settled} />}
    </div>
  );
}

function Runs({ cron }: { cron: string }) {
  const { data, refusal } = useResource<Schedule>(`/api/schedule?${new URLSearchParams({ cron, timeZone })}`);
  if (refusal) return <p className="schedule muted">{refusal.errors_by_field.schedule ?? refusal.error}</p>;
  if (!data) return null;
  return (
    <div className="schedule">
      <strong>{inWords(cron)}</strong>
      <p className="hint">Next runs, in {timeZone}</p>
      <ol>
        {data.nextRuns.map((run) => (
          <li key={run}>
            <time dateTime={run}>{formatMoment(run)}</time>
          </li>
        ))}
      </ol>
    </div>
  );
}
