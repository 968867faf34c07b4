// The rendered file, with its copy button, download button and curl command.

import { isProblem, stackPath, withQuery } from "../lib/api.js";
import { html, useMemo, useState } from "../lib/preact.js";
import { TYPING_PAUSE_MS, useLoad } from "../lib/state.js";
import { reason } from "../lib/words.js";
import { Card, Icon, Switch } from "./basics.js";
import { announce } from "./overlays.js";

const LAYOUTS = { "": "Default layout", root: "Root module", module: "Child module", fragment: "Fragment" };
const LONGEST_COLOURED = 100_000;
const TOKENS =
  /(?<key>"(?:[^"\\\n]|\\.)*"(?=:)|\b[\w-]+(?= +=))|(?<text>"(?:[^"\\\n]|\\.)*")|(?<value>\b(?:\d[\d.]*|true|false|null)\b)|(?<word>^[a-z]+\b)|\w+|[^]/gm;

/** @param {string} source */
function coloured(source) {
  if (source.length > LONGEST_COLOURED) return source;
  return Array.from(source.matchAll(TOKENS), ({ 0: token, groups = {} }) => {
    const role = Object.keys(groups).find((name) => groups[name]);
    return role ? html`<span class="token-${role}">${token}</span>` : token;
  });
}

/** @param {{text?: string, label?: string, mayCopy?: () => Promise<boolean>}} props */
export function CopyButton({ text, label = "Copy", mayCopy }) {
  const copy = async () => {
    if (mayCopy && !(await mayCopy())) return;
    try {
      await navigator.clipboard.writeText(text ?? "");
      announce("Copied.");
    } catch {
      announce("The browser blocked copying, perhaps because the page is not on HTTPS. Select the text instead.");
    }
  };
  return html`<button type="button" aria-label=${label} disabled=${text === undefined} onClick=${copy}><${Icon} name="copy" />Copy</button>`;
}

/** @param {import("../lib/api.js").Download} file */
function save({ name, text }) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  URL.revokeObjectURL(href);
}

/** @type {(stack: string, layout: string, format: string) => string} */
function curlLine(stack, layout, format) {
  const path = withQuery(`v1/${stackPath(stack)}/render`, { layout, format: format === "hcl" ? format : null });
  // As the server names it, so that a stack named main overwrites no main.tf.
  const file = `${stack}.pools.tf${format === "hcl" ? "" : ".json"}`;
  return `curl -fsS -H "Authorization: Bearer $POOLSMITH_TOKEN" -o ${file} '${new URL(path, document.baseURI)}'`;
}

/**
 * @param {object} props
 * @param {string} props.stack
 * @param {(query: Query) => Promise<import("../lib/api.js").Download>} props.render
 * @param {unknown[]} props.inputs What `render` depends on.
 * @param {string} props.advice
 */
export function Terraform({ stack, render, inputs, advice }) {
  const [layout, setLayout] = useState("");
  const [format, setFormat] = useState("json");
  const { data, error, isFresh } = useLoad(
    () => render({ layout, format, preview: true }),
    [...inputs, layout, format],
    TYPING_PAUSE_MS,
  );
  const file = isFresh && !error ? data : undefined;
  /** A stored file that leaves the page may be applied, so the server must know of it first. */
  const take = async () => {
    try {
      if (file?.revision) await render({ layout, format, revision: file.revision });
      return true;
    } catch (refusal) {
      announce(reason(refusal));
      return false;
    }
  };
  const code = useMemo(() => coloured(data?.text ?? ""), [data?.text]);
  const curl = /^[a-z0-9][a-z0-9_-]*$/.test(stack) && curlLine(stack, layout, format);
  const formats = html`<${Switch} label="Format" options=${{ json: ".tf.json", hcl: "HCL" }} value=${format} onChange=${setFormat} />`;
  return html`<${Card} title="Terraform" aside=${formats}>
    <div class="toolbar">
      <select aria-label="Layout" value=${layout} onChange=${(/** @type {Typed} */ event) => setLayout(event.currentTarget.value)}>
        ${Object.entries(LAYOUTS).map(([value, label]) => html`<option value=${value}>${label}</option>`)}
      </select>
      <${CopyButton} text=${file?.text} label="Copy the file" mayCopy=${take} />
      <button type="button" disabled=${!file} onClick=${async () => file && (await take()) && save(file)}><${Icon} name="download" />Download</button>
    </div>
    ${
      error
        ? html`<p class="placeholder">${isProblem(error, "rules-broken", "unrenderable") && "There is no file until this is fixed. "}${reason(error)}</p>`
        : html`<pre class="code" tabindex="0" role="group" aria-label="Rendered file" aria-busy=${!isFresh}>${code}</pre>`
    }
    ${curl && html`<div class="command"><code>${curl}</code><${CopyButton} text=${curl} label="Copy the curl line" /></div>`}
    <p class="help">${advice}</p>
  <//>`;
}
