// The card of an index: the lines of the corpus that have a phrase.

import { useAddress } from "../../address.js";
import { useCall } from "../../calls.js";
import { Results } from "../../results.js";
import { html } from "../../ui.js";
import { Answer, Card, Unfold, useCount, useIsOpen } from "./card.js";

const PATH = "api/concordance";
const LINES = 8;
const MOST_LINES = 1000;
const ORDERS = { corpus: "As in the corpus", left: "By the words before", right: "By the words after" };

function Line({ left, match, right, source, direction }) {
  return html`
    <li>
      <p dir=${direction}><span class="before"><span>${left}</span></span><span class="after"><mark>${match}</mark>${right}</span></p>
      <small><bdi>${source}</bdi></small>
    </li>
  `;
}

function Lines({ card, count, setCount }) {
  const hasMore = card.lines.length < card.count && count < MOST_LINES;
  return html`
    <${Answer}>${card.answer}<//>
    ${card.count > 0 && html`
      <ol class="concordance">${card.lines.map((line) => html`<${Line} ...${line} />`)}</ol>
      <div class="bar">
        ${hasMore && html`<button type="button" onClick=${() => setCount(Math.min(3 * count, MOST_LINES))} data-unsaved>More lines</button>`}
        ${count > LINES && html`<button type="button" onClick=${() => setCount(undefined)} data-unsaved>Fewer</button>`}
        <span class="hint">Showing ${card.lines.length.toLocaleString("en")} of ${card.count.toLocaleString("en")}.</span>
      </div>
    `}
  `;
}

export function ConcordanceCard({ model, text, onHide }) {
  const [isOpen, toggle] = useIsOpen(model);
  const [phrase, setPhrase] = useAddress(`phrase.${model.name}`, "");
  const [order, setOrder] = useAddress(`order.${model.name}`, "corpus");
  const [matchesCase, setMatchesCase] = useAddress(`case.${model.name}`, false);
  const [count, setCount] = useCount(`lines.${model.name}`, LINES, MOST_LINES);
  const sort = ["left", "right"].includes(order) ? order : null;
  const search = { phrase, text: phrase.trim() ? "" : text, sort, ignore_case: !matchesCase, lines: count };
  const call = useCall(PATH, { model: model.name, ...search, with_working: isOpen });
  return html`
    <${Card} model=${model} isWide onHide=${onHide}>
      <div class="search" data-unsaved>
        <label class="phrase">
          <span class="field-name">Word or phrase</span>
          <input type="search" dir="auto" value=${phrase} placeholder=${call.answer?.phrase} onInput=${(event) => setPhrase(event.target.value)} />
        </label>
        <label>
          <span class="field-name">Order</span>
          <select value=${sort ?? "corpus"} onChange=${(event) => setOrder(event.target.value)}>
            ${Object.entries(ORDERS).map(([value, name]) => html`<option value=${value}>${name}</option>`)}
          </select>
        </label>
        <label class="tick"><input type="checkbox" checked=${matchesCase} onChange=${() => setMatchesCase(!matchesCase)} /> Match capitals</label>
      </div>
      <p class="hint" data-unsaved>A star stands for any word, or any part of one. With the box empty, a word of your text is looked up.</p>
      <${Results} of=${call}>
        <${Lines} card=${call.answer} count=${count} setCount=${setCount} />
        ${call.answer?.phrase && html`<${Unfold} model=${model} isOpen=${isOpen} onToggle=${toggle} path=${PATH} call=${call} />`}
      <//>
    <//>
  `;
}
