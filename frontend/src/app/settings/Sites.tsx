// The sites that share this server, and any edit of a form or a site that could not be loaded. Files set them all.

import type { SiteList, SiteView } from "../../core";
import { useResource } from "../server/useResource";
import { Notice } from "../ui/Notice";

const hasFaults = ({ faults }: SiteList) => faults.length > 0;

export function Sites() {
  const { data } = useResource<SiteList>("/api/sites", undefined, undefined, hasFaults);
  if (!data || (data.sites.length === 0 && !hasFaults(data))) return null;
  return (
    <div className="card stack">
      <div>
        <h2>{data.sites.length > 0 ? "Sites" : "Forms"}</h2>
        <p className="muted">The server loads these from their files, and again when one is saved.</p>
      </div>
      {data.faults.map((fault) => (
        <Notice key={fault} tone="warning">
          An edit is not in force, and whatever loaded last is still used. {fault}
        </Notice>
      ))}
      {data.sites.length > 0 && (
        <ul className="rows">
          {data.sites.map((site) => (
            <Row key={site.name} site={site} />
          ))}
        </ul>
      )}
    </div>
  );
}

function Row({ site }: { site: SiteView }) {
  return (
    <li>
      <h3>{site.name}</h3>
      <p className="hint">Origins: {site.origins.join(", ") || "none"}</p>
      <p className="hint">Forms: {site.forms.join(", ") || "only those from its pages"}</p>
      <p className="hint">Models: {site.models.join(", ") || "all but Claude Code and Codex"}</p>
    </li>
  );
}
