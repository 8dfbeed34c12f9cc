// What all cards share: the head, the answer, and the working that folds away.

import { useAddress } from "../../address.js";
import { Drawn } from "../../drawn.js";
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

export function Answer({ children }) {
  return html`<p class="card-answer">${children}</p>`;
}

export function Unfold({ model, isOpen, onToggle, working }) {
  const invitation = model.has_evidence ? "Show the working and its evidence" : "Show the working";
  return html`
    <button type="button" class="unfold" aria-expanded=${isOpen} onClick=${onToggle} data-unsaved>
      ${isOpen ? "Hide the working" : invitation}
    </button>
    ${isOpen && working && html`<${Drawn} html=${working} id=${model.name} />`}
  `;
}
