// What each model was shown, for operators. All of it is read from the log.

import { useUser } from "../server/me";
import { PlainPage } from "../shell/PlainPage";
import type { PageProps } from "../shell/pageProps";
import { Notice } from "../ui/Notice";
import { Lists } from "./Lists";
import { OnePerson } from "./OnePerson";
import { Replay } from "./Replay";
import "./audit.css";

export default function AuditPage({ params: { sessionId } }: PageProps) {
  const { operator } = useUser();
  return (
    <PlainPage title="Audit" lead="What each model was shown, and on whose consent, as the log has it.">
      {!operator ? (
        <Notice tone="warning">Only an operator may see the audit.</Notice>
      ) : sessionId ? (
        <Replay key={sessionId} sessionId={sessionId} />
      ) : (
        <>
          <Lists />
          <OnePerson />
        </>
      )}
    </PlainPage>
  );
}
