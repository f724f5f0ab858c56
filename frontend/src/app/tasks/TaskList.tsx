import { ListChecksIcon } from "@phosphor-icons/react";
import type { Fields, FormManifest } from "../../core";
import { Details } from "../forms/Details";
import { useRecords } from "../forms/useRecords";
import { spelled } from "../forms/values";
import { formatDay } from "../ui/dates";
import { ItemList } from "../ui/ItemList";

const EMPTY = { Icon: ListChecksIcon, text: "No tasks yet. The ones you add are listed here." };

export function TaskList({ manifest }: { manifest: FormManifest }) {
  return (
    <ItemList heading="Your tasks" empty={EMPTY} {...useRecords(manifest.id)}>
      {({ values }) => <TaskSummary manifest={manifest} values={values} />}
    </ItemList>
  );
}

export function TaskSummary({ manifest, values }: { manifest: FormManifest; values: Fields }) {
  const [title, state, urgency, due, project] = [
    values.title,
    values.attention_state,
    values.urgency,
    values.due_date,
    values.project,
  ].map((value) => spelled(value).trim());
  return (
    <>
      <h3>{title || "Untitled"}</h3>
      <div className="tags">
        {urgency && <span className={urgency === "high" ? "tag danger" : "tag"}>{urgency} urgency</span>}
        {due && <span className="tag accent">Due {formatDay(due)}</span>}
        {state && <span className="tag">{state}</span>}
        {project && <span className="tag">{project}</span>}
      </div>
      <Details fields={manifest.fields} values={values} />
    </>
  );
}
