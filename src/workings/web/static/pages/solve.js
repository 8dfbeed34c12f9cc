// Solve: choose a kind of problem, type one in, and see its answer and working.

import { changeAddress, useAddress } from "../address.js";
import { useCall } from "../calls.js";
import { Drawn, viewName } from "../drawn.js";
import { Results } from "../results.js";
import { html, useLayoutEffect, useRef } from "../ui.js";
import { changeDraft, draftOf, fromValues, replaceDraft, useDraft } from "./solve/drafts.js";
import { Editor } from "./solve/editor.js";

const FIRST_KIND = "viterbi";
const WORKING = "solution";
const KIND_IN_TEXT = /^\s*kind\s*=\s*["']([\w-]+)/m;

function KindMenu({ families, kind }) {
  const choose = (event) => {
    changeAddress({ kind: event.target.value, problem: undefined, [viewName(WORKING)]: undefined }, { push: true });
  };
  const option = ([name, title]) => html`<option value=${name}>${title}</option>`;
  const group = ({ title, kinds }) => html`<optgroup label=${title}>${Object.entries(kinds).map(option)}</optgroup>`;
  return html`
    <label for="kind">Kind of problem</label>
    <select id="kind" value=${kind} onChange=${choose}>${families.map(group)}</select>
  `;
}

// The address has the problem, for a bookmark. One that the draft did not put there comes from outside, and is opened.
function useAddressedDraft(kind, example) {
  const [problem] = useAddress("problem", null);
  const draft = useDraft(kind);
  useLayoutEffect(() => {
    const { addressed, text } = draftOf(kind) ?? {};
    if (problem !== null && problem !== addressed && problem !== text) {
      replaceDraft(kind, { source: "text", text: problem, addressed: problem });
    }
  }, [kind, problem]);
  useLayoutEffect(() => {
    if (!draftOf(kind) && example) changeDraft(kind, fromValues(example));
  }, [kind, example]);
  return draft;
}

// The shape that was not typed in follows the one that was. A text that names another kind moves to that kind.
function follow(kind, reply) {
  const { text = draftOf(kind).text, form } = reply;
  const isMoving = form && form.kind !== kind;
  if (isMoving) {
    changeDraft(kind, { source: "form" });
    replaceDraft(form.kind, { ...fromValues(form.values), source: "text", text, addressed: text });
  } else {
    const shown = form && { values: form.values, given: [...new Set([...draftOf(kind).given, ...Object.keys(form.values)])] };
    changeDraft(kind, { ...shown, text, addressed: text });
  }
  changeAddress({ kind: isMoving ? form.kind : kind, problem: text });
}

function useSolving(kind, draft) {
  const [tab] = useAddress("tab", "form");
  const body = draft?.source === "text" ? { problem: draft.text } : { kind, values: draft?.values };
  const solving = useCall(draft ? "api/forms/solve" : null, body);
  const reply = solving.isBusy ? undefined : (solving.error?.details ?? solving.answer);
  useLayoutEffect(() => {
    if (reply && (reply.text !== undefined || reply.form !== undefined)) follow(kind, reply);
  }, [kind, reply]);

  // A text's slip is marked in the form too, without making the form its source.
  const isChecked = tab !== "text" && reply?.form && reply.error;
  const checking = useCall(isChecked ? "api/forms/solve" : null, reply?.form, { pause: 0 });
  const inForm = checking.error?.details;
  return { solving, reply: inForm?.slips ? { ...reply, error: inForm.error, slips: inForm.slips } : reply };
}

function Verdict({ solving, slip, onJump }) {
  return html`
    <div class="verdict" data-unsaved>
      <p class="error" role="alert">${slip}</p>
      ${solving.answer &&
      html`
        <p class="brief" role="status">
          <strong>${solving.isOutdated && !solving.isBusy ? "Last answer, out of date" : "Answer"}</strong>
          <span dir="auto">${solving.answer.answer}</span>
        </p>
        <button type="button" onClick=${onJump}>See the working</button>
      `}
    </div>
  `;
}

function Problem({ kind }) {
  const described = useCall(`api/forms/${kind}`, undefined, { pause: 0 });
  const form = described.answer?.kind === kind ? described.answer : undefined;
  const draft = useAddressedDraft(kind, form?.example);
  const { solving, reply } = useSolving(kind, draft);
  const working = useRef();
  if (!draft || !described.answer) return html`<${Results} of=${described} />`;
  const slip = reply?.error?.split("\n")[0] ?? solving.error?.message;
  const jump = () => {
    working.current.focus({ preventScroll: true });
    working.current.scrollIntoView();
  };
  return html`
    <p class="lead">${form?.about}</p>
    <div class="desk">
      <div class="asking">
        <${Verdict} solving=${solving} slip=${slip} onJump=${jump} />
        <${Editor} kind=${kind} widgets=${form?.widgets ?? []} draft=${draft} reply=${reply} />
      </div>
      <section class="card solution" aria-label="The answer and its working" tabindex="-1" ref=${working}>
        ${slip && html`<p class="error beside" aria-hidden="true">${slip}</p>`}
        ${!solving.answer && solving.error && html`<p class="hint">The answer will be here once the problem is complete.</p>`}
        <${Results} of=${solving} quiet><${Drawn} html=${solving.answer?.html} id=${WORKING} /><//>
      </section>
    </div>
  `;
}

export function Solve() {
  const menu = useCall("api/forms");
  const [named] = useAddress("kind", null);
  const [problem] = useAddress("problem", "");
  if (!menu.answer) return html`<h1>Solve</h1><${Results} of=${menu} />`;
  const isKind = (name) => menu.answer.some(({ kinds }) => Object.hasOwn(kinds, name));
  const kind = [named, KIND_IN_TEXT.exec(problem)?.[1]].find(isKind) ?? FIRST_KIND;
  return html`
    <div class="choosing">
      <h1>Solve</h1>
      <${KindMenu} families=${menu.answer} kind=${kind} />
    </div>
    <${Problem} key=${kind} kind=${kind} />
  `;
}
