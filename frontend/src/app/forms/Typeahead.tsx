// A text input that offers the entries of its field's reference scope. Whatever is typed stays, unless the person
// picks an entry. Enter submits the form, unless they have moved into the list with the arrow keys.

import { autoUpdate, flip, offset, useFloating } from "@floating-ui/react-dom";
import { type UseComboboxProps, useCombobox } from "downshift";
import { type ChangeEvent, type KeyboardEvent, useCallback, useEffect, useState } from "react";
import type { Entry } from "../../core";
import type { InputProps } from "./inputs";
import { spelled } from "./values";

const GAP_PX = 4;
/** The form's sticky footer covers this much of the window's bottom. */
const FOOTER_PX = 64;
const PLACEMENT = [offset(GAP_PX), flip({ padding: { bottom: FOOTER_PX } })];
const { InputKeyDownArrowDown, ItemMouseMove } = useCombobox.stateChangeTypes;

const stateReducer: UseComboboxProps<Entry>["stateReducer"] = (state, { type, changes }) => {
  // A pointer that rests on the list must not change what Enter does.
  if (type === ItemMouseMove) return state;
  // Down means the first entry even while the list is on its way.
  if (type === InputKeyDownArrowDown)
    return { ...changes, highlightedIndex: Math.max(0, changes.highlightedIndex ?? 0) };
  return changes;
};

export function Typeahead({ field, value, onChange, attributes, searchReferences }: InputProps) {
  const findEntries = useCallback(
    async (query: string) => {
      const answer = await searchReferences(field.reference ?? "", query);
      return answer.ok ? answer.value.entries : [];
    },
    [searchReferences, field.reference],
  );
  const text = spelled(value);
  const [found, setFound] = useState<{ query?: string; entries: Entry[] }>({ entries: [] });
  const combobox = useCombobox({ items: found.entries, inputValue: text, selectedItem: null, stateReducer });
  const { isOpen, highlightedIndex } = combobox;
  const { refs, floatingStyles } = useFloating({ middleware: PLACEMENT, whileElementsMounted: autoUpdate });
  const isShown = isOpen && found.entries.length > 0;
  // The entries for earlier text stay in sight until the answer comes, but none of them is highlighted.
  const isCurrent = found.query === text;
  const highlighted = isCurrent ? found.entries[highlightedIndex] : undefined;

  useEffect(() => {
    let isWanted = true;
    if (isOpen) void findEntries(text).then((entries) => isWanted && setFound({ query: text, entries }));
    return () => {
      isWanted = false;
    };
  }, [isOpen, text, findEntries]);

  async function pickOnceFound(input: HTMLInputElement) {
    const entry = (await findEntries(text))[highlightedIndex];
    if (entry && input.value === text) onChange(entry.name);
  }

  function onKeyDown(event: KeyboardEvent<HTMLInputElement>) {
    const { key, nativeEvent } = event;
    // Downshift would take these keys from the caret, from the input method and from the form's submit.
    if (nativeEvent.isComposing || ["Home", "End", "Enter"].includes(key)) {
      Object.assign(nativeEvent, { preventDownshiftDefault: true });
    }
    if (key !== "Enter" || nativeEvent.isComposing) return;
    combobox.closeMenu();
    if (!isOpen || highlightedIndex < 0 || (isCurrent && !highlighted)) return;
    event.preventDefault();
    if (highlighted) onChange(highlighted.name);
    else void pickOnceFound(event.currentTarget);
  }

  const inputProps = combobox.getInputProps({
    ...attributes,
    "aria-labelledby": undefined,
    "aria-expanded": isShown,
    ...(!highlighted && { "aria-activedescendant": undefined }),
    onChange: (event: ChangeEvent<HTMLInputElement>) => onChange(event.target.value),
    onKeyDown,
  });
  const listProps = combobox.getMenuProps({
    ref: isShown ? refs.setFloating : undefined,
    "aria-label": `Entries for ${field.label}`,
    // Dragging the list's scroll bar must not take the focus from the input.
    onMouseDown: (event) => event.preventDefault(),
  });
  return (
    <div ref={refs.setReference} className="typeahead">
      <input {...inputProps} spellCheck={false} />
      <div {...listProps} className="typeahead-list" style={floatingStyles} tabIndex={-1} hidden={!isShown}>
        {isShown &&
          found.entries.map((item, index) => {
            const own = { item, index, "aria-selected": item === highlighted, onClick: () => onChange(item.name) };
            return (
              <div key={item.name} {...combobox.getItemProps(own)}>
                <EntryCard entry={item} />
              </div>
            );
          })}
      </div>
    </div>
  );
}

function EntryCard({ entry }: { entry: Entry }) {
  return (
    <>
      <div className="tags">
        <strong>{entry.name}</strong>
        {[...new Set(entry.aliases)].map((alias) => (
          <span key={alias} className="tag">
            {alias}
          </span>
        ))}
      </div>
      <div className="hint">{entry.description}</div>
    </>
  );
}
