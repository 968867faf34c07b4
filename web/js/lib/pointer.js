// JSON Pointers, and edits by pointer that leave the old document as it was.

import { child, isObject } from "./json.js";

/** @type {(pointer: string, key: string | number) => string} */
export const join = (pointer, key) => `${pointer}/${String(key).replaceAll("~", "~0").replaceAll("/", "~1")}`;

/** @type {(pointer: string) => string[]} */
export const steps = (pointer) =>
  pointer
    .split("/")
    .slice(1)
    .map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));

/** @type {(pointer: string) => string} */
export const parent = (pointer) => pointer.slice(0, Math.max(0, pointer.lastIndexOf("/")));

/** @type {(pointer: string, outer: string) => boolean} */
export const isWithin = (pointer, outer) => pointer === outer || pointer.startsWith(`${outer}/`);

/** @type {(document: Json, pointer: string) => Json} */
export const get = (document, pointer) => steps(pointer).reduce(child, document);

/** @type {(node: Json, path: string[], value: Json, inserts?: boolean) => Json} */
function write(node, [key, ...rest], value, inserts = false) {
  if (key === undefined) return value;
  const next = write(child(node, key), rest, value, inserts);
  if (Array.isArray(node)) {
    const index = key === "-" ? node.length : Number(key);
    return node.toSpliced(index, inserts && rest.length === 0 ? 0 : 1, ...(next === undefined ? [] : [next]));
  }
  const object = { ...(isObject(node) ? node : {}), [key]: next };
  if (next === undefined) delete object[key];
  return object;
}

/**
 * Makes the objects on the way. `undefined` removes.
 * @type {(document: Json, pointer: string, value: Json) => Json}
 */
export const set = (document, pointer, value) =>
  value === undefined && get(document, pointer) === undefined ? document : write(document, steps(pointer), value);

/** @type {(document: Json, patch: Operation[]) => Json} */
export const applyPatch = (document, patch) =>
  patch.reduce((before, operation) => {
    const { op, path } = operation;
    if (op === "remove") return set(before, path, undefined);
    if (op === "move")
      return write(set(before, operation.from, undefined), steps(path), get(before, operation.from), true);
    return op === "add" ? write(before, steps(path), operation.value, true) : set(before, path, operation.value);
  }, document);

/**
 * As Terraform would write the place: `taint[0].key`.
 * @type {(pointer: string) => string}
 */
export const spell = (pointer) =>
  steps(pointer.replace(/^\/spec(?=\/)/, ""))
    .map((step) => (/^\d+$/.test(step) ? `[${step}]` : `.${step}`))
    .join("")
    .replace(/^\./, "");
