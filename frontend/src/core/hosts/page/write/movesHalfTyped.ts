import { same } from "../../../form/canonical";
import { nameOf, setAt, type Write } from "../../../form/paths";
import { addressAlong, locate } from "../../../form/rows";
import { controlsByPath, matchedAt } from "../match";
import type { WritablePage } from "../writablePage";

/** No script can write half a date, so one cannot follow its row to another position. */
export function movesHalfTyped(page: WritablePage, { path, value, rows }: Write): boolean {
  if (!rows) return false;
  const before = page.read();
  const after = { fields: setAt(before.fields, path, value), rows };
  const field = page.slots().get(nameOf(path))?.field;
  return controlsByPath(field, matchedAt(page.match(), path), path).some(([inner, control]) => {
    if (!control.validity?.badInput) return false;
    const address = addressAlong(before, inner);
    const destination = locate(after, address);
    return destination !== undefined && !same(destination, locate(before, address));
  });
}
