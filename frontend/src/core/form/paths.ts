// Reading and writing by path. Values are never changed in place, and only own properties count, whatever their names.

export type Fields = Record<string, unknown>;
export type Path = readonly (string | number)[];
/** A path, or the name of one top-level property. */
export type PathLike = Path | string;

/** `undefined` stands for no value. */
export interface Write {
  path: Path;
  value: unknown;
  /** With a list of rows: the form's row ids once this is written. See `rows.ts`. */
  rows?: Record<string, number[]>;
}

export function toPath(path: PathLike): Path {
  return typeof path === "string" ? [path] : path;
}

export function isObject(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function getAt(root: unknown, path: Path): unknown {
  let value = root;
  for (const key of path) {
    if (typeof value !== "object" || value === null || !Object.hasOwn(value, key)) return undefined;
    value = (value as Fields)[key];
  }
  return value;
}

/** Makes missing parents: a list for a number, an object for a name. */
export function setAt<T>(root: T, [key, ...rest]: Path, value: unknown): T {
  if (key === undefined) return value as T;
  const child = setAt(getAt(root, [key]), rest, value);
  if (typeof key === "number") {
    const list = Array.isArray(root) ? [...root] : [];
    list[key] = child;
    return list as T;
  }
  const object: Fields = { ...(isObject(root) ? root : {}), [key]: child };
  if (child === undefined) delete object[key];
  return object as T;
}

export function writeAll<T>(root: T, writes: readonly Write[]): T {
  return writes.reduce((value, write) => setAt(value, write.path, write.value), root);
}

/** The path joined with dots, as the server names fields: `address.city`. */
export function nameOf(path: Path): string {
  return path.map((key) => String(key).replace(/[.*\\]/g, "\\$&")).join(".");
}

/** Whether two names are one field, or one lies inside the other. */
export function overlaps(one: string, other: string): boolean {
  return one === other || one.startsWith(`${other}.`) || other.startsWith(`${one}.`);
}

/** Ends the name of a change or a mark that is about a list's rows, and not about the fields in them. */
export const LIST_ITSELF = ".*";

export function fieldNameOf(name: string): string {
  return name.endsWith(LIST_ITSELF) ? name.slice(0, -LIST_ITSELF.length) : name;
}
