// What all cards share: the head, the answer, and the working that folds away.

import { useAddress } from "../../address.js";
import { useCall } from "../../calls.js";
import { Drawn } from "../../drawn.js";
import { isSaving } from "../../saving.js";
import { useStore } from "../../store.js";
import { html } from "../../ui.js";

/** A whole number in the address, held within its range however the address was changed. */
export function useCount(name, least, most) {
  const [count, setCount] = useAddress(name, least);
  return [Math.min(Math.max(Math.round(count), least), most), setCount];
}

export function useIsOpen(model) {
  const [isOpen, setIsOpen] = useAddress(`open.${model.name}`, false);
  return [isOpen, () => setIsOpen(isOpen ? undefined : true)];
}

export function Card({ model, isWide, onHide, children }) {
  return html`
    <article class="card exhibit kind-${model.kind} ${isWide ? "wide" : ""}" data-model=${model.name}>
      <header>
        <h2>${model.title} <small>${model.name}</small></h2>
        <button type="button" class="quiet" onClick=${onHide} aria-label="Hide ${model.title}, ${model.name}" data-unsaved>Hide</button>
      </header>
      <p class="about">${model.about}</p>
      ${children}
    </article>
  `;
}

/** Quotations are set apart, or two right-to-left ones in a row would change places. */
export function Answer({ children: sentence }) {
  const isolated = (part) => (part.startsWith("“") ? html`<bdi dir="ltr">${part}</bdi>` : part);
  return html`<p class="card-answer">${sentence.split(/(“[^”]*”)/).map(isolated)}</p>`;
}

/** A folded card's working is fetched only for Save, and shows only in the saved page. */
function SavedWorking({ model, invitation, path, request }) {
  const call = useCall(path, { ...request, with_working: true });
  const working = !call.isOutdated && call.answer?.working;
  if (!working) return html`<p class="hint saved-only">The working had not come when the page was saved.</p>`;
  return html`
    <details class="saved-only">
      <summary>${invitation}</summary>
      <${Drawn} html=${working} id=${model.name} />
    </details>
  `;
}

/** `call` is the card's own, to `path`. */
export function Unfold({ model, isOpen, onToggle, path, call }) {
  const isWanted = useStore(isSaving);
  const invitation = model.has_evidence ? "Show the working and its evidence" : "Show the working";
  const { working } = call.answer;
  return html`
    <button type="button" class="unfold" aria-expanded=${isOpen} onClick=${onToggle} data-unsaved>
      ${isOpen ? "Hide the working" : invitation}
    </button>
    ${isOpen && working && html`<${Drawn} html=${working} id=${model.name} />`}
    ${!isOpen && isWanted && html`<${SavedWorking} model=${model} invitation=${invitation} path=${path} request=${call.request} />`}
  `;
}
