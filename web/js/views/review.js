// Takes a Terraform plan, and shows what it does to each pool.

import { call } from "../lib/api.js";
import { html, useState } from "../lib/preact.js";
import { findKind } from "../lib/session.js";
import { useAction } from "../lib/state.js";
import { counted } from "../lib/words.js";
import { Badge, Card, Failure, Heading } from "../parts/basics.js";
import { DropZone } from "../parts/drop-zone.js";
import { Notes, Tally } from "../parts/findings.js";
import { Changes, ImpactBadge } from "../parts/impact.js";

/** A larger plan would make the page too slow to read. */
const MOST_POOLS = 200;

/** @type {(pool: ReviewedPool) => number} */
const gravity = (pool) =>
  4 * Number(pool.destructive) +
  2 * Number(pool.findings.some(({ severity }) => severity === "error")) +
  Number(pool.nodes_cycled);

/** @param {{pool: ReviewedPool}} props */
const PlannedPool = ({ pool }) => html`<li>
  <div class="spread">
    <span><strong>${pool.address}</strong> <span class="help">${findKind(pool.kind)?.title}</span></span>
    <${ImpactBadge} impact=${pool} />
  </div>
  ${pool.reason && html`<p class="help">${pool.reason}</p>`}
  <${Changes} changes=${pool.changes} />
  <${Notes} findings=${pool.findings} />
</li>`;

/** @param {{drift: Drift}} props */
const DriftedPool = ({ drift }) => html`<li>
  <div class="spread">
    <strong>${drift.address}</strong>
    <${Badge} tone=${drift.undone ? "warning" : ""}>${drift.undone ? "This apply undoes it" : "This apply leaves it"}<//>
  </div>
  ${drift.deleted && html`<p class="help">The pool was deleted.</p>`}
  <${Changes} changes=${drift.changes} />
</li>`;

/** @param {{file: string, review: Review}} props */
function Report({ file, review: { pools, findings, findings_truncated, drift, unchecked } }) {
  const noteworthy = pools
    .filter((pool) => pool.action !== "none" || pool.reason || pool.findings.length > 0)
    .toSorted((one, other) => gravity(other) - gravity(one));
  const destroyed = pools.filter((pool) => pool.destructive).length;
  const quiet = pools.length - noteworthy.length;
  /** @type {<T>(title: string, all: T[], item: (one: T) => Markup) => Markup} */
  const list = (title, all, item) =>
    all.length > 0 &&
    html`<${Card} title=${title}>
      <ul class="impacts">${all.slice(0, MOST_POOLS).map(item)}</ul>
      ${all.length > MOST_POOLS && html`<p class="help">And ${all.length - MOST_POOLS} more. poolsmith review lists them all.</p>`}
    <//>`;
  const verdict = html`<span class="badges">
    ${destroyed > 0 && html`<${Badge} tone="danger">Deletes ${counted(destroyed, "running pool")}<//>`}
    <${Tally} findings=${findings} />
  </span>`;
  return html`<${Card} title="${counted(pools.length, "pool")} in ${file}" aside=${verdict}>
      <${Notes} findings=${findings.filter(({ address }) => !address)} />
      <p class="help">
        ${`The plan changes ${counted(pools.filter(({ action }) => action !== "none").length, "pool")}.`}
        ${quiet > 0 && ` There is nothing to say about ${counted(quiet, "pool")}.`}
        ${findings_truncated && " There are more findings than are shown."}
      </p>
    <//>
    ${list("Pools", noteworthy, (pool) => html`<${PlannedPool} pool=${pool} />`)}
    ${list("Changed outside Terraform", drift, (one) => html`<${DriftedPool} drift=${one} />`)}
    ${list("Not checked", unchecked, ({ address, reason }) => html`<li><strong>${address}</strong><p class="help">${reason}</p></li>`)}`;
}

export function ReviewView() {
  const [result, setResult] = useState(/** @type {{file: string, review: Review} | null} */ (null));
  const upload = useAction();
  /** @param {File} file */
  const onFile = (file) =>
    upload.run(async () => {
      setResult(null);
      setResult({ file: file.name, review: await call("POST", "review", { body: file }) });
    });
  const onMany = () => upload.run(() => Promise.reject("Drop one plan at a time."));
  return html`<${Heading} title="Review a plan" about="See what an apply destroys, what it rolls, and what the cloud will refuse." />
    <div class="stacked">
      <${DropZone} title="Drop a plan here, or choose one" onFile=${onFile} onMany=${onMany}>
        Make it with <code>terraform show -json tfplan ${">"} plan.json</code>. The server keeps none of it.
      <//>
      ${upload.isBusy && html`<p class="loading" aria-busy="true">Reading…</p>`}
      <${Failure} error=${upload.error} />
      ${result && html`<${Report} ...${result} />`}
    </div>`;
}
