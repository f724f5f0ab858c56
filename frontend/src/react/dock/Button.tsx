import type { ButtonHTMLAttributes, MouseEvent } from "react";

interface ButtonProps extends Omit<ButtonHTMLAttributes<HTMLButtonElement>, "onClick"> {
  kind?: "primary" | "quiet" | "icon";
  /** What Hover Help says of it. */
  help?: string;
  /** It goes away once pressed, so it first hands focus to what is around it. */
  fleeting?: boolean;
  onPress(): void;
}

/**
 * A disabled button keeps its focus and its Hover Help, and does nothing. A double click is one press, because its
 * second click lands on whatever the first has put there: "Allow again" after "Disconnect".
 */
export function Button({ kind, help, fleeting, disabled, onPress, ...rest }: ButtonProps) {
  function click({ currentTarget, detail: clicks }: MouseEvent) {
    if (disabled || clicks > 1) return;
    if (fleeting) currentTarget.closest<HTMLElement>('[tabindex="-1"]')?.focus({ preventScroll: true });
    onPress();
  }
  return (
    <button
      type="button"
      className="codraft-button"
      data-kind={kind}
      data-codraft-help={help}
      aria-disabled={disabled || undefined}
      onClick={click}
      {...rest}
    />
  );
}
