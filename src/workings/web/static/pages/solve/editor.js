// The problem as a form and as TOML, with the buttons that replace it.

import { useAddress } from "../../address.js";
import { call } from "../../calls.js";
import { Complaint } from "../../results.js";
import { html, useState } from "../../ui.js";
import { changeDraft, fromValues, redo, replaceDraft, undo } from "./drafts.js";
import { Form } from "./form.js";

const TABS = { form: "Form", text: "TOML" };

function download(name, text) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "application/toml" }));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href));
}

function Actions({ kind, draft }) {
  const [error, setError] = useState();
  async function drawAnother() {
    try {
      replaceDraft(kind, fromValues(await call(`api/forms/${kind}/${Math.floor(Math.random() * 1e6)}`)));
      setError(undefined);
    } catch (failure) {
      setError(failure);
    }
  }
  return html`
    <button type="button" onClick=${drawAnother}>Another example</button>
    <button type="button" onClick=${() => replaceDraft(kind, { source: "form", values: {} })}>Clear</button>
    <button type="button" disabled=${!draft.before} onClick=${() => undo(kind)}>Undo</button>
    ${draft.after && html`<button type="button" onClick=${() => redo(kind)}>Redo</button>`}
    <${Complaint} error=${error} />
  `;
}

function TextTab({ kind, draft, reply }) {
  const isBehind = draft.source === "form" && reply?.text !== draft.text;
  const error = draft.source === "text" && reply?.error;
  return html`
    <textarea
      class="toml"
      aria-label="Problem, in TOML"
      aria-invalid=${error ? "true" : undefined}
      aria-describedby="toml-slip"
      rows=${Math.min(draft.text.split("\n").length + 3, 30)}
      spellcheck=${false}
      autocapitalize="off"
      readonly=${isBehind}
      value=${draft.text}
      onInput=${(event) => changeDraft(kind, { source: "text", text: event.target.value })}
    />
    <p id="toml-slip" class="error toml">${error}</p>
    <button type="button" disabled=${isBehind} onClick=${() => download(`${kind}.toml`, draft.text)}>Download</button>
  `;
}

function FormTab({ kind, widgets, draft, reply }) {
  if (draft.source === "text" && reply?.form === null) {
    return html`
      <p>What you typed under TOML cannot be shown as a form yet. It is kept there.</p>
      <button type="button" onClick=${() => replaceDraft(kind, { source: "form" })}>Go back to the last form</button>
    `;
  }
  return html`
    <div inert=${draft.source === "text" && !reply}>
      <${Form}
        key=${kind}
        widgets=${widgets}
        values=${draft.values}
        given=${draft.given}
        slips=${reply?.slips ?? []}
        onChange=${(values) => changeDraft(kind, { source: "form", values })}
        onReplace=${(values) => replaceDraft(kind, { source: "form", values })}
      />
    </div>
  `;
}

/** `reply` is what the server said of this very draft, once it has. */
export function Editor(problem) {
  const [tab, setTab] = useAddress("tab", "form");
  const current = Object.hasOwn(TABS, tab) ? tab : "form";
  const button = ([name, title]) =>
    html`<button type="button" aria-pressed=${name === current} onClick=${() => setTab(name)}>${title}</button>`;
  return html`
    <section class="card editor" aria-label="The problem">
      <div class="bar" data-unsaved>
        <div class="switch" role="group" aria-label="Show the problem as">${Object.entries(TABS).map(button)}</div>
        <div class="actions"><${Actions} ...${problem} /></div>
      </div>
      <${current === "form" ? FormTab : TextTab} ...${problem} />
    </section>
  `;
}
