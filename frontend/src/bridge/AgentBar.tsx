// Says which agents are connected, with the way to disconnect each. What they changed is here too, with its Undo,
// unless it is in the dock.

import { PlugsConnectedIcon, PlugsIcon } from "@phosphor-icons/react";
import { type ReactNode, useState } from "react";
import { type AttachmentView, createStore, type JournalEntry, type Ledger, type Mode } from "../core";
import { suggestionsIn } from "../core/patches/repeats";
import { phrase, type Words } from "../core/words/words";
import { AllSuggestions } from "../react/dock/AllSuggestions";
import { Button } from "../react/dock/Button";
import { useWithheld, WithheldNotices } from "../react/dock/Consent";
import { Notice } from "../react/dock/notices";
import { Receipt } from "../react/dock/Receipt";
import { useStore } from "../react/useStore";
import { useWords } from "../react/useWords";
import type { Agent } from "./agent";
import type { AttachedForm } from "./attachedForm";
import type { FormBridge } from "./bridge";

const NO_LEDGER = createStore<Ledger | null>(null);
const NO_ENTRIES = createStore<JournalEntry[]>([]);
const ALWAYS_OPERATING = createStore<Mode>("operate");
const STATUS_WORDS = {
  connected: phrase("{agent} is connected to “{form}”."),
  disconnected: phrase("{agent} is disconnected from “{form}”."),
  over: phrase("{agent} no longer has a key to “{form}”."),
  erased: phrase("{agent} worked on “{form}”. What it read and set was erased from the server."),
  missing: phrase("{agent} worked on “{form}”. It is no longer connected."),
};
const NOT_SUBMITTED = {
  typing: phrase("{agent} asked to submit this form. It was not submitted, because you were typing in it."),
  changed: phrase(
    "{agent} asked to submit this form. It was not submitted, because it has changed since the agent last read it.",
  ),
};

function statusOf({ status, erased }: AttachmentView, isOnRecord: boolean): keyof typeof STATUS_WORDS {
  if (erased) return "erased";
  return isOnRecord ? status : "missing";
}

function nameOf(t: Words, { recipient, sessionId }: AttachmentView): string {
  if (sessionId) return t("The assistant");
  if (recipient.provider === "paired") return t("{name} (paired agent)", { name: recipient.model });
  return t("A script with your token");
}

function Changes({ form, ledger, all }: { form: AttachedForm; ledger: Ledger; all: boolean }) {
  const { host, manifest, handlers, view } = form.options;
  const entries = useStore(ledger.entries).filter(
    ({ writing, changes }) => !writing || changes.some(({ obstacle }) => obstacle !== "interrupted"),
  );
  // `form.isOperating()` depends on the mode, so a change of mode must draw this again.
  useStore(handlers.assistant?.mode ?? ALWAYS_OPERATING);
  const suggestions = suggestionsIn(ledger.entries.get());
  const isPending = ({ changes, writing = changes }: JournalEntry) => writing.some((one) => suggestions.includes(one));
  const shown = entries.filter((entry) => all || entry === entries.at(-1) || isPending(entry)).toReversed();
  const conversation = { host, manifest, ledger };
  const withheld = useWithheld(conversation, view.get().shared);
  return (
    <div className="codraft-agent-changes">
      {shown.map((entry) => (
        <Receipt key={entry.id} conversation={conversation} entry={entry} locked={!form.isOperating()} />
      ))}
      <AllSuggestions conversation={conversation} locked={!form.isOperating()} />
      <WithheldNotices withheld={withheld} />
    </div>
  );
}

function AgentRow({ agent, titles }: { agent: Agent; titles: Record<string, string> }) {
  const t = useWords();
  const view = useStore(agent.view);
  const form = useStore(agent.form);
  const problem = useStore(agent.problem);
  const refusedSubmit = useStore(agent.refusedSubmit);
  const ledger = useStore(form && !view.sessionId ? form.ledger : NO_LEDGER);
  const count = useStore(ledger?.entries ?? NO_ENTRIES).length;
  const isOnRecord = useStore(agent.isOnRecord);
  const [all, setAll] = useState(false);
  const status = statusOf(view, isOnRecord);
  const connected = status === "connected";
  const isOver = !connected && status !== "disconnected";
  if (isOver && count === 0) return null;
  const name = nameOf(t, view);
  const Icon = connected ? PlugsConnectedIcon : PlugsIcon;
  return (
    <section className="codraft-agent" aria-label={name} data-status={isOver ? "over" : status} tabIndex={-1}>
      <div className="codraft-agent-line">
        <Icon weight="duotone" aria-hidden />
        <p role="status">
          {t.pieces(STATUS_WORDS[status], {
            agent: <strong key="agent">{name}</strong>,
            form: <bdi key="form">{titles[view.formId] ?? view.formId}</bdi>,
          })}
        </p>
        {count > 1 && (
          <Button kind="quiet" aria-expanded={all} onPress={() => setAll(!all)}>
            {all ? t("Show fewer") : t("Show {count} change|Show all {count} changes", { count })}
          </Button>
        )}
        {!isOver && (
          <Button onPress={() => agent.setConnected(!connected)}>
            {connected ? t("Disconnect") : t("Allow again")}
          </Button>
        )}
      </div>
      {refusedSubmit && (
        <Notice tone="warning">
          <p>{t(NOT_SUBMITTED[refusedSubmit], { agent: name })}</p>
          <Button fleeting kind="quiet" onPress={() => agent.refusedSubmit.set(null)}>
            {t("OK")}
          </Button>
        </Notice>
      )}
      {problem && <Notice tone="error">{t.relayed(problem)}</Notice>}
      {form && ledger && <Changes form={form} ledger={ledger} all={all} />}
    </section>
  );
}

export function AgentBar({ bridge, children }: { bridge: FormBridge; children?: ReactNode }) {
  const titles = useStore(bridge.titles);
  useStore(bridge.client.settings);
  return (
    <div className="codraft-agents">
      {children}
      {useStore(bridge.agents).map((agent) => (
        <AgentRow key={agent.view.get().agent} agent={agent} titles={titles} />
      ))}
    </div>
  );
}
