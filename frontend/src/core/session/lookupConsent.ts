// Which of the page's look-up scopes are ticked. A scope that a field names also goes by that field's tick.

import { consentUnits, inside } from "../form/slots";
import { type Field, type FormManifest, LOOKUP_SCOPES, REFERENCE_NAME_CHARACTERS } from "../generated/wire";

export interface LookupOffer {
  scope: string;
  /** The name under which its untick is kept beside those of the fields. No field's name starts like this. */
  tickName: string;
  ticked: boolean;
  /** Fields take their values from it, and none of those is ticked. */
  lacksField: boolean;
}

interface Bound {
  field: Field;
  /** The tick that covers the field. One that is never shared has none. */
  unit: string | undefined;
}

function fieldsWithUnits(manifest: FormManifest): Bound[] {
  const units = new Set(consentUnits(manifest).map(({ field }) => field.name));
  const walk = (fields: Field[], outerUnit?: string): Bound[] =>
    fields.flatMap((field) => {
      let unit = units.has(field.name) ? field.name : outerUnit;
      if (field.disclosure === "never") unit = undefined;
      return [{ field, unit }, ...walk(inside(field), unit)];
    });
  return walk(manifest.fields);
}

/** A field names a scope with `lookup`. Without that, it names the one that has its own name or key. */
function names(field: Field, scope: string): boolean {
  if (field.kind === "object" || field.item?.kind === "object") return false;
  return field.lookup ? field.lookup === scope : field.name === scope || field.key === scope;
}

/** A scope that the form has on the server is searched there, so the page's is not offered. */
export function lookupOffers(
  manifest: FormManifest,
  scopes: Iterable<string>,
  tickedFields: readonly string[],
  unticked: readonly string[],
): LookupOffer[] {
  const usable = [...scopes].filter((scope) => scope && scope.length <= REFERENCE_NAME_CHARACTERS);
  if (usable.length === 0) return [];
  const fields = fieldsWithUnits(manifest);
  const onServer = [...manifest.referenceScopes, ...fields.map(({ field }) => field.reference)];
  const offered = usable.filter((scope) => !onServer.includes(scope)).slice(0, LOOKUP_SCOPES);
  return offered.map((scope) => {
    const naming = fields.filter(({ field }) => names(field, scope));
    const lacksField = naming.length > 0 && !naming.some(({ unit }) => unit && tickedFields.includes(unit));
    const tickName = `*lookup.${scope}`;
    return { scope, tickName, lacksField, ticked: !lacksField && !unticked.includes(tickName) };
  });
}
