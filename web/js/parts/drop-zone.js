import { html, useState } from "../lib/preact.js";
import { Icon, instead } from "./basics.js";

/** @param {{onFile: (file: File) => void, onMany: () => void, title: string, children: Markup}} props */
export function DropZone({ onFile, onMany, title, children }) {
  const [isOver, setOver] = useState(false);
  /** @param {DragEvent} event */
  const onDrop = (event) => {
    event.preventDefault();
    setOver(false);
    const [file, ...more] = event.dataTransfer?.files ?? [];
    if (more.length > 0) onMany();
    else if (file) onFile(file);
  };
  /** @param {Typed} event */
  const onChange = ({ currentTarget: input }) => {
    if (input.files?.[0]) onFile(input.files[0]);
    // So that the same file can be chosen again once it is fixed.
    input.value = "";
  };
  return html`<label class="drop-zone ${isOver ? "over" : ""}" onDragOver=${instead(() => setOver(true))} onDragLeave=${() => setOver(false)} onDrop=${onDrop}>
    <${Icon} name="upload" />
    <strong>${title}</strong>
    <span class="help">${children}</span>
    <input class="unseen" type="file" onChange=${onChange} />
  </label>`;
}
