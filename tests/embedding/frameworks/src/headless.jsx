import {
  Checkbox,
  Combobox,
  ComboboxButton,
  ComboboxInput,
  ComboboxOption,
  ComboboxOptions,
  Field,
  Label,
  Listbox,
  ListboxButton,
  ListboxOption,
  ListboxOptions,
  Radio,
  RadioGroup,
  Switch,
} from "@headlessui/react";
import { useState } from "react";
import { Form, mount, useFields } from "./mount.jsx";

const STATUSES = ["Open", "Paused", "Closed"];
const PEOPLE = ["Ann Lee", "Bo Chen", "Cy Diaz"];
const POPUP = { background: "white", border: "1px solid" };

mount(function App() {
  const [state, set] = useFields({ status: "Open", owner: null, notify: false, billable: false, priority: "Low" });
  const [query, setQuery] = useState("");
  return (
    <Form>
      <Field>
        <Label>Status</Label>
        <Listbox name="status" value={state.status} onChange={set("status")}>
          <ListboxButton>{state.status}</ListboxButton>
          <ListboxOptions anchor="bottom" style={POPUP}>
            {STATUSES.map((status) => (
              <ListboxOption key={status} value={status}>
                {status}
              </ListboxOption>
            ))}
          </ListboxOptions>
        </Listbox>
      </Field>
      <Field>
        <Label>Owner</Label>
        <Combobox value={state.owner} onChange={set("owner")} onClose={() => setQuery("")}>
          <ComboboxInput onChange={(event) => setQuery(event.target.value)} />
          <ComboboxButton>▾</ComboboxButton>
          <ComboboxOptions anchor="bottom" style={POPUP}>
            {PEOPLE.filter((name) => name.includes(query)).map((name) => (
              <ComboboxOption key={name} value={name}>
                {name}
              </ComboboxOption>
            ))}
          </ComboboxOptions>
        </Combobox>
      </Field>
      <Field>
        <Label>Notify</Label>
        <Switch name="notify" checked={state.notify} onChange={set("notify")}>
          {state.notify ? "On" : "Off"}
        </Switch>
      </Field>
      <Field>
        <Checkbox checked={state.billable} onChange={set("billable")}>
          {state.billable ? "☑" : "☐"}
        </Checkbox>
        <Label>Billable</Label>
      </Field>
      <RadioGroup aria-label="Priority" name="priority" value={state.priority} onChange={set("priority")}>
        {["Low", "High"].map((priority) => (
          <Field key={priority}>
            <Radio value={priority}>{state.priority === priority ? "◉" : "○"}</Radio>
            <Label>{priority}</Label>
          </Field>
        ))}
      </RadioGroup>
    </Form>
  );
});
