import { CalendarDotsIcon } from "@phosphor-icons/react";
import type { FormManifest, FormRecord } from "../../core";
import { Details } from "../forms/Details";
import { ScheduleWords } from "../forms/ScheduleNote";
import { useRecords } from "../forms/useRecords";
import { spelled } from "../forms/values";
import { WithManifest } from "../forms/WithManifest";
import { RecordActions } from "../records/RecordActions";
import { ItemList } from "../ui/ItemList";
import { View } from "../view/View";
import { JobForm } from "./JobForm";

const EMPTY = { Icon: CalendarDotsIcon, text: "No jobs yet. The ones you create are listed here." };

function JobList({ manifest }: { manifest: FormManifest }) {
  return (
    <ItemList heading="Your jobs" empty={EMPTY} {...useRecords(manifest.id)}>
      {(record) => <Job manifest={manifest} record={record} />}
    </ItemList>
  );
}

function Job({ manifest, record }: { manifest: FormManifest; record: FormRecord }) {
  const { values, timeZone } = record;
  return (
    <>
      <h3>{spelled(values.name)}</h3>
      <ScheduleWords cron={spelled(values.schedule)} timeZone={timeZone} />
      <div className="tags">
        <span className="tag">{spelled(values.job_type)}</span>
        {values.job_type !== "prompt" && (
          <span className="tag accent">{spelled(values.capability ?? values.workflow)}</span>
        )}
      </div>
      <Details fields={manifest.fields} values={values} />
      <RecordActions manifest={manifest} record={record} noun="job" name={spelled(values.name)} />
    </>
  );
}

export default function JobsPage() {
  return <WithManifest formId="job-create">{(manifest) => <Jobs manifest={manifest} />}</WithManifest>;
}

function Jobs({ manifest }: { manifest: FormManifest }) {
  const widgets = [
    { id: "form", title: manifest.title, columns: 7, content: <JobForm manifest={manifest} /> },
    { id: "list", title: "Your jobs", columns: 5, content: <JobList manifest={manifest} /> },
  ];
  return <View id="jobs" title="Jobs" lead="Codraft stores job definitions and does not run them." widgets={widgets} />;
}
