import { CalendarDotsIcon } from "@phosphor-icons/react";
import { Details } from "../forms/Details";
import { useRecords } from "../forms/useRecords";
import { spelled } from "../forms/values";
import { Rows } from "../ui/Rows";
import { View } from "../view/View";
import { JOB, JobForm } from "./JobForm";
import { inWords } from "./ScheduleNote";

const EMPTY = { Icon: CalendarDotsIcon, text: "No jobs yet. The ones you create are listed here." };

function JobList() {
  return (
    <Rows heading="Your jobs" empty={EMPTY} {...useRecords(JOB.id)}>
      {({ values }) => (
        <>
          <h3>{spelled(values.name)}</h3>
          <p className="muted">{inWords(spelled(values.schedule))}</p>
          <div className="tags">
            <span className="tag">{spelled(values.job_type)}</span>
            {values.job_type !== "prompt" && (
              <span className="tag accent">{spelled(values[spelled(values.job_type)])}</span>
            )}
          </div>
          <Details fields={JOB.fields} values={values} />
        </>
      )}
    </Rows>
  );
}

const WIDGETS = [
  { id: "form", title: JOB.title, columns: 7, content: <JobForm /> },
  { id: "list", title: "Your jobs", columns: 5, content: <JobList /> },
];

export default function JobsPage() {
  return <View id="jobs" title="Jobs" lead="Codraft stores job definitions and does not run them." widgets={WIDGETS} />;
}
