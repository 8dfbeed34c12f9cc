// The card of word vectors: the neighbours of the words that are chosen, as lists and on a map.

import { useAddress } from "../../address.js";
import { useCall } from "../../calls.js";
import { Results } from "../../results.js";
import { html } from "../../ui.js";
import { Answer, Card, Unfold, useCount, useIsOpen } from "./card.js";
import { WordMap } from "./word_map.js";

const PATH = "api/neighbors";
const NEIGHBORS = 6;
const MOST_NEIGHBORS = 48;
const MOST_WORDS = 24;

/** A choice holds for the text that it was made in, which a short checksum stands for. */
function useChosenWords(model, text) {
  const [choice, setChoice] = useAddress(`words.${model.name}`, {});
  const checksum = [...text].reduce((sum, character) => (sum * 31 + character.codePointAt(0)) % 1_000_003, 0);
  const isCurrent = choice.checksum === checksum && Array.isArray(choice.words);
  const choose = (words) => setChoice({ checksum, words: words.slice(-MOST_WORDS) });
  return [isCurrent ? choice.words.map(String) : [], choose];
}

function WordButton({ word, shown, onToggle }) {
  return html`<button type="button" class="word" aria-pressed=${shown.includes(word)} onClick=${() => onToggle(word)}><bdi>${word}</bdi></button>`;
}

function Missing({ missing, button }) {
  const unmatched = missing.filter(({ spellings }) => !spellings.length);
  const quoted = ({ word }, place) => html`${place > 0 && ", "}“<bdi>${word}</bdi>”`;
  const offer = (entry) => html`<p class="missing">${quoted(entry)} has no vector. Try ${entry.spellings.map(button)}</p>`;
  return html`
    ${missing.filter(({ spellings }) => spellings.length).map(offer)}
    ${unmatched.length > 0 && html`<p class="missing">There is no vector for ${unmatched.map(quoted)}.</p>`}
  `;
}

function NeighborList({ word, is_composed: isComposed, neighbors }) {
  const row = (neighbor) => html`<li><bdi>${neighbor.word}</bdi> <span>${neighbor.cosine.toFixed(2)}</span></li>`;
  return html`
    <section>
      <h3><bdi>${word}</bdi></h3>
      ${isComposed && html`<p class="hint">A new word: its vector is made from its letters.</p>`}
      <ol>${neighbors.map(row)}</ol>
    </section>
  `;
}

function Neighbors({ card, chosen, choose, count, setCount }) {
  const shown = chosen.length ? chosen : card.shown;
  const toggle = (word) => choose(shown.includes(word) ? shown.filter((other) => other !== word) : [...shown, word]);
  const button = (word) => html`<${WordButton} key=${word} word=${word} shown=${shown} onToggle=${toggle} />`;
  const hasMore = card.has_more && count < MOST_NEIGHBORS;
  return html`
    <${Answer}>${card.answer}<//>
    ${card.words.length > 1 && html`<p class="word-choice" data-unsaved><span class="hint">Choose words: </span>${card.words.map(button)}</p>`}
    <${Missing} missing=${card.missing} button=${button} />
    ${card.lists.length > 0 && html`
      <div class="neighbor-lists">${card.lists.map((list) => html`<${NeighborList} ...${list} />`)}</div>
      <div class="bar">
        ${hasMore && html`<button type="button" onClick=${() => setCount(2 * count)} data-unsaved>More neighbours</button>`}
        ${count > NEIGHBORS && html`<button type="button" onClick=${() => setCount(undefined)} data-unsaved>Fewer</button>`}
        <span class="hint">Each number is a cosine: the nearer to 1, the more alike.</span>
      </div>
      <${WordMap} points=${card.points} />
    `}
  `;
}

export function NeighborsCard({ model, text, onHide }) {
  const [isOpen, toggle] = useIsOpen(model);
  const [chosen, choose] = useChosenWords(model, text);
  const [count, setCount] = useCount(`neighbors.${model.name}`, NEIGHBORS, MOST_NEIGHBORS);
  const call = useCall(PATH, { model: model.name, text, words: chosen, neighbors: count, with_working: isOpen });
  return html`
    <${Card} model=${model} isWide onHide=${onHide}>
      <${Results} of=${call}>
        <${Neighbors} card=${call.answer} chosen=${chosen} choose=${choose} count=${count} setCount=${setCount} />
        ${call.answer?.lists.length > 0 && html`<${Unfold} model=${model} isOpen=${isOpen} onToggle=${toggle} path=${PATH} call=${call} />`}
      <//>
    <//>
  `;
}
