import { spell } from "../lib/pointer.js";
import { html } from "../lib/preact.js";
import { findKind, findRule } from "../lib/session.js";
import { counted, listed } from "../lib/words.js";
import { Badge, Icon, instead } from "./basics.js";
import { ask, Choices } from "./overlays.js";

/** @type {(finding: Finding) => boolean} */
export const isError = (finding) => finding.severity === "error";

/** @param {{rule: Rule}} props */
export const RuleText = ({ rule }) => html`<dl class="facts">
  <dt>Why</dt><dd>${rule.reason}</dd>
  <dt>What to do</dt><dd>${rule.remedy}</dd>
  <dt>Source</dt>
  <dd>${/^https:\/\/\S+$/.test(rule.source) ? html`<a href=${rule.source} target="_blank" rel="noreferrer">${rule.source}</a>` : rule.source}</dd>
  <dt>Applies to</dt><dd>${listed(rule.kinds.map((kind) => findKind(kind)?.title ?? kind)) || "Every kind"}</dd>
  <dt>Severity</dt>
  <dd>${rule.severity === "warning" ? "A warning" : `An error that ${rule.waivable ? "a pool can waive" : "cannot be waived"}`}</dd>
</dl>`;

/**
 * A plain click explains the rule in place, so that nobody has to leave a draft.
 * @param {{id?: string}} props
 */
function RuleLink({ id }) {
  const rule = findRule(id);
  if (!rule) return null;
  const explain = () =>
    ask(rule.id, (close) => html`<${RuleText} rule=${rule} /><${Choices} close=${close} label="Close" />`);
  /** @param {MouseEvent} event */
  const onClick = (event) => event.ctrlKey || event.metaKey || instead(explain)(event);
  return html`<a class="rule" href="#/rules/${rule.id}" onClick=${onClick}>${rule.id}</a>`;
}

/** @param {{finding: Finding, place?: Markup, children?: Markup}} props */
export const Note = ({ finding, place, children }) => html`<li class="finding ${finding.severity}">
  <${Icon} name=${finding.severity} />
  <div>
    <p><span class="unseen">${finding.severity}: </span>${place}${finding.message}</p>
    <div class="remedies">${children}<${RuleLink} id=${finding.rule} /></div>
  </div>
</li>`;

/** @param {Finding} finding */
export function placeOf({ file, line, pool, pointer }) {
  return [file && (line ? `${file}:${line}` : file), pool, spell(pointer)].filter(Boolean).join(" · ");
}

/**
 * A read-only list of findings, without buttons for fixes.
 * @param {{findings: Finding[]}} props
 */
export const Notes = ({ findings }) =>
  findings.length > 0 &&
  html`<ul class="findings">
    ${findings.map((finding) => html`<${Note} finding=${finding} place=${html`<span class="place">${placeOf(finding)}</span>`} />`)}
  </ul>`;

/** @param {{findings: Finding[]}} props */
export function Tally({ findings }) {
  const errors = findings.filter(isError).length;
  const warnings = findings.length - errors;
  return html`<span class="badges">
    ${errors > 0 && html`<${Badge} tone="danger">${counted(errors, "error")}<//>`}
    ${warnings > 0 && html`<${Badge} tone="warning">${counted(warnings, "warning")}<//>`}
    ${findings.length === 0 && html`<${Badge} tone="good"><${Icon} name="check" />Valid<//>`}
  </span>`;
}
