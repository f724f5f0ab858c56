// A form that React controls and that knows nothing of Codraft, for the script tag. Its state is in the <output>.

import { type ChangeEvent, useState } from "react";

const EMPTY = { name: "", notes: "", nights: "", cabin: "", phone: "", floor: "1", zip: "", insured: false };

export function Controlled() {
  const [state, setState] = useState(EMPTY);
  const [stops, setStops] = useState<string[]>([]);
  const set = (change: Partial<typeof EMPTY>) => setState({ ...state, ...change });
  const text = (name: "name" | "notes" | "nights" | "cabin" | "phone" | "zip", clean = (typed: string) => typed) => ({
    name: name === "zip" ? "address[zip]" : name,
    "aria-label": name,
    value: state[name],
    onChange: (event: ChangeEvent<{ value: string }>) => set({ [name]: clean(event.target.value) }),
  });
  return (
    <form data-codraft="trip">
      <input {...text("name")} />
      <textarea {...text("notes")} />
      <input {...text("nights", (typed) => (Number(typed) > 30 ? state.nights : typed))} type="number" />
      <select {...text("cabin")}>
        <option />
        <option>business</option>
      </select>
      <select
        name="stops"
        multiple
        value={stops}
        onChange={(event) => setStops([...event.target.selectedOptions].map(({ value }) => value))}
      >
        <option>oslo</option>
        <option>rome</option>
      </select>
      <input name="insured" type="checkbox" checked={state.insured} onChange={() => set({ insured: !state.insured })} />
      {["1", "2"].map((floor) => (
        <input
          key={floor}
          name="floor"
          type="radio"
          value={floor}
          checked={state.floor === floor}
          onChange={() => set({ floor })}
        />
      ))}
      {state.insured && <input {...text("zip")} />}
      <input {...text("phone", (typed) => typed.replaceAll(" ", "-"))} />
      <output>{JSON.stringify({ ...state, stops })}</output>
    </form>
  );
}
