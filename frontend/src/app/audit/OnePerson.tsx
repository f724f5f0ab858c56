// Exports or erases what is held about one person. A name is taken exactly as it is typed, spaces included.

import { useId, useState } from "react";
import { withPrefix } from "../prefix";
import { namedUser } from "../ui/namedUser";
import { TextBox } from "../ui/TextBox";
import { useErasing } from "./useErasing";

export function OnePerson() {
  const id = useId();
  const [user, setUser] = useState("");
  const [typedSite, setSite] = useState("");
  const [records, setRecords] = useState(false);
  const { askFirst, checkExport, busy, shown } = useErasing();
  const site = typedSite.trim();
  const exportAddress = withPrefix(`/api/audit/person?${new URLSearchParams({ user, site })}`);
  return (
    <section className="card stack" aria-labelledby={id}>
      <div>
        <h2 id={id}>One person's data</h2>
        <p className="muted">Export all that is held about them, or erase what they shared.</p>
      </div>
      <div className="audit-person">
        <TextBox
          id={`${id}-name`}
          label="Exact name"
          hint="Letter case and spaces count."
          value={user}
          onChange={setUser}
        />
        <TextBox
          id={`${id}-site`}
          label="Belongs to"
          hint="A site's name, or empty for the default one."
          value={typedSite}
          onChange={setSite}
        />
      </div>
      <label className="actions">
        <input type="checkbox" checked={records} onChange={() => setRecords(!records)} />
        Also erase their records and proposals
      </label>
      <div className="actions">
        {user ? (
          <a className="button" href={exportAddress} download onClick={() => checkExport(user, site)}>
            Export
          </a>
        ) : (
          <button type="button" className="button" disabled>
            Export
          </button>
        )}
        <button
          type="button"
          className="button danger"
          disabled={!user}
          aria-busy={busy}
          onClick={() => askFirst({ user, site, records }, namedUser(user, site))}
        >
          Erase
        </button>
      </div>
      {shown}
    </section>
  );
}
