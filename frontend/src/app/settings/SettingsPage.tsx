// The server's settings, which only an operator may change, and this browser's theme.

import { DesktopIcon, MoonIcon, SunIcon } from "@phosphor-icons/react";
import { type ReactNode, useId, useState } from "react";
import type { Execution, ModelOptions } from "../../core";
import { useUser } from "../server/me";
import { useResource } from "../server/useResource";
import { PlainPage } from "../shell/PlainPage";
import { Notice } from "../ui/Notice";
import { Segmented } from "../ui/Segmented";
import { chooseTheme, savedTheme } from "../ui/theme";
import { Agents } from "./Agents";
import { useChangeSettings } from "./useChangeSettings";

const THEMES = [
  { value: "system", label: "System", Icon: DesktopIcon },
  { value: "light", label: "Light", Icon: SunIcon },
  { value: "dark", label: "Dark", Icon: MoonIcon },
] as const;

export default function SettingsPage() {
  const { operator } = useUser();
  const { settings, change, error } = useChangeSettings();
  return (
    <PlainPage title="Settings" lead="Changes take effect at once, in every tab.">
      {!operator && <Notice>Only an operator can change the server's settings.</Notice>}
      {error && <Notice tone="danger">{error}</Notice>}
      {settings && (
        <fieldset className="card stack" role="none" disabled={!operator}>
          <h2>This server</h2>
          <Switch
            name="AI help"
            hint="Lets people ask an agent for help with a form. Nothing is shared until they press Launch."
            on={settings.assistance}
            onChange={(assistance) => change({ assistance })}
          />
          <DefaultModel
            chosen={settings.chatExecutionDefault}
            onChange={(chatExecutionDefault) => change({ chatExecutionDefault })}
          />
          <Switch
            name="Read-only mode"
            hint="Locks every form and refuses every agent. Lists and conversations stay readable."
            on={settings.readOnly}
            onChange={(readOnly) => change({ readOnly })}
          />
        </fieldset>
      )}
      {operator && <Agents />}
      <Appearance />
    </PlainPage>
  );
}

interface SettingProps {
  name: string;
  hint: string;
  children: (attributes: { id: string; "aria-describedby": string }) => ReactNode;
}

function Setting({ name, hint, children }: SettingProps) {
  const id = useId();
  return (
    <div className="setting">
      <div>
        <label className="setting-name" htmlFor={id}>
          {name}
        </label>
        <p id={`${id}-hint`} className="muted">
          {hint}
        </p>
      </div>
      {children({ id, "aria-describedby": `${id}-hint` })}
    </div>
  );
}

function Switch({
  on,
  onChange,
  ...props
}: Omit<SettingProps, "children"> & { on: boolean; onChange: (on: boolean) => void }) {
  return (
    <Setting {...props}>
      {(attributes) => (
        <input {...attributes} type="checkbox" className="switch" checked={on} onChange={() => onChange(!on)} />
      )}
    </Setting>
  );
}

const keyOf = ({ provider, model }: Execution) => `${provider}/${model}`;

function DefaultModel({ chosen, onChange }: { chosen: Execution; onChange: (execution: Execution) => void }) {
  const { data, refusal } = useResource<ModelOptions>("/api/providers", "agents");
  const options = [...(data?.options ?? [])];
  if (!options.some((option) => keyOf(option) === keyOf(chosen))) {
    const unavailable = data ? "This server no longer offers it." : null;
    options.push({ ...chosen, label: keyOf(chosen), unavailable, progress: null, preferred: false });
  }
  const unavailable = options.filter((option) => option.unavailable);

  function choose(key: string) {
    const option = options.find((candidate) => keyOf(candidate) === key);
    if (option) onChange({ provider: option.provider, model: option.model });
  }

  return (
    <>
      <Setting name="Default model" hint="Offered first in a new conversation. Those already begun keep their own.">
        {(attributes) => (
          <select
            {...attributes}
            className="control"
            value={keyOf(chosen)}
            onChange={(event) => choose(event.target.value)}
          >
            {options.map((option) => (
              <option key={keyOf(option)} value={keyOf(option)} disabled={Boolean(option.unavailable)}>
                {option.unavailable ? `${option.label} (unavailable)` : option.label}
              </option>
            ))}
          </select>
        )}
      </Setting>
      {refusal && <Notice tone="warning">The list of models did not load. {refusal.error}</Notice>}
      {[...Map.groupBy(unavailable, (option) => option.unavailable)].map(([reason, group]) => (
        <p key={reason} className="hint">
          <strong>Unavailable: {group.map((option) => option.label).join(", ")}.</strong> {reason}
        </p>
      ))}
    </>
  );
}

function Appearance() {
  const [theme, setTheme] = useState(savedTheme);
  return (
    <div className="card stack">
      <h2>This browser</h2>
      <div className="setting">
        <div className="setting-name">Theme</div>
        <Segmented
          legend="Theme"
          options={THEMES}
          value={theme}
          onChange={(next) => {
            setTheme(next);
            chooseTheme(next);
          }}
        />
      </div>
    </div>
  );
}
