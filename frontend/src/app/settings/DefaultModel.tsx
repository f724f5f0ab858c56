// The default model. Until an operator chooses one, the dock selects the option that its provider marks as preferred.

import type { Execution, ModelOption, ModelOptions } from "../../core";
import { isPreparing, isUnsettled } from "../../core/session/models";
import { useResource } from "../server/useResource";
import { Notice } from "../ui/Notice";
import { Setting } from "./Setting";

const NOT_CHOSEN = "";
const CHOSEN_HINT = "Offered first in a new conversation. Those already begun keep their own.";

const keyOf = ({ provider, model }: Execution) => `${provider}/${model}`;

interface Props {
  execution: Execution;
  isChosen: boolean;
  onChange: (execution: Execution) => void;
}

export function DefaultModel({ execution, isChosen, onChange }: Props) {
  const { data, refusal } = useResource<ModelOptions>("/api/providers", "agents", undefined, anyIsUnsettled);
  const options = [...(data?.options ?? [])];
  let current = options.find((option) => keyOf(option) === keyOf(execution));
  if (!current) {
    const unavailable = data ? "This server no longer offers it." : null;
    current = { ...execution, label: keyOf(execution), unavailable, progress: null, preferred: false };
    options.push(current);
  }
  const unavailable = options.filter((option) => option.unavailable && !isPreparing(option));

  function choose(key: string) {
    const option = options.find((candidate) => keyOf(candidate) === key);
    if (option) onChange({ provider: option.provider, model: option.model });
  }

  return (
    <>
      <Setting name="Default model" hint={isChosen ? CHOSEN_HINT : hintUntilChosen(options, current)}>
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
