// Which fields went to which model, when, and on whose consent: the rows of `codraft audit disclosures`.

import { EyeSlashIcon } from "@phosphor-icons/react";
import { Link } from "wouter";
import type { AuditDisclosure, AuditDisclosures } from "../../core";
import { formatMoment } from "../ui/dates";
import { EmptyList } from "../ui/EmptyList";
import { Notice } from "../ui/Notice";
import { addressOf, type Question } from "./address";
import { ExactTime, FieldNames } from "./sessionLabels";

const RELEASED: Record<string, string> = {
  context: "The form",
  history: "Earlier messages",
  receipts: "Receipts",
  message: "A message",
  answer: "An answer",
  reference: "Search results",
  bridge_state: "The form's state",
  bridge_outcome: "The page's answer",
};

export function Disclosures({ question, answer }: { question: Question; answer: AuditDisclosures }) {
  const { disclosures, notes, since, until } = answer;
  const isEverything = addressOf(question) === "/audit" && notes.length === 0;
  return (
    <>
      {(since || until) && (
        <p className="muted">
          Released {since && `from ${formatMoment(since)}`} {until && `before ${formatMoment(until)}`}
        </p>
      )}
      {notes.map((note) => (
        <Notice key={note}>{note}</Notice>
      ))}
      {disclosures.length === 0 ? (
        <EmptyList Icon={EyeSlashIcon}>
          {isEverything ? "Nothing has been disclosed." : "No disclosure matches."}
        </EmptyList>
      ) : (
        <ul className="rows">
          {disclosures.map((disclosure) => (
            <Row key={disclosure.id} question={question} disclosure={disclosure} />
          ))}
        </ul>
      )}
    </>
  );
}

function Row({ question, disclosure }: { question: Question; disclosure: AuditDisclosure }) {
  const { kind, provider, model, session, user, form, consentBy, consentAt } = disclosure;
  return (
    <li>
      <div className="audit-line">
        <p>
          {RELEASED[kind] ?? kind} went to <strong>{`${provider}/${model}`}</strong>
        </p>
        <span className="muted">
          <ExactTime at={disclosure.at} />
        </span>
      </div>
      <FieldNames fields={disclosure.fields} mayCarry={disclosure.mayCarry} />
      <p className="muted">
        <Link href={addressOf(question, session)}>{`${user} on ${form}`}</Link>
        {consentAt ? ` · consent by ${consentBy}, ${formatMoment(consentAt)}` : " · no consent is on record"}
      </p>
    </li>
  );
}
