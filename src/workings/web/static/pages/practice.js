// A fresh question on a topic. The quiz page's own script asks and marks it, and keeps the answers.

import { changeAddress, useAddress } from "../address.js";
import { useCall } from "../calls.js";
import { Results } from "../results.js";
import { html, useLayoutEffect, useRef } from "../ui.js";

const FIRST_TOPIC = "edit-distance";

function Quiz({ questions }) {
  const root = useRef();
  useLayoutEffect(() => {
    const states = window.showQuiz(root.current, questions);
    root.current.quiz = () => ({ questions, states: states() }); // for Save
  }, [questions]);
  return html`<div class="quiz" ref=${root}></div>`;
}

function TopicChoice({ groups, topic }) {
  const choose = (event) => changeAddress({ topic: event.target.value }, { push: true });
  const option = ({ name, title }) => html`<option value=${name}>${title}</option>`;
  return html`
    <label>
      Topic
      <select value=${topic} onChange=${choose}>
        ${groups.map(({ title, topics }) => html`<optgroup label=${title}>${topics.map(option)}</optgroup>`)}
      </select>
    </label>
  `;
}

function Questions({ groups }) {
  const [named] = useAddress("topic", FIRST_TOPIC);
  const [number, setSeed] = useAddress("seed", 0);
  const isKnown = groups.some(({ topics }) => topics.some(({ name }) => name === named));
  const topic = isKnown ? named : FIRST_TOPIC;
  const seed = Number.isSafeInteger(number) && number >= 0 ? number : 0;
  const questions = useCall("api/practice", { topic, seed }, { pause: 0 });
  return html`
    <div class="bar choosing" data-unsaved>
      <${TopicChoice} groups=${groups} topic=${topic} />
      <button type="button" onClick=${() => setSeed(seed + 1, { push: true })}>Another question</button>
    </div>
    <${Results} of=${questions}><${Quiz} questions=${questions.answer} /><//>
  `;
}

export function Practice() {
  const groups = useCall("api/practice/topics");
  return html`
    <h1>Practice</h1>
    <p class="lead">Work a problem by hand, fill in your answers and check them. A slip counts only once, and there are hints if you are stuck.</p>
    <${Results} of=${groups}><${Questions} groups=${groups.answer} /><//>
  `;
}
