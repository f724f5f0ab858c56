// A text input that offers registry entries. It only offers: whatever is typed stays, and Enter submits unless the
// person has stepped into the cards.

import { type ComponentProps, type KeyboardEvent, useId, useState } from "react";
import type { Entry } from "../../core";
import { matches } from "./registry";

interface Props {
  input: ComponentProps<"input">;
  entries: readonly Entry[];
  onPick: (name: string) => void;
}

const NONE = -1;
const reveal = (element: HTMLElement | null) => void element?.scrollIntoView({ block: "nearest" });

export function Typeahead({ input, entries, onPick }: Props) {
  const id = useId();
  // The highlighted card; null while the cards are hidden.
  const [active, setActive] = useState<number | null>(null);
  const cards = active === null ? [] : matches(String(input.value), entries);
  const highlighted = cards[active ?? NONE];

  function pick(entry: Entry) {
    onPick(entry.name);
    setActive(null);
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.nativeEvent.isComposing) return;
    if (event.key === "ArrowDown") setActive(active === null || active + 1 >= cards.length ? 0 : active + 1);
    else if (event.key === "ArrowUp" && active !== null) setActive(active <= 0 ? cards.length - 1 : active - 1);
    else if (event.key === "Escape" && cards.length > 0) setActive(null);
    else if (event.key === "Enter" && highlighted) pick(highlighted);
    else {
      if (event.key === "Enter") setActive(null);
      return;
    }
    event.preventDefault();
  }

  return (
    <div className="typeahead">
      <input
        {...input}
        role="combobox"
        aria-autocomplete="list"
        aria-expanded={cards.length > 0}
        aria-controls={id}
        aria-activedescendant={highlighted && `${id}-${active}`}
        spellCheck={false}
        onInput={() => setActive(NONE)}
        onClick={() => setActive(NONE)}
        onKeyDown={onKeyDown}
        onBlur={(event) => {
          input.onBlur?.(event);
          setActive(null);
        }}
      />
      {cards.length > 0 && (
        // Pressing here must not take the focus from the input, which would hide the cards before the click.
        <div
          id={id}
          ref={reveal}
          className="typeahead-cards"
          role="listbox"
          aria-label="Registry entries"
          tabIndex={-1}
          onMouseDown={(event) => event.preventDefault()}
        >
          {cards.map((entry, index) => (
            // biome-ignore lint/a11y/useKeyWithClickEvents: the input has the focus, and handles the keys.
            <div
              key={entry.name}
              id={`${id}-${index}`}
              ref={index === active ? reveal : undefined}
              role="option"
              tabIndex={-1}
              aria-selected={index === active}
              onClick={() => pick(entry)}
            >
              <div className="tags">
                <strong>{entry.name}</strong>
                {entry.aliases.map((alias) => (
                  <span key={alias} className="tag">
                    /{alias}
                  </span>
                ))}
              </div>
              <div className="hint">{entry.description}</div>
            </div>
          ))}
        </div>
      )}
    </div>
  );
}
