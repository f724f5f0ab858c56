// The server's settings, which only an operator may change, and this browser's theme.

import { DesktopIcon, MoonIcon, SunIcon } from "@phosphor-icons/react";
import { useState } from "react";
import type { Agents as AgentList } from "../../core";
import { useSettings } from "../../react";
import { useUser } from "../server/me";
import { type Resource, useResource } from "../server/useResource";
import { PlainPage } from "../shell/PlainPage";
import { Notice } from "../ui/Notice";
import { Segmented } from "../ui/Segmented";
import { chooseTheme, savedTheme } from "../ui/theme";
import { Agents } from "./Agents";
import { DefaultModel } from "./DefaultModel";
import { Setting, type SettingProps } from "./Setting";
import { SignUserOut } from "./SignUserOut";
import { Sites } from "./Sites";
import { useChangeSettings } from "./useChangeSettings";

const THEMES = [
  { value: "system", label: "System", Icon: DesktopIcon },
  { value: "light", label: "Light", Icon: SunIcon },
  { value: "dark", label: "Dark", Icon: MoonIcon },
] as const;

export default function SettingsPage() {
  return useUser().operator ? <OperatorSettings /> : <Settings />;
}

function OperatorSettings() {
  return <Settings agents={useResource<AgentList>("/api/agents", "agents")} />;
}

/** Only an operator has `agents`. */
function Settings({ agents }: { agents?: Resource<AgentList> }) {
  const { operator } = useUser();
  const { settings, change, error } = useChangeSettings();
  const stored = useSettings();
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
          {/* Turning AI help on may start a model's download, so the list is read again. */}
          <DefaultModel
            key={String(stored?.assistance)}
            execution={settings.chatExecutionDefault}
            isChosen={settings.defaultChosen}
            agents={agents?.data?.agents ?? []}
            hasNamedSites={agents?.data?.sites.some((site) => site.name) ?? false}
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
      {agents && <Agents {...agents} />}
      {operator && <Sites />}
      {operator && <SignUserOut />}
      <Appearance />
    </PlainPage>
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

function Appearance() {
  const [theme, setTheme] = useState(savedTheme);
  const { user, label } = useUser();
  return (
    <div className="card stack">
      <h2>This browser</h2>
      <p>
        You are signed in as {label ?? user}.
        {label !== undefined && (
          <>
            {" "}
            The audit knows you as <code className="own-name">{user}</code>.
          </>
        )}
      </p>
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
