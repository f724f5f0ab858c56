// What each model was shown, for operators. All of it is read from the log, and none of it can be changed here.

import { useState } from "react";
import { useUser } from "../server/me";
import { PlainPage } from "../shell/PlainPage";
import type { PageProps } from "../shell/pageProps";
import { Notice } from "../ui/Notice";
import { Replay } from "./Replay";
import { type Filters, Sessions } from "./Sessions";
import "./audit.css";

export default function AuditPage({ params: { sessionId } }: PageProps) {
  const { operator } = useUser();
  // The filters are kept here, so that they are still set after a look at one session.
  const [filters, setFilters] = useState<Filters>({});
  return (
    <PlainPage title="Audit" lead="What each model was shown, and on whose consent, as the log has it.">
      {!operator ? (
        <Notice tone="warning">Only an operator may see the audit.</Notice>
      ) : sessionId ? (
        <Replay key={sessionId} sessionId={sessionId} />
      ) : (
        <Sessions filters={filters} onFilter={setFilters} />
      )}
    </PlainPage>
  );
}
