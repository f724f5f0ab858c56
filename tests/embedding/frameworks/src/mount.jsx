// Each app is one form, whose state the tests read as `window.state`, and whose submits they count.

import { StrictMode, useState } from "react";
import { createRoot } from "react-dom/client";

/** The state, and `set(name)`, which gives the setter of one field. */
export function useFields(initial) {
  const [state, setState] = useState(initial);
  window.state = state;
  return [state, (name) => (value) => setState((before) => ({ ...before, [name]: value }))];
}

export function Form({ children }) {
  const submit = (event) => {
    event.preventDefault();
    window.submits += 1;
  };
  return (
    <form data-codraft="" onSubmit={submit} style={{ display: "grid", gap: 12, maxWidth: 420 }}>
      {children}
      <button type="submit">Save</button>
    </form>
  );
}

export function mount(App) {
  window.submits = 0;
  createRoot(document.querySelector("#app")).render(
    <StrictMode>
      <App />
    </StrictMode>,
  );
}

/** Stands for a search on the site's server. */
export function search(names, query) {
  const found = names.filter((name) => name.toLowerCase().includes(query.toLowerCase()));
  return new Promise((resolve) => setTimeout(resolve, 150, query ? found : []));
}
