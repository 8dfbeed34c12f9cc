// The text that the cards are about: what was typed, or else an example that suits the models.

import { changeAddress, useAddress } from "../../address.js";
import { useCall } from "../../calls.js";
import { Complaint } from "../../results.js";
import { html } from "../../ui.js";
import { useCount } from "./card.js";

const LONGEST_TEXT = 1000;
const LAST_EXAMPLE = 1_000_000;
const QUOTED_END = 40;

/** As much as the server takes, up to the end of a word if there is one near. */
function readable(text) {
  const characters = [...text];
  if (characters.length <= LONGEST_TEXT) return text;
  const start = characters.slice(0, LONGEST_TEXT).join("");
  return start.replace(/(?<=\S)\s+\S{0,40}$/u, "");
}

export function useText() {
  const [typed] = useAddress("text", null);
  const [number] = useCount("example", 0, LAST_EXAMPLE);
  const sample = useCall(typed === null ? "api/sample" : null, { number }, { pause: 0 });
  const whole = typed ?? sample.answer?.text ?? "";
  return { typed, number, sample, whole, read: readable(whole), isComing: sample.isBusy && !sample.answer };
}

function LengthNotice({ whole, read }) {
  if (whole === read) return null;
  const length = (text) => [...text].length.toLocaleString("en");
  return html`
    <p class="notice" role="status">
      Your text has ${length(whole)} characters, and all of it is kept. The cards are about the first ${length(read)}, up to
      “<bdi>…${[...read].slice(-QUOTED_END).join("")}</bdi>”.
    </p>
  `;
}

function hintFor({ whole, sample, isComing }) {
  if (isComing) return "Finding an example…";
  if (!whole.trim()) return "Type or paste a sentence in the language that the models learned.";
  return sample.answer?.source ?? "";
}

export function TextBox({ text }) {
  const { typed, number, sample, whole } = text;
  const [kept] = useAddress("kept", "");
  const hasExamples = sample.answer?.text !== "";
  const showAnother = () => changeAddress({ text: null, example: number + 1, kept: typed || kept || null }, { push: true });
  const restore = () => {
    changeAddress({ text: kept, kept: null }, { push: true });
    document.querySelector("#text").focus();
  };
  const type = (event) => changeAddress({ text: event.target.value }, { push: typed === null });
  return html`
    <label class="field-name" for="text">Your text</label>
    <textarea id="text" rows="2" dir="auto" spellcheck=${false} value=${whole} onInput=${type} aria-describedby="text-hint" />
    <${LengthNotice} ...${text} />
    <${Complaint} error=${sample.error} />
    <div class="bar" data-unsaved>
      ${hasExamples && html`<button type="button" onClick=${showAnother}>${typed === null ? "Another example" : "Show an example"}</button>`}
      ${kept && typed === null && html`<button type="button" onClick=${restore}>Back to my text</button>`}
      <span class="hint" id="text-hint">${hintFor(text)}</span>
    </div>
  `;
}
