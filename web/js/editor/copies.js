// Drafts that start from another pool: a duplicate, a conversion to another cloud, or an imported one.

import { call, poolPath, read } from "../lib/api.js";
import { get, set } from "../lib/pointer.js";
import { html } from "../lib/preact.js";
import { go, links } from "../lib/router.js";
import { catalogue, findKind } from "../lib/session.js";
import { useAction } from "../lib/state.js";
import { Failure } from "../parts/basics.js";
import { KindCard } from "../parts/kinds.js";
import { ask, Choices } from "../parts/overlays.js";
import { editable } from "./draft.js";

/** @typedef {{start: JsonObject, losses?: Finding[]}} Beginning */

/** A draft on its way to the next view. After a reload, the stored pool of that name is shown instead. */
let carried = /** @type {{link: string, beginning: Beginning} | null} */ (null);

/**
 * Opens the form on a pool that is not stored.
 * @type {(stack: string, from: string, beginning: Beginning) => void}
 */
export function startDraft(stack, from, beginning) {
  carried = { link: links.create({ stack, from }, beginning.start.kind), beginning };
  go(carried.link);
}

/**
 * Opens the form on a stored pool, with `start` as an unsaved edit of it.
 * @type {(stack: string, start: JsonObject) => void}
 */
export function startEdit(stack, start) {
  carried = { link: links.pool(stack, start.name), beginning: { start } };
  go(carried.link);
}

/**
 * Gives that edit only once, so that a later visit shows the pool as stored.
 * @type {(stack: string, name: string) => JsonObject | undefined}
 */
export function takeEdit(stack, name) {
  if (carried?.link !== links.pool(stack, name)) return undefined;
  const { start } = carried.beginning;
  carried = null;
  return start;
}

/** @type {(stack: string, pool: JsonObject) => void} */
export const startCopy = (stack, pool) => startDraft(stack, pool.name, duplicate(pool));

/** @param {{stack: string, pool: JsonObject, close: () => void}} props */
function Targets({ stack, pool, close }) {
  const action = useAction();
  const targets = catalogue.kinds.filter(({ kind, convertible }) => convertible && kind !== pool.kind);
  /** @param {Kind} target */
  const choose = ({ kind }) =>
    action.run(async () => startDraft(stack, pool.name || "draft", await convert(pool, kind)));
  return html`<p>You get a draft with the same size and the nearest machine, and a list of what did not carry over. Nothing that is stored changes.</p>
    <div class="kinds">${targets.map((target) => html`<${KindCard} kind=${target} onClick=${() => choose(target)} />`)}</div>
    <${Failure} error=${action.error} />
    <${Choices} close=${close} />`;
}

/** @type {(stack: string, pool: JsonObject) => Promise<unknown>} */
export const askForCloud = (stack, pool) =>
  ask("Copy to another cloud", (close) => html`<${Targets} stack=${stack} pool=${pool} close=${close} />`);

/**
 * `web` becomes `web2`, and `web2` becomes `web3`: a digit is allowed in every cloud's names.
 * @type {(name: string) => string}
 */
const nextName = (name) => name.replace(/\d{0,9}$/, (digits) => String(Number(digits || 1) + 1));

/** @type {(pool: JsonObject) => Beginning} */
function duplicate(pool) {
  const inCloud = findKind(pool.kind)?.name_argument;
  let copy = pool;
  for (const pointer of ["/name", ...(inCloud ? [`/spec/${inCloud.replaceAll(".", "/")}`] : [])]) {
    const name = get(copy, pointer);
    if (typeof name === "string") copy = set(copy, pointer, nextName(name));
  }
  // These two would make the copy take over the original's nodes.
  return { start: set(set(copy, "/terraform/import_id", undefined), "/terraform/moved_from", undefined) };
}

/** @type {(source: JsonObject, to: string) => Promise<Beginning>} */
async function convert(source, to) {
  const { pool, findings } = await call("POST", "convert", { query: { to }, body: source });
  return { start: { ...editable(pool, catalogue.fields.pool), name: nextName(pool.name) }, losses: findings };
}

/** @type {(kind: string, stack: string, from: string) => Promise<Beginning>} */
export async function copyOf(kind, stack, from) {
  if (carried?.link === links.create({ stack, from }, kind)) return carried.beginning;
  const source = editable(await read(poolPath(stack, from)), catalogue.fields.pool);
  return source.kind === kind ? duplicate(source) : convert(source, kind);
}
