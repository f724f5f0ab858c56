import { widgetsIn } from "../../core/hosts/page/widget";
import { findWidgets } from "./findWidgets";

/** Has each closed widget find its options, one at a time, and leaves the focus as it was. Never rejects. */
export async function loadOptions(form: HTMLFormElement): Promise<void> {
  await findWidgets(form);
  if (!widgetsIn(form).some((widget) => widget.loadOptions)) return;
  await import("../../core/hosts/page/write/checkedWrite")
    .then((part) => part.loadOptionsIn(form))
    .catch(console.error);
}
