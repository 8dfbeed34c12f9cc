// The card of most models: the answer, a picture of it, and the working.

import { changeAddress } from "../../address.js";
import { useCall } from "../../calls.js";
import { Drawn, viewName } from "../../drawn.js";
import { Results } from "../../results.js";
import { html, useEffect, useRef } from "../../ui.js";
import { Answer, Card, Unfold, useIsOpen } from "./card.js";

const PATH = "api/card";
const WIDE_KINDS = ["parser", "grammar"];

function MarkedText({ stretches }) {
  const stretch = ({ text, label }) => (label ? html`<mark>${text} <small><bdi>${label}</bdi></small></mark>` : text);
  return html`<p class="marked-text" dir="auto">${stretches.map(stretch)}</p>`;
}

function Chances({ chances }) {
  const row = ({ label, probability, is_given: isGiven }) => html`
    <li class=${isGiven ? "given" : undefined}>
      <span><bdi>${label}</bdi>${isGiven && html` <span role="img" aria-label="given">✓</span>`}</span>
      <span class="track"><span style=${{ width: `${100 * probability}%` }}></span></span>
      <span>${(100 * probability).toFixed(1)}%</span>
    </li>
  `;
  return html`<ul class="chances">${chances.map(row)}</ul>`;
}

/** A token that the working explains opens it, at that token. */
function Pictures({ model, card }) {
  const root = useRef();

  function open(place) {
    root.current.closest(".card").querySelector(".unfold").focus();
    changeAddress({ [`open.${model.name}`]: true, [viewName(model.name)]: { tokens: { 0: place } } });
  }

  useEffect(() => {
    const tokens = root.current.querySelector(".tokens")?.children;
    for (const place of card.explained) {
      const token = tokens[place];
      token.role = "button";
      token.tabIndex = 0;
      token.onclick = () => open(place);
      token.onkeydown = (event) => {
        if (event.key !== "Enter" && event.key !== " ") return;
        event.preventDefault();
        open(place);
      };
    }
  }, [card]);

  return html`<div ref=${root}><${Drawn} html=${card.pictures} id="${model.name}.lead" /></div>`;
}

// The working opens with the same pictures, so they make way for it.
function Lead({ model, card, isOpen }) {
  const hasPictures = card.pictures && !(isOpen && card.working);
  return html`
    <${Answer}>${card.answer}<//>
    ${card.stretches.length > 0 && html`<${MarkedText} stretches=${card.stretches} />`}
    ${card.chances.length > 0 && html`<${Chances} chances=${card.chances} />`}
    ${hasPictures && html`<${Pictures} model=${model} card=${card} />`}
    ${card.note && !isOpen && html`<p class="hint">${card.note}</p>`}
  `;
}

export function LeadCard({ model, text, onHide }) {
  const [isOpen, toggle] = useIsOpen(model);
  const call = useCall(PATH, { model: model.name, text, with_working: isOpen });
  const isWide = !model.is_compared && (isOpen || WIDE_KINDS.includes(model.kind));
  return html`
    <${Card} model=${model} isWide=${isWide} onHide=${onHide}>
      <${Results} of=${call}>
        <${Lead} model=${model} card=${call.answer} isOpen=${isOpen} />
        <${Unfold} model=${model} isOpen=${isOpen} onToggle=${toggle} path=${PATH} call=${call} />
      <//>
    <//>
  `;
}
