// Paired agents. A new key lives in this component's state and nowhere else, so it is seen once, and no agent may
// take the person to another page while it shows.

import { type SubmitEvent, useId, useState } from "react";
import type { Agents as AgentList, AgentView, FormSummary, Forms, PairedAgent } from "../../core";
import { useClient, useSettings } from "../../react";
import { useResource } from "../server/useResource";
import { useHoldPage } from "../shell/holdPage";
import { Confirm, type Question } from "../ui/Confirm";
import { CopyableText } from "../ui/CopyableText";
import { formatMoment } from "../ui/dates";
import { Notice } from "../ui/Notice";

const NAME_RULE = "Letters, digits, hyphens and underscores, up to 64, with no spaces.";
const NO_BRIDGE = "";

export function Agents() {
  const client = useClient();
  const { data, refusal } = useResource<AgentList>("/api/agents", "agents");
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
      {paired ? <NewKey paired={paired} onDone={() => setPaired(null)} /> : <Pairing onPaired={setPaired} />}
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
  return (
    <li className="across">
      <div>
        <h3>{agent.name}</h3>
        <p className="hint">
          Paired {formatMoment(agent.addedAt)}
          {agent.bridge && `, to act on the form ${agent.bridge}`}
        </p>
      </div>
      <button type="button" className="button small danger" onClick={onRevoke}>
        Revoke<span className="visually-hidden"> {agent.name}</span>
      </button>
    </li>
  );
}

function accessLabel({ id, title, agentMaySubmit }: FormSummary): string {
  const name = title.includes(id) ? title : `${title} (${id})`;
  return `${name}: ${agentMaySubmit ? "fill in and submit" : "fill in"}`;
}

function accessHint(form: FormSummary | undefined): string {
  if (!form) return "It appears among the models, and sees only what is launched to it.";
  return (
    "With no Launch, it can open this form in your tabs, fill it in and read the fields that are shared by default. " +
    (form.agentMaySubmit ? "It can submit the form without asking you." : "Only you can submit the form.")
  );
}

function Pairing({ onPaired }: { onPaired: (paired: PairedAgent) => void }) {
  const client = useClient();
  const id = useId();
  const forms = useResource<Forms>("/api/forms").data?.forms ?? [];
  const [name, setName] = useState("");
  const [bridge, setBridge] = useState(NO_BRIDGE);
  const [error, setError] = useState("");
  const [busy, setBusy] = useState(false);
  useHoldPage(name !== "" || busy);

  async function pair(event: SubmitEvent) {
    event.preventDefault();
    if (busy) return;
    setBusy(true);
    const body = { name: name.trim(), bridge: bridge === NO_BRIDGE ? null : bridge };
    const result = await client.request<PairedAgent>("POST", "/api/agents", body);
    setBusy(false);
    if (result.ok) onPaired(result.value);
    else setError(result.code === "invalid_request" ? `That name cannot be used. ${NAME_RULE}` : result.error);
  }

  return (
    <form className="stack pairing" noValidate autoComplete="off" onSubmit={pair}>
      <div className="field">
        <div className="field-label">
          <label htmlFor={id}>Agent name</label>
        </div>
        <input
          id={id}
          className="control"
          value={name}
          aria-invalid={error ? true : undefined}
          aria-describedby={`${id}-note`}
          onChange={(event) => {
            setName(event.target.value);
            setError("");
          }}
        />
        <p id={`${id}-note`} className={error ? "field-error" : "hint"} aria-live="polite">
          {error || NAME_RULE}
        </p>
      </div>
      <div className="field">
        <div className="field-label">
          <label htmlFor={`${id}-access`}>Access</label>
        </div>
        <select
          id={`${id}-access`}
          className="control"
          value={bridge}
          aria-describedby={`${id}-access-note`}
          onChange={(event) => setBridge(event.target.value)}
        >
          <option value={NO_BRIDGE}>Helps in the dock, when launched</option>
          <optgroup label="Acts on one form, over the Form Bridge">
            {forms.map((form) => (
              <option key={form.id} value={form.id}>
                {accessLabel(form)}
              </option>
            ))}
          </optgroup>
        </select>
        <p id={`${id}-access-note`} className="hint">
          {accessHint(forms.find((form) => form.id === bridge))}
        </p>
      </div>
      <div>
        <button type="submit" className="button" aria-busy={busy}>
          Pair agent
        </button>
      </div>
    </form>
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
