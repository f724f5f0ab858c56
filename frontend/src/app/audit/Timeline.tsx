// A session's events, newest first. What a person or an agent wrote is drawn as text, and only once it is asked for.

import {
  CameraIcon,
  ChatIcon,
  ClockCounterClockwiseIcon,
  type Icon,
  PaperPlaneTiltIcon,
  PencilSimpleIcon,
  ReceiptIcon,
  RobotIcon,
  ShieldCheckIcon,
  SlidersHorizontalIcon,
  StopCircleIcon,
} from "@phosphor-icons/react";
import type { AuditSource, AuditStep } from "../../core";
import { spelled } from "../forms/values";
import { ItemList } from "../ui/ItemList";
import { counted, ExactTime, FieldNames } from "./sessionLabels";

const KINDS: Record<AuditStep["kind"], [string, Icon]> = {
  setup: ["Set-up", SlidersHorizontalIcon],
  consent: ["Consent", ShieldCheckIcon],
  snapshot: ["Snapshot", CameraIcon],
  message: ["Message", ChatIcon],
  release: ["Release", PaperPlaneTiltIcon],
  reply: ["Agent", RobotIcon],
  patch: ["Patch", PencilSimpleIcon],
  receipt: ["Receipt", ReceiptIcon],
  stop: ["Stop", StopCircleIcon],
};

export function Timeline({ steps }: { steps: readonly AuditStep[] }) {
  const items = steps.map((step, index) => ({ ...step, id: String(index) })).reverse();
  return (
    <section className="card" aria-label="Timeline">
      <ItemList
        heading="Timeline"
        items={items}
        refusal={undefined}
        empty={{ Icon: ClockCounterClockwiseIcon, text: "Nothing has happened." }}
      >
        {(step) => <Step step={step} />}
      </ItemList>
    </section>
  );
}

function Step({ step }: { step: AuditStep }) {
  const [name, KindIcon] = KINDS[step.kind];
  return (
    <div className={`audit-step ${step.kind}`}>
      <KindIcon aria-hidden weight="duotone" />
      <div className="audit-line">
        <p>
          <strong>{name}</strong> {step.summary}
          {step.given !== null && <span className="muted">, after {counted(step.given, "release")}</span>}
        </p>
        <span className="muted">
          {step.actor} · <ExactTime at={step.at} /> · v{step.version}
        </span>
      </div>
      <FieldNames fields={step.fields} mayCarry={step.mayCarry} />
      {step.content !== null && <pre>{spelled(step.content, 2)}</pre>}
      {step.sources.map((source) => (
        <Source key={source.field} {...source} />
      ))}
    </div>
  );
}

function Source({ field, suggest, quoted, quote, fileName, page }: AuditSource) {
  return (
    <p className="muted audit-source">
      <code>{field}</code>: {suggest && "suggested"}
      {suggest && quoted && ", "}
      {quoted && quote === null && `quoted from ${fileName === null ? "a message" : "a file"}`}
      {quote !== null && (
        <>
          from <q>{quote}</q>
        </>
      )}
      {fileName !== null && `, on page ${page} of ${fileName}`}
    </p>
  );
}
