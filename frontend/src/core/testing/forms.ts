// Manifests for tests, spelled briefly.

import { nameOf } from "../form/paths";

export const text = (more = {}) => ({ kind: "text", empty: "", ...more });
export const json = (more = {}) => ({ kind: "json", ...more });
export const object = (properties, more = {}) => ({ kind: "object", properties, ...more });
export const list = (of, more = {}) => ({ kind: "list", empty: [], of, ...more });

function field(key, name, { properties = {}, of, ...rest }) {
  return {
    ...{ name, key, label: key, required: false, disclosure: "on_launch", empty: null, choices: [], rules: {} },
    uiId: `field-${name}`,
    children: Object.entries(properties).map(([inner, shape]) => field(inner, `${name}.${nameOf([inner])}`, shape)),
    item: of ? field("*", `${name}.*`, of) : null,
    ...rest,
  };
}

export function form(properties, more = {}) {
  const fields = Object.entries(properties).map(([key, shape]) => field(key, nameOf([key]), shape));
  const policy = { patchBehavior: "apply_when_uncontested", operations: ["set", "remove"], referenceScopes: [] };
  return { id: "form", version: 1, fields, ...policy, ...more };
}

export const set = (path, value) => ({ op: "set", path: [path].flat(), value });
export const remove = (path) => ({ op: "remove", path: [path].flat() });
