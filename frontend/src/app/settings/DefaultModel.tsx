// The default model. Until an operator chooses one, the dock selects the option that its provider marks as preferred.

import type { AgentView, Execution, ModelOption, ModelOptions } from "../../core";
import { isPreparing, isUnsettled } from "../../core/session/models";
import { useUser } from "../server/me";
import { useResource } from "../server/useResource";
import { Notice } from "../ui/Notice";
import { audienceInWords } from "./audience";
import { Setting } from "./Setting";

const NOT_CHOSEN = "";
const CHOSEN_HINT = "Offered first in a new conversation. Those already begun keep their own.";
const SITES_HINT = "A site that lists its own models starts with the first of those.";

const keyOf = ({ provider, model }: Execution) => `${provider}/${model}`;

interface Props {
  execution: Execution;
  isChosen: boolean;
  /** Every paired agent, which only an operator may list. One that is for others can be their default. */
  agents: AgentView[];
  hasNamedSites: boolean;
  onChange: (execution: Execution) => void;
}

export function DefaultModel({ execution, isChosen, agents, hasNamedSites, onChange }: Props) {
  const { data, refusal } = useResource<ModelOptions>("/api/providers", "agents", undefined, anyIsUnsettled);
  const me = useUser().user;
  const options = [...(data?.options ?? [])];
  const dockAgents = agents.filter((agent) => !agent.revoked && !agent.bridge);
  for (const option of dockAgents.map(asOption)) {
    if (!options.some((listed) => keyOf(listed) === keyOf(option))) options.push(option);
  }
  const defaultAgent = dockAgents.find((agent) => keyOf(asOption(agent)) === keyOf(execution));
  let current = options.find((option) => keyOf(option) === keyOf(execution));
  if (!current) {
    const unavailable = data ? "This server no longer offers it." : null;
    current = { ...execution, label: keyOf(execution), unavailable, progress: null, preferred: false };
    options.push(current);
  }
  const hint = isChosen ? hintOnceChosen(defaultAgent, me) : hintUntilChosen(options, current);
  const unavailable = options.filter((option) => option.unavailable && !isPreparing(option));

  function choose(key: string) {
    const option = options.find((candidate) => keyOf(candidate) === key);
    if (option) onChange({ provider: option.provider, model: option.model });
  }

  return (
    <>
      <Setting name="Default model" hint={hasNamedSites ? `${hint} ${SITES_HINT}` : hint}>
        {(attributes) => (
          <select
            {...attributes}
            className="control"
            value={isChosen ? keyOf(execution) : NOT_CHOSEN}
            onChange={(event) => choose(event.target.value)}
          >
            {!isChosen && <option value={NOT_CHOSEN}>Not chosen</option>}
            {options.map((option) => (
              <option key={keyOf(option)} value={keyOf(option)} disabled={Boolean(option.unavailable)}>
                {option.unavailable ? `${option.label} (unavailable)` : option.label}
              </option>
            ))}
          </select>
        )}
      </Setting>
      {refusal && <Notice tone="warning">The list of models did not load. {refusal.error}</Notice>}
      {options.filter(isPreparing).map((option) => (
        <p key={keyOf(option)} className="hint">
          <strong>Getting ready: {option.label}.</strong> {option.unavailable}{" "}
          <progress aria-label={option.label} value={option.progress ?? 0} />
        </p>
      ))}
      {[...Map.groupBy(unavailable, (option) => option.unavailable)].map(([reason, group]) => (
        <p key={reason} className="hint">
          <strong>Unavailable: {group.map((option) => option.label).join(", ")}.</strong> {reason}
        </p>
      ))}
    </>
  );
}

function asOption({ name }: AgentView): ModelOption {
  const label = `${name} (paired agent)`;
  return { provider: "paired", model: name, label, unavailable: null, progress: null, preferred: false };
}

function hintOnceChosen(agent: AgentView | undefined, me: string): string {
  if (!agent || agent.audience?.kind === "everyone") return CHOSEN_HINT;
  return `${CHOSEN_HINT} This agent is for ${audienceInWords(agent, me)}, so anyone else starts with another model.`;
}

function anyIsUnsettled({ options }: ModelOptions): boolean {
  return options.some(isUnsettled);
}

function hintUntilChosen(options: readonly ModelOption[], builtIn: ModelOption): string {
  const preferred = options.find((option) => option.preferred && !option.unavailable);
  if (preferred) {
    return `Until you choose one, the dock selects ${preferred.label}, and a script's session starts with ${builtIn.label}.`;
  }
  return `Until you choose one, a new conversation starts with ${builtIn.label}, or with a preferred model once one is ready.`;
}
