// One choice out of a few, as native radio buttons, so the arrow keys work as they do everywhere.

import type { Icon } from "@phosphor-icons/react";
import { useId } from "react";

interface Props<T extends string> {
  legend: string;
  options: readonly { value: T; label: string; Icon: Icon }[];
  value: T;
  onChange: (value: T) => void;
}

export function Segmented<T extends string>({ legend, options, value, onChange }: Props<T>) {
  const name = useId();
  return (
    <fieldset className="segmented">
      <legend className="visually-hidden">{legend}</legend>
      {options.map((option) => (
        <label key={option.value}>
          <input type="radio" name={name} checked={option.value === value} onChange={() => onChange(option.value)} />
          <option.Icon aria-hidden />
          {option.label}
        </label>
      ))}
    </fieldset>
  );
}
