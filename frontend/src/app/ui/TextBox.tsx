// A labelled box for a name, with a hint below it.

interface TextBoxProps {
  id: string;
  label: string;
  hint: string;
  value: string;
  onChange: (value: string) => void;
}

export function TextBox({ id, label, hint, value, onChange }: TextBoxProps) {
  return (
    <div className="field">
      <div className="field-label">
        <label htmlFor={id}>{label}</label>
      </div>
      <input
        id={id}
        className="control"
        value={value}
        autoCapitalize="none"
        spellCheck={false}
        aria-describedby={`${id}-note`}
        onChange={(event) => onChange(event.target.value)}
      />
      <p id={`${id}-note`} className="hint">
        {hint}
      </p>
    </div>
  );
}
