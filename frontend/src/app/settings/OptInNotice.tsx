// Until the owner opts in, each view says so, and offers the switch on the spot.

import { useUser } from "../server/me";
import { Notice } from "../ui/Notice";
import { useChangeSettings } from "./useChangeSettings";

const OFF =
  "AI help is off. Once it is on, you still choose what to share each time. " +
  "If the built-in reader needs its model, the server then downloads it: about 520 MB, one time.";

export function OptInNotice() {
  const { operator } = useUser();
  const { settings, change, error } = useChangeSettings();
  if (!operator || !settings || settings.assistance || settings.readOnly) return null;
  const turnOn = (
    <button type="button" className="button small" onClick={() => change({ assistance: true })}>
      Turn it on
    </button>
  );
  return (
    <Notice tone={error ? "danger" : "info"} action={turnOn}>
      {error || OFF}
    </Notice>
  );
}
