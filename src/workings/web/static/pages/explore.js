// Explore: one text, and a card for what each open model makes of it.

import { useAddress } from "../address.js";
import { html } from "../ui.js";
import { ConcordanceCard } from "./explore/concordance.js";
import { LeadCard } from "./explore/lead.js";
import { NeighborsCard } from "./explore/neighbors.js";
import { TextBox, useText } from "./explore/text.js";

const CARDS = { lead: LeadCard, neighbors: NeighborsCard, concordance: ConcordanceCard };

function NoModels() {
  return html`
    <h1>Explore</h1>
    <p class="lead">Here you type a sentence, and see what models that learned from your own text make of it.</p>
    <section class="card no-models">
      <h2>No model is open yet</h2>
      <p>In a terminal, train some on any file of text. Then start the explorer again with them:</p>
      <pre>${"workings build my-text.txt -o models --index\nworkings serve models"}</pre>
      <p><a href="#page=solve">Solve</a> and <a href="#page=practice">Practice</a> need no model.</p>
    </section>
  `;
}

function Chooser({ models, hidden, setHidden }) {
  const isAlone = (model) => models.filter(({ title }) => title === model.title).length === 1;
  const toggle = (name) => setHidden(hidden.includes(name) ? hidden.filter((other) => other !== name) : [...hidden, name]);
  const choice = (model) => html`
    <label>
      <input type="checkbox" checked=${!hidden.includes(model.name)} onChange=${() => toggle(model.name)} />
      ${model.title} ${!isAlone(model) && html`<small>${model.name}</small>`}
    </label>
  `;
  const shown = models.filter(({ name }) => !hidden.includes(name));
  return html`
    <details id="models" data-unsaved>
      <summary>Choose the cards (${shown.length} of ${models.length} shown)</summary>
      <div class="choices">${models.map(choice)}</div>
    </details>
  `;
}

function Cards({ models }) {
  const text = useText();
  const [hidden, setHidden] = useAddress("hide", []);
  const hasText = text.read.trim() !== "";
  const shown = models.filter(({ name, view }) => !hidden.includes(name) && (hasText || view === "concordance"));
  const hide = (name) => {
    setHidden([...hidden, name], { push: true });
    document.querySelector("#models summary").focus({ preventScroll: true });
  };
  const card = (model) => html`<${CARDS[model.view]} key=${model.name} model=${model} text=${text.read} onHide=${() => hide(model.name)} />`;
  return html`
    <h1>Explore</h1>
    <p class="lead">Type a sentence, and see what each model makes of it. Every answer can show how it was worked out.</p>
    <${TextBox} text=${text} />
    <${Chooser} models=${models} hidden=${hidden} setHidden=${setHidden} />
    ${!text.isComing && html`
      <div class="cards compared">${shown.filter((model) => model.is_compared).map(card)}</div>
      <div class="cards">${shown.filter((model) => !model.is_compared).map(card)}</div>
    `}
  `;
}

export function Explore({ models }) {
  return models.length ? html`<${Cards} models=${models} />` : html`<${NoModels} />`;
}
