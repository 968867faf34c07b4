import { withQuery } from "../lib/api.js";
import { html } from "../lib/preact.js";
import { links } from "../lib/router.js";
import { may } from "../lib/session.js";
import { Badge, Icon } from "./basics.js";

/** @param {{stack: Stack}} props */
export function StackBadges({ stack: { revision, applied_revision: applied, is_protected } }) {
  const [tone, text] =
    applied == null
      ? ["", "No apply reported"]
      : applied < revision
        ? ["warning", "Saved, not applied"]
        : ["good", "Applied"];
  return html`<span class="badges">
    ${is_protected && html`<${Badge}><${Icon} name="lock" />Protected<//>`}
    <${Badge} tone=${tone}>${text}<//>
  </span>`;
}

/** @param {{stack?: string}} props */
export const NewPoolButtons = ({ stack }) =>
  may("editor") &&
  html`<a class="button" href=${withQuery("#/import", { stack })}><${Icon} name="upload" />Import</a>
    <a class="button primary" href=${links.create({ stack })}><${Icon} name="plus" />New pool</a>`;
