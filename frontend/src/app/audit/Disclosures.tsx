// Which fields went to which model, when, and on whose consent: the rows of `codraft audit disclosures`.

import { EyeSlashIcon } from "@phosphor-icons/react";
import { Link } from "wouter";
import type { AuditDisclosure, AuditDisclosures } from "../../core";
import { formatMoment } from "../ui/dates";
import { EmptyList } from "../ui/EmptyList";
import { addressOf, isNarrowed, type Question } from "./address";
import { Scope } from "./Scope";
import { ExactTime, FieldNames } from "./sessionLabels";

export function Disclosures({ question, answer }: { question: Question; answer: AuditDisclosures }) {
  const { disclosures, notes } = answer;
  const isEverything = !isNarrowed(question) && notes.length === 0;
  return (
    <>
      <Scope lead="Released" answer={answer} />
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
  const { what, provider, model, session, user, form, consentBy, consentAt } = disclosure;
  return (
    <li>
      <div className="audit-line">
        <p>
          {what} went to <strong>{`${provider}/${model}`}</strong>{" "}
          {disclosure.erased && <span className="tag">erased</span>}
        </p>
        <span className="muted">
          <ExactTime at={disclosure.at} />
        </span>
      </div>
      <FieldNames fields={disclosure.fields} mayCarry={disclosure.mayCarry} />
      {disclosure.fileHash && (
        <p className="muted">
          SHA-256 <code>{disclosure.fileHash}</code>
        </p>
      )}
      <p className="muted">
        <Link href={addressOf(question, session)}>{`${user} on ${form}`}</Link>
        {consentAt ? ` · consent by ${consentBy}, ${formatMoment(consentAt)}` : " · no consent is on record"}
      </p>
    </li>
  );
}
