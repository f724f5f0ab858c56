// Erasing from the Audit page. The server first says what would go, and only the operator's Yes to that erases it.

import { useEffect, useRef, useState } from "react";
import type { EraseBody, ErasureReport } from "../../core";
import type { Client } from "../../core/client/client";
import type { Result } from "../../core/client/http";
import { useClient } from "../../react";
import { Confirm, type Question } from "../ui/Confirm";
import { Notice } from "../ui/Notice";
import { othersMeant } from "./othersMeant";
import { counted } from "./sessionLabels";

const ROUTE = "/api/audit/erase";
const EFFECT =
  "Values, messages and files are overwritten for good, and whatever is live stops. Who released which fields to whom, and when, stays on record.";
const MAY_REMAIN = "Copies may remain in backups, in exports, and with whoever they were released to.";
const UNCONFIRMED = "Codraft did not confirm that the erasure has finished. Erase again to finish it.";

interface Outcome {
  tone: "success" | "warning" | "danger";
  text: string;
}

/** A long erasure goes on in the server, and each request waits a while for its end. */
async function untilFinished(client: Client, body: EraseBody): Promise<Result<ErasureReport>> {
  const result = await client.request<ErasureReport>("POST", ROUTE, body);
  return result.ok && !result.value.finished ? untilFinished(client, body) : result;
}

function whatGoes({ sessions, records }: ErasureReport, body: EraseBody): string {
  const withRecords = body.records && records > 0;
  const submitted = `${records} submitted or proposed ${records === 1 ? "record" : "records"}`;
  if (!withRecords) return counted(sessions, "session");
  return sessions > 0 ? `${counted(sessions, "session")} and ${submitted}` : submitted;
}

function recordsThatStay({ records }: ErasureReport, body: EraseBody): string {
  return !body.records && records > 0 ? ` Their submitted and proposed records (${records}) stay.` : "";
}

function outcomeOf(result: Result<ErasureReport>, planned: ErasureReport, body: EraseBody, whose: string): Outcome {
  if (!result.ok) return { tone: "danger", text: result.code === "unavailable" ? UNCONFIRMED : plain(result.error) };
  // The last answer counts only what was left for its own run, after a long erasure or beside another operator's.
  const { sessions, damaged, records } = result.value;
  const report = {
    ...result.value,
    sessions: Math.max(sessions, planned.sessions - damaged),
    records: Math.max(records, planned.records),
  };
  const done = `Erased ${whatGoes(report, body)} of ${whose}.${recordsThatStay(report, body)} ${MAY_REMAIN}`;
  if (report.damaged === 0) return { tone: "success", text: done };
  return {
    tone: "warning",
    text: `${done} Left ${counted(report.damaged, "damaged session")}, which only codraft retire --allow-damage can overwrite.`,
  };
}

function plain(text: string): string {
  return text.replaceAll("`", "");
}

/** `shown` is the question and the outcome, to be put on the page. */
export function useErasing() {
  const client = useClient();
  const [question, ask] = useState<Question | null>(null);
  const [outcome, setOutcome] = useState<Outcome>();
  const [busy, setBusy] = useState(false);
  const notices = useRef<HTMLDivElement>(null);
  // The buttons may be the last thing in view, and the outcome appears below them.
  useEffect(() => {
    if (outcome) notices.current?.scrollIntoView({ block: "nearest" });
  }, [outcome]);

  async function erase(body: EraseBody, planned: ErasureReport, whose: string) {
    setBusy(true);
    setOutcome(outcomeOf(await untilFinished(client, body), planned, body, whose));
    setBusy(false);
  }

  /** `whose` names the user. */
  async function askFirst(body: EraseBody, whose: string) {
    if (busy) return;
    setOutcome(undefined);
    setBusy(true);
    const planned = await client.request<ErasureReport>("POST", ROUTE, { ...body, dryRun: true });
    setBusy(false);
    if (!planned.ok) return setOutcome({ tone: "danger", text: `Nothing was erased. ${plain(planned.error)}` });
    const report = planned.value;
    const stay = recordsThatStay(report, body);
    if (report.sessions === 0 && !(body.records && report.records > 0)) {
      const others = body.user ? await othersMeant(client, body.user, body.site ?? "") : null;
      return setOutcome({ tone: "warning", text: `No session of ${whose} is left to erase.${stay} ${others ?? ""}` });
    }
    const title = `Erase ${whatGoes(report, body)} of ${whose}?`;
    ask({ title, detail: EFFECT + stay, yes: "Erase for good", onYes: () => erase(body, report, whose) });
  }

  /** An export is a download, which cannot say that it failed or found nothing. */
  async function checkExport(user: string, site: string) {
    setOutcome(undefined);
    const signedIn = await client.checkSignIn();
    if (!signedIn.ok) return setOutcome({ tone: "danger", text: `The export may have failed. ${signedIn.error}` });
    const others = await othersMeant(client, user, site);
    if (others !== null) setOutcome({ tone: "warning", text: `The export holds no session. ${others}` });
  }

  const shown = (
    <>
      <div ref={notices} className="notices" aria-live="polite">
        {outcome && <Notice tone={outcome.tone}>{outcome.text}</Notice>}
      </div>
      {question && <Confirm question={question} onClose={() => ask(null)} />}
    </>
  );
  return { askFirst, checkExport, busy, shown };
}
