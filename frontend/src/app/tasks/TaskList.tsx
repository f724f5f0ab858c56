import { ListChecksIcon } from "@phosphor-icons/react";
import type { Fields, FormManifest } from "../../core";
import { Details } from "../forms/Details";
import { useRecords } from "../forms/useRecords";
import { spelled } from "../forms/values";
import { RecordActions } from "../records/RecordActions";
import { formatDay } from "../ui/dates";
import { ItemList } from "../ui/ItemList";
import { hasBatchLines } from "./sendTasks";

const EMPTY = { Icon: ListChecksIcon, text: "No tasks yet. The ones you add are listed here." };

export function TaskList({ manifest }: { manifest: FormManifest }) {
  return (
    <ItemList heading="Your tasks" empty={EMPTY} {...useRecords(manifest.id)}>
      {(record) => (
        <>
          <TaskSummary manifest={manifest} values={record.values} />
          <RecordActions
            manifest={manifest}
            record={record}
            noun="task"
            name={spelled(record.values.title)}
            holdsMore={hasBatchLines}
          />
        </>
      )}
    </ItemList>
  );
}

export function TaskSummary({ manifest, values }: { manifest: FormManifest; values: Fields }) {
  const title = spelled(values.title).trim();
  const state = spelled(values.attention_state).trim();
  const urgency = spelled(values.urgency).trim();
  const due = spelled(values.due_date).trim();
  const project = spelled(values.project).trim();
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
