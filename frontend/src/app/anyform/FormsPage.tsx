// Every form that the server has loaded: the list of them, and any one of them drawn from its manifest.

import { CaretRightIcon } from "@phosphor-icons/react";
import { Link } from "wouter";
import type { Forms } from "../../core";
import { formPath, oneForEachPage } from "../formPages";
import { WithManifest } from "../forms/WithManifest";
import { useResource } from "../server/useResource";
import { PlainPage } from "../shell/PlainPage";
import type { PageProps } from "../shell/pageProps";
import { Notice } from "../ui/Notice";
import { AnyForm } from "./AnyForm";

export default function FormsPage({ params: { formId } }: PageProps) {
  if (formId === undefined) return <FormList />;
  return <WithManifest formId={formId}>{(manifest) => <AnyForm manifest={manifest} />}</WithManifest>;
}

function FormList() {
  const { data, refusal } = useResource<Forms>("/api/forms");
  return (
    <PlainPage title="Forms" lead="Any JSON Schema is a form, and every form has AI help.">
      {refusal && <Notice tone="warning">{refusal.error}</Notice>}
      {data && (
        <ul className="card links">
          {oneForEachPage(data.forms).map(({ id, title }) => (
            <li key={id}>
              <Link href={formPath(id)}>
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
