import { useDraft } from "../editor/draft.js";
import { Editor } from "../editor/editor.js";
import { Fields, isFoundBy } from "../form/fields.js";
import { call, onlyAt, read, stackPath } from "../lib/api.js";
import { html } from "../lib/preact.js";
import { go, links } from "../lib/router.js";
import { catalogue } from "../lib/session.js";
import { useAction, useLoad } from "../lib/state.js";
import { Card, Failure, Heading, Loaded } from "../parts/basics.js";
import { announce, confirmDanger } from "../parts/overlays.js";
import { DRY_RUN, verdictOf } from "../parts/writes.js";

const DELETION = "Its settings are deleted. The history of its pools stays.";

/** @param {{stored: Stack}} props */
function SettingsForm({ stored }) {
  const { name } = stored;
  const path = stackPath(name);
  const fields = catalogue.fields.settings.map((field) => ({ ...field, common: true }));
  const draft = useDraft({
    stack: name,
    stored,
    fields,
    read: () => read(path),
    check: (body) => verdictOf(call("PUT", path, { body, query: DRY_RUN })),
    write: (body, revision, query) => call("PUT", path, { body, query, headers: onlyAt(revision) }),
  });
  const deletion = useAction();
  const remove = async () => {
    if (!(await confirmDanger(`Delete ${name}?`, DELETION, "Delete stack"))) return;
    await call("DELETE", path);
    go(links.home);
    announce(`Deleted ${name}.`);
  };
  /** @param {string} search */
  const form = (search) => html`<div class="card fields">
    <${Fields} fields=${fields} value=${draft.value} at="" search=${search} />
    ${!fields.some((field) => isFoundBy(field, search)) && html`<p class="help">No setting matches “${search}”.</p>`}
  </div>`;
  const side = html`<${Card} title="Delete this stack">
    <p class="help">Only a stack without pools can be deleted, and only once their deletion has been applied.</p>
    <${Failure} error=${deletion.error} />
    <div><button class="cautious" disabled=${stored.pool_count > 0} onClick=${() => deletion.run(remove)}>Delete stack</button></div>
  <//>`;
  return html`<${Editor} draft=${draft} onSave=${draft.save} side=${side}>${form}<//>`;
}

/** @param {{stack: string}} props */
export function SettingsView({ stack }) {
  const loading = useLoad(() => read(stackPath(stack)), []);
  return html`<${Heading} title="Settings" trail=${[[stack, links.stack(stack)]]} about="They apply to every pool in ${stack}." />
    <${Loaded} from=${loading}>${(/** @type {Stack} */ stored) => html`<${SettingsForm} stored=${stored} />`}<//>`;
}
