// A stored document while it is being edited: checking it as it changes, and saving it without overwriting others' edits.

import { credential, isProblem, orMissing } from "../lib/api.js";
import { diff, merge } from "../lib/diff.js";
import { equal, isContainer, keysOf } from "../lib/json.js";
import { html, useState } from "../lib/preact.js";
import { TYPING_PAUSE_MS, useLoad, useShared } from "../lib/state.js";
import { When } from "../parts/basics.js";
import { Changes } from "../parts/impact.js";
import { announce, ask, Choices } from "../parts/overlays.js";
import { writeWithConfirmation } from "../parts/writes.js";

/**
 * The part of a reply that can be edited, without the fields that are empty.
 * @type {(reply: JsonObject, fields: Field[]) => JsonObject}
 */
export function editable(reply, fields) {
  /** @type {(field: Field) => boolean} */
  const saysSomething = ({ name, default: usual }) => {
    const value = reply[name];
    if (isContainer(value)) return name === "spec" || keysOf(value).length > 0;
    return value != null && value !== "" && value !== usual;
  };
  return Object.fromEntries(fields.filter(saysSomething).map(({ name }) => [name, reply[name]]));
}

/** @type {(theirs: JsonObject | null, changes: Change[]) => Promise<"merge" | "discard" | undefined>} */
const askAboutConflict = (theirs, changes) =>
  ask(
    theirs ? "Someone else saved meanwhile" : "Someone else deleted this meanwhile",
    (close) => html`
      ${
        theirs &&
        html`
        <p><strong>${theirs.updated_by}</strong> saved revision ${theirs.revision} <${When} time=${theirs.updated_at} />${theirs.message ? `: “${theirs.message}”` : "."}</p>
        <${Changes} changes=${changes} />
        <p>You can put your edits on top of theirs, look at the result, and save again. Where you both changed a value, yours is kept.</p>`
      }
      ${!theirs && html`<p>Your edits are still here, and saving them creates it again.</p>`}
      <${Choices} close=${close}>
        ${theirs && html`<button onClick=${() => close("discard")}>Discard my edits</button>`}
        <button class="primary" onClick=${() => close("merge")}>${theirs ? "Merge my edits" : "Keep my edits"}</button>
      <//>`,
  );

/**
 * @typedef {object} Source
 * @property {string} stack
 * @property {JsonObject | null} stored The reply that the draft starts from, or null for something new.
 * @property {JsonObject} [start] What something new starts as, or an edit of `stored` to start with.
 * @property {boolean} [isCopy] `start` may hold work that is stored nowhere.
 * @property {Field[]} fields
 * @property {() => Promise<JsonObject>} read
 * @property {(value: JsonObject, revision: number | null, query: Query) => Promise<JsonObject>} write
 * @property {(value: JsonObject) => Promise<Verdict>} check
 */

/** @param {Source} source */
export function useDraft(source) {
  const [stored, setStored] = useState(source.stored);
  const base = stored ? editable(stored, source.fields) : (source.start ?? {});
  const [value, setValue] = useState(source.start ?? base);
  const isEdited = !equal(value, base) || (!stored && source.isCopy === true);
  const inputs = [value, stored, source.stack, useShared(credential).token];
  const verdict = useLoad(() => source.check(value), inputs, TYPING_PAUSE_MS);

  /** @type {(revision: number | null, message: string, duplicate?: () => void) => Promise<JsonObject | null>} */
  const saveAt = async (revision, message, duplicate) => {
    /** @param {Query} query */
    const send = (query) => source.write(value, revision, { ...query, message });
    try {
      return await (stored && !isEdited ? send({}) : writeWithConfirmation(source.stack, send, duplicate));
    } catch (error) {
      if (!isProblem(error, "stale") || !source.stored) throw error;
    }
    const theirs = await source.read().catch(orMissing);
    const current = theirs ? editable(theirs, source.fields) : base;
    // A write to any pool also raises the stack's revision. That is not a conflict if the settings are unchanged.
    if (theirs && theirs.revision !== revision && equal(base, current))
      return saveAt(theirs.revision, message, duplicate);
    const answer = await askAboutConflict(theirs, diff(base, current));
    if (answer) {
      setStored(theirs);
      setValue(answer === "merge" ? merge(base, value, current) : current);
    }
    return null;
  };

  /** @type {(message: string, duplicate?: () => void) => Promise<JsonObject | null>} */
  const save = async (message, duplicate) => {
    const reply = await saveAt(stored?.revision ?? null, message, duplicate);
    if (!reply) return null;
    announce(reply.revision === stored?.revision ? "Nothing changed." : `Saved as revision ${reply.revision}.`);
    setStored(reply);
    // Take the server's normalised document, and keep whatever was typed during the request.
    setValue((latest) => merge(value, latest, editable(reply, source.fields)));
    return reply;
  };

  return { stored, value, setValue, isEdited, verdict, save };
}

/** @typedef {ReturnType<typeof useDraft>} Draft */
