// Every form that the server has loaded: the list of them, and any one of them drawn from its manifest.

import { CaretRightIcon } from "@phosphor-icons/react";
import type { Forms } from "../../core";
import { Link, type PageProps } from "../router";
import { useResource } from "../server/useResource";
import { PlainPage } from "../shell/PlainPage";
import { Notice } from "../ui/Notice";
import { AnyForm } from "./AnyForm";

export default function FormsPage({ params: { formId } }: PageProps) {
  return formId === undefined ? <FormList /> : <AnyForm key={formId} formId={formId} />;
}

function FormList() {
  const { data, refusal } = useResource<Forms>("/api/forms");
  return (
    <PlainPage title="Forms" lead="Any JSON Schema is a form, and every form has AI help.">
      {refusal && <Notice tone="warning">{refusal.error}</Notice>}
      {data && (
        <ul className="card links">
          {data.forms.map(({ id, title }) => (
            <li key={id}>
              <Link href={`/forms/${encodeURIComponent(id)}`}>
                <strong>{title}</strong> <code>{id}</code>
                <CaretRightIcon aria-hidden />
              </Link>
            </li>
          ))}
        </ul>
      )}
      <p className="muted">
        To add your own, put their schemas in a folder and start Codraft with <code>codraft serve --forms DIR</code>.
      </p>
    </PlainPage>
  );
}
