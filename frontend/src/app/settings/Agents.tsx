// Paired agents. A new key lives in this component's state and nowhere else, so it is seen once, and no agent may
// take the person to another page while it shows.

import { useState } from "react";
import type { Agents as AgentList, AgentView, PairedAgent } from "../../core";
import { useClient, useSettings } from "../../react";
import { useUser } from "../server/me";
import type { Resource } from "../server/useResource";
import { useHoldPage } from "../shell/holdPage";
import { Confirm, type Question } from "../ui/Confirm";
import { CopyableText } from "../ui/CopyableText";
import { formatMoment } from "../ui/dates";
import { Notice } from "../ui/Notice";
import { audienceInWords } from "./audience";
import { PairingForm } from "./PairingForm";

export function Agents({ data, refusal }: Resource<AgentList>) {
  const client = useClient();
  const defaultModel = useSettings()?.chatExecutionDefault;
  const [paired, setPaired] = useState<PairedAgent | null>(null);
  const [question, ask] = useState<Question | null>(null);
  const [error, setError] = useState("");
  const live = data?.agents.filter((agent) => !agent.revoked) ?? [];

  async function revoke(name: string) {
    const result = await client.request("DELETE", `/api/agents/${encodeURIComponent(name)}`);
    setError(result.ok ? "" : result.error);
    if (result.ok && paired?.model === name) setPaired(null);
  }

  function askToRevoke(name: string) {
    let detail = "Its key stops working at once, also in a conversation that is under way.";
    if (defaultModel?.provider === "paired" && defaultModel.model === name) {
      detail += " It also stops being the default model.";
    }
    ask({ title: `Revoke ${name}?`, detail, yes: "Revoke key", onYes: () => revoke(name) });
  }

  return (
    <div className="card stack">
      <div>
        <h2>Paired agents</h2>
        <p className="muted">Pair your own MCP client, to help in the dock or to act on one form.</p>
      </div>
      {(error || refusal) && <Notice tone="danger">{error || refusal?.error}</Notice>}
      {paired ? (
        <NewKey paired={paired} onDone={() => setPaired(null)} />
      ) : (
        <PairingForm sites={data?.sites ?? []} onPaired={setPaired} />
      )}
      {live.length > 0 && (
        <ul className="rows">
          {live.map((agent) => (
            <Row key={agent.name} agent={agent} onRevoke={() => askToRevoke(agent.name)} />
          ))}
        </ul>
      )}
      {question && <Confirm question={question} onClose={() => ask(null)} />}
    </div>
  );
}

function Row({ agent, onRevoke }: { agent: AgentView; onRevoke: () => void }) {
  const me = useUser().user;
  return (
    <li>
      <div className="agent-row">
        <div>
          <h3>{agent.name}</h3>
          <p className="hint">
            For {audienceInWords(agent, me)}. Paired {formatMoment(agent.addedAt)}
            {agent.bridge && `, to act on the form ${agent.bridge}`}.
          </p>
        </div>
        <button type="button" className="button small danger" onClick={onRevoke}>
          Revoke<span className="visually-hidden"> {agent.name}</span>
        </button>
      </div>
      {agent.warning && <Notice tone="warning">{agent.warning}</Notice>}
    </li>
  );
}

const focus = (element: HTMLElement | null) => element?.focus();

function NewKey({ paired, onDone }: { paired: PairedAgent; onDone: () => void }) {
  useHoldPage(true);
  const server = { type: "http", url: paired.mcpUrl, headers: { Authorization: `Bearer ${paired.key}` } };
  return (
    <div ref={focus} className="stack new-key" tabIndex={-1}>
      <Notice tone="success">{paired.model} is paired. Copy its key now: it is not shown again.</Notice>
      <CopyableText title="Key" text={paired.key} />
      <CopyableText
        title="MCP client configuration"
        text={JSON.stringify({ mcpServers: { codraft: server } }, null, 2)}
      />
      <div className="actions">
        <button type="button" className="button" onClick={onDone}>
          Done
        </button>
      </div>
    </div>
  );
}
