// Writes that may destroy a pool. Each gets a dry run first, and the user confirms what it would destroy.

import { call, isProblem, onlyAt, orMissing, poolPath, read, stackPath } from "../lib/api.js";
import { html, useState } from "../lib/preact.js";
import { go, links } from "../lib/router.js";
import { findKind } from "../lib/session.js";
import { useAction } from "../lib/state.js";
import { listed } from "../lib/words.js";
import { Failure, Input, instead } from "./basics.js";
import { Impacts } from "./impact.js";
import { announce, ask, Choices } from "./overlays.js";

export const DRY_RUN = { dry_run: true, allow_destroy: true };
const MOST_NAMES_IN_URL = 40;

/** @type {(reply: Json) => PoolImpact[]} */
const impactsOf = (reply) => reply.impact?.pools ?? reply.pools ?? [];

/**
 * The verdict in the reply to a dry run, whether or not that was refused for its findings.
 * @type {(reply: Promise<Json>) => Promise<Verdict>}
 */
export async function verdictOf(reply) {
  const body = await reply.catch((error) => {
    if (isProblem(error, "rules-broken")) return error.body;
    throw error;
  });
  return {
    findings: body.findings ?? [],
    impacts: impactsOf(body),
    values: body.values,
    truncated: body.findings_truncated,
  };
}

/**
 * Whether an earlier save allowed all that a write destroys. Only a protected stack keeps track of that.
 * @type {(stack: string, send: (query: Query) => Promise<Json>) => Promise<boolean>}
 */
async function isAllowedAlready(stack, send) {
  if (!(await read(stackPath(stack)).catch(orMissing))?.is_protected) return false;
  try {
    await send({ dry_run: true });
    return true;
  } catch (error) {
    if (isProblem(error, "destroy-not-allowed")) return false;
    throw error;
  }
}

/**
 * Gives the reply to the write, or null if the user cancelled.
 * @param {string} stack
 * @param {(query: Query) => Promise<Json>} send
 * @param {() => void} [duplicate] Offered in place of the destruction.
 */
export async function writeWithConfirmation(stack, send, duplicate) {
  const destroyed = impactsOf(await send(DRY_RUN)).filter((impact) => impact.destructive);
  if (destroyed.length === 0 || (await isAllowedAlready(stack, send))) return send({});
  const names = destroyed.map(({ name }) => name);
  const answer = await ask(
    `This destroys ${listed(names)}`,
    (close) => html`
      <p>On the next apply, Terraform deletes the running nodes, and every pod on them is evicted.</p>
      <${Impacts} impacts=${destroyed} />
      ${duplicate && html`<p>It is safer to save your edit as a new pool beside this one, move the workloads, and then delete the old pool.</p>`}
      <${Choices} close=${close}>
        ${duplicate && html`<button onClick=${() => close("duplicate")}>Duplicate under a new name</button>`}
        <button class="danger" onClick=${() => close("destroy")}>Save and destroy</button>
      <//>`,
  );
  if (answer === "duplicate") duplicate?.();
  if (answer !== "destroy") return null;
  return send({ allow_destroy: names.length > MOST_NAMES_IN_URL || allowDestroyValue(names) });
}

/**
 * The comma keeps a pool that is named `true` or `false` from being read as that word.
 * @type {(names: string[]) => string}
 */
export const allowDestroyValue = (names) => names.join(",").replace(/^(true|false)$/, "$1,$1");

/**
 * For `catch`. Rewords a `stale` problem, as the server's message is meant for API clients.
 * @param {unknown} error
 */
function explainStale(error) {
  if (!isProblem(error, "stale")) throw error;
  throw new Error("Someone else changed this pool meanwhile. Reload the page to see what they did.", { cause: error });
}

/**
 * @param {{stack: string, name: string}} pool
 * @param {number} revision The version to restore.
 * @param {number | null} current The pool's revision now, or null if it is deleted.
 */
export async function rollBack({ stack, name }, revision, current) {
  const request = { body: { revision }, headers: onlyAt(current) };
  const stored = await writeWithConfirmation(stack, (query) =>
    call("POST", `${poolPath(stack, name)}/rollback`, { ...request, query }),
  ).catch(explainStale);
  if (!stored) return;
  announce(current === null ? `Restored ${name}.` : `Rolled ${name} back to revision ${revision}.`);
  go(links.pool(stack, name));
}

/**
 * @param {string} stack
 * @param {number} revision
 */
export async function rollBackStack(stack, revision) {
  /** @param {Query} query */
  const send = (query) => call("POST", `${stackPath(stack)}/rollback`, { body: { revision }, query });
  const impacts = impactsOf(await send(DRY_RUN));
  const answer = await ask(
    `Roll ${stack} back to revision ${revision}?`,
    (close) => html`<p>Its pools and settings are stored anew as they were then.</p>
      <${Impacts} impacts=${impacts.filter(({ action, changes }) => action !== "none" || changes.length > 0)} />
      <${Choices} close=${close}><button class="primary" onClick=${() => close("yes")}>Roll back</button><//>`,
  );
  if (!answer || !(await writeWithConfirmation(stack, send))) return;
  go(links.stack(stack));
  announce(`Rolled ${stack} back to revision ${revision}.`);
}

/** @param {{pool: StoredPool, close: () => void}} props */
function Removal({ pool, close }) {
  const { stack, name, revision } = pool;
  const [keep, setKeep] = useState(false);
  const [message, setMessage] = useState("");
  const action = useAction();
  const remove = async () => {
    /** @param {Query} query */
    const send = (query) =>
      call("DELETE", poolPath(stack, name), { query: { keep, message, ...query }, headers: onlyAt(revision) }).catch(
        explainStale,
      );
    // Until a rename is applied, the pool runs under its old name.
    const destroyed = impactsOf(await send(DRY_RUN)).filter((impact) => impact.action === "destroy");
    await send(keep ? {} : { allow_destroy: allowDestroyValue([name, ...destroyed.map((impact) => impact.name)]) });
    go(links.stack(stack));
    const undo = () => rollBack(pool, revision, null).catch((error) => announce(error.message));
    announce(`${keep ? "Released" : "Deleted"} ${name}.`, html`<button onClick=${undo}>Undo</button>`);
  };
  /** @type {(keeps: boolean, title: string, text: string) => Markup} */
  const option = (keeps, title, text) => html`<label class="tick option">
    <input type="radio" name="removal" checked=${keep === keeps} onChange=${() => setKeep(keeps)} />
    <span><strong>${title}</strong><span class="help">${text}</span></span>
  </label>`;
  const options = findKind(pool.kind)?.data_source
    ? html`<p>It only looks nodes up, so deleting it touches none of them.</p>`
    : [
        option(false, "Destroy it", "The next apply deletes the pool and its nodes."),
        option(true, "Release it", "Terraform forgets the pool and leaves it running."),
      ];
  return html`<form class="stacked" onSubmit=${instead(() => action.run(remove))}>
    ${options}
    <${Input} label="Message" placeholder="Why? (optional)" maxlength="2000" value=${message} onChange=${setMessage} />
    <p class="help">Its history stays, and you can restore it from there.</p>
    <${Failure} error=${action.error} />
    <${Choices} close=${close}><button class="danger">${keep ? "Release pool" : "Delete pool"}</button><//>
  </form>`;
}

/** @param {StoredPool} pool */
export const askToDelete = (pool) =>
  ask(`Delete ${pool.name}?`, (close) => html`<${Removal} pool=${pool} close=${close} />`);
