// The JSON calls, as the server describes them, each with a request to change and send.

import { useAddress } from "../address.js";
import { call, useCall } from "../calls.js";
import { Complaint, Results } from "../results.js";
import { html, useEffect, useState } from "../ui.js";

const SAMPLES = { text: "The cat sat.", word: "cat", kind: "viterbi", problem: 'kind = "utf8"\ntext = "café"', answers: [["1"]] };
const EMPTY = { array: [], object: {}, integer: 0, number: 0, boolean: false };

function sampleRequest(about, schemas, samples) {
  const name = about.requestBody?.content["application/json"].schema.$ref?.split("/").pop();
  if (!name) return undefined;
  const { properties, examples } = schemas[name];
  const sampleOf = (key, field) => field.examples?.[0] ?? samples[key] ?? field.default ?? EMPTY[field.type];
  const fields = Object.entries(properties).map(([key, field]) => [key, sampleOf(key, field)]);
  return JSON.stringify(examples?.[0] ?? Object.fromEntries(fields), null, 2);
}

function requestIn(text) {
  try {
    return JSON.parse(text);
  } catch {
    throw new Error("This request is not JSON. Check its quotes, commas and brackets.");
  }
}

function Trial({ path, sample }) {
  const [text, setText] = useAddress(`request.${path}`, sample ?? "");
  const [sent, setSent] = useState(null);
  const [reply, setReply] = useState({});
  const address = path.slice(1).replace(/{(\w+)}/g, (_, name) => SAMPLES[name]);

  useEffect(() => {
    if (!sent) return undefined;
    const controller = new AbortController();
    const send = async () => call(address, sample && requestIn(sent.text), controller.signal);
    const settle = (outcome) => controller.signal.aborted || setReply({ ...outcome, sent });
    send().then((answer) => settle({ answer }), (error) => settle({ error }));
    return () => controller.abort();
  }, [sent]);

  const isBusy = Boolean(sent) && reply.sent !== sent;
  const isOutdated = reply.answer !== undefined && (isBusy || reply.sent.text !== text);
  return html`
    ${sample
      ? html`<label>Request <textarea rows=${text.split("\n").length} spellcheck=${false} value=${text} onInput=${(event) => setText(event.target.value)} /></label>`
      : html`<p class="hint">This asks for /${address}.</p>`}
    <p class="bar" data-unsaved><button type="button" class="primary" onClick=${() => setSent({ text })}>Try it</button></p>
    <${Complaint} error=${reply.sent?.text === text && reply.error} />
    <${Results} of=${{ answer: reply.answer, isBusy, isOutdated }}>
      <pre tabindex="0" role="region" aria-label="Answer from ${path}">${JSON.stringify(reply.answer, null, 2)}</pre>
    <//>
  `;
}

function Call({ path, method, about, sample }) {
  const [isOpen, setOpen] = useAddress(`open.${path}`, false);
  return html`
    <details class="call" open=${isOpen} onToggle=${(event) => setOpen(event.target.open || undefined)}>
      <summary><code>${method.toUpperCase()} ${path}</code> <span>${about.description?.replaceAll("`", "")}</span></summary>
      <${Trial} path=${path} sample=${sample} />
    </details>
  `;
}

function Calls({ description: { paths, components }, models }) {
  const samples = { ...SAMPLES, model: models[0]?.name ?? "" };
  const calls = Object.entries(paths).flatMap(([path, methods]) => Object.entries(methods).map(([method, about]) => ({ path, method, about })));
  return html`
    <div class="card">
      ${calls.map((each) => html`<${Call} ...${each} sample=${sampleRequest(each.about, components.schemas, samples)} />`)}
    </div>
  `;
}

export function Api({ models }) {
  const description = useCall("openapi.json");
  return html`
    <h1>Use it from a program</h1>
    <p class="lead">
      Your own programs can ask for all that these pages show. Open a call to try it. There is also${" "}
      <a href="openapi.json">a description for tools to read</a>.
    </p>
    <${Results} of=${description}><${Calls} description=${description.answer} models=${models} /><//>
  `;
}
