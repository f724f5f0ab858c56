import { Button } from "../react/dock/Button";
import { Notice } from "../react/dock/notices";
import { useWords } from "../react/useWords";

/** Stands where the button would be, when a form could not be given AI help. */
export function Unavailable({ retry }: { retry(): void }) {
  const t = useWords();
  return (
    <Notice>
      <p>{t("AI help is not available just now.")}</p>
      <Button onPress={retry}>{t("Try again")}</Button>
    </Notice>
  );
}
