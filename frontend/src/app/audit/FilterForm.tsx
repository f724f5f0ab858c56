// The same filters as on the command line. The boxes follow the address, so Back and a reload restore them.

import { type SubmitEvent, useState } from "react";
import { navigate } from "../prefix";
import { Notice } from "../ui/Notice";
import { addressOf, FILTERS_OF, type FilterName, type Question } from "./address";

const LABELS: Record<FilterName, string> = {
  field: "Field released",
  provider: "Provider or model",
  user: "User",
  site: "Site",
  form: "Form",
  since: "Since",
  until: "Until",
};

interface Props {
  question: Question;
  error: string | undefined;
  timeZone: string;
  onAskAgain: () => void;
}

export function FilterForm({ question, error, timeZone, onAskAgain }: Props) {
  const applied = addressOf({ ...question, before: undefined });
  const [typed, setTyped] = useState({ over: applied, filters: question.filters });
  if (typed.over !== applied) setTyped({ over: applied, filters: question.filters });

  function apply(event: SubmitEvent) {
    event.preventDefault();
    const address = addressOf({ view: question.view, filters: typed.filters });
    const isSameQuestion = address === addressOf(question);
    navigate(address, { replace: isSameQuestion });
    if (isSameQuestion) onAskAgain();
  }

  return (
    <form className="card stack" aria-label="Filters" onSubmit={apply}>
      <div className="audit-filters">
        {FILTERS_OF[question.view].map((name) => (
          <label key={name}>
            {LABELS[name]}
            <input
              className="control"
              name={name}
              value={typed.filters[name] ?? ""}
              placeholder={name === "since" ? "7d, or 2027-01-15" : undefined}
              onChange={({ target }) => setTyped({ ...typed, filters: { ...typed.filters, [name]: target.value } })}
            />
          </label>
        ))}
      </div>
      {error && <Notice tone="danger">{error}</Notice>}
      <div className="actions">
        <button type="submit" className="button">
          Filter
        </button>
        <span className="muted">Times are in {timeZone}.</span>
      </div>
    </form>
  );
}
