// The explorer. Its whole state is in the address, so any view can be bookmarked.
// Markup from the server comes from the renderer, which escapes every text; all else goes in as text.

const $ = (selector) => document.querySelector(selector);
const state = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
let models = [];
let questions = [];
let latest = 0;

async function call(path, body) {
  const options = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const answer = await (await fetch(path, options)).json();
  if (answer.error) throw new Error(answer.error);
  return answer;
}

function change(values) {
  history.replaceState(null, "", `#${new URLSearchParams({ ...state(), ...values })}`);
  draw();
}

const complaint = (error) => element("p", { className: "error", role: "alert" }, error.message);

async function card(title, note, path, body) {
  const made = element("article", { className: `card ${note}` }, element("h2", {}, title, " ", element("small", {}, note)));
  try {
    const working = await call(path, body);
    made.firstChild.prepend(title ? "" : working.title);
    made.append(element("div", { innerHTML: working.html }));
    enliven(made);
  } catch (error) {
    made.append(complaint(error));
  }
  return made;
}

const pages = {
  async explore({ text = "The cat sat on the mat.", hide = "[]" }) {
    if (!models.length) return [element("p", {}, "No model is open. Start with `workings serve FOLDER` to explore some.")];
    if ($("#text").value !== text) $("#text").value = text;
    for (const box of document.querySelectorAll("#models input")) box.checked = !JSON.parse(hide).includes(box.value);
    const shown = models.filter(({ name }) => !JSON.parse(hide).includes(name));
    const cards = await Promise.all(shown.map(({ name, kind }) => card(name, kind, "api/explain", { model: name, text })));
    // A map is slow, so it is asked for only if these cards are on the page, and still there after a pause in typing.
    shown.forEach(({ name, has_map }, n) => {
      if (!has_map) return;
      const map = cards[n].appendChild(element("div", { className: "map" }));
      setTimeout(() => map.isConnected && call("api/map", { model: name, text }).then(({ svg }) => (map.innerHTML = svg), () => {}), 400);
    });
    return cards;
  },

  async solve({ kind = "viterbi", problem }) {
    $("#kind").value = kind;
    problem ||= (await call(`api/examples/${encodeURIComponent(kind)}`)).problem;
    if ($("#problem").value !== problem) $("#problem").value = problem;
    return [await card("", "", "api/solve", { problem })];
  },

  async practice({ topic = "sequences", seed = 0 }) {
    $("#topic").value = topic;
    const quiz = element("div");
    showQuiz(quiz, (questions = await call("api/practice", { topic, seed })));
    return [quiz];
  },

  async api() {
    const { paths, components } = await call("openapi.json");
    const samples = { model: models[0]?.name, text: "The cat sat.", problem: 'kind = "utf8"\ntext = "café"', answers: [["1"]] };
    return Object.entries(paths).flatMap(([path, methods]) => Object.entries(methods).map(([method, about]) => {
      const shape = components.schemas[about.requestBody?.content["application/json"].schema.$ref.split("/").pop()];
      const sample = shape && Object.fromEntries(Object.entries(shape.properties).map(([name, field]) => [name, samples[name] ?? field.default ?? ""]));
      const body = element("textarea", { value: JSON.stringify(sample), hidden: !shape, ariaLabel: "Request" });
      const output = element("pre");
      const send = async () => JSON.stringify(await call(path.slice(1).replace("{kind}", "viterbi"), shape && JSON.parse(body.value)), null, 1);
      const button = element("button", { onclick: async () => (output.textContent = await send().catch((error) => error.message)) }, "Try it");
      return element("article", { className: "card call" }, element("h2", {}, `${method.toUpperCase()} ${path}`), element("p", {}, about.description), body, button, output);
    }));
  },
};

const currentPage = () => (Object.hasOwn(pages, state().page) ? state().page : models.length ? "explore" : "solve");

async function draw() {
  const [page, turn] = [currentPage(), ++latest];
  for (const section of document.querySelectorAll("main > section")) section.hidden = section.id !== page;
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#page=${page}` ? "page" : null;
  const content = await pages[page](state()).catch((error) => [complaint(error)]);
  if (turn === latest) $(`#${page} .view`).replaceChildren(...content);
}

async function save() {
  const read = async (...names) => (await Promise.all(names.map(async (name) => (await fetch(name)).text()))).join("\n");
  const [page, copy] = [currentPage(), document.implementation.createHTMLDocument("workings")];
  const quiz = `showQuiz(document.querySelector(".view"), ${JSON.stringify(questions).replaceAll("<", "\\u003c")});`;
  const script = `${await read("quiz.js", "stepper.js")}\n${page === "practice" ? quiz : "enliven(document);"}`;
  copy.head.innerHTML = '<meta charset="utf-8"><meta name="viewport" content="width=device-width"><meta name="generator" content="workings"><title>workings</title>';
  copy.head.append(element("style", {}, await read("working.css", "page.css", "app.css")));
  copy.body.append(element("h1", {}, page === "explore" ? $("#text").value : "workings"), $(`#${page} .view`).cloneNode(true), element("script", {}, script));
  const file = new Blob(["<!doctype html>", copy.documentElement.outerHTML], { type: "text/html" });
  element("a", { href: URL.createObjectURL(file), download: `workings-${page}.html` }).click();
}

function whenTyped(field, name) {
  let timer;
  field.oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(() => change({ [name]: field.value }), 150);
  };
}

async function start() {
  const topics = await call("api/topics");
  const groups = (whole) => Object.entries(topics).map(([label, kinds]) => element("optgroup", { label }, ...[...(whole ? [label] : []), ...kinds].map((kind) => new Option(kind))));
  models = await call("api/models");
  $("#kind").append(...groups(false));
  $("#topic").append(new Option("all"), ...groups(true));
  $("#models").append(...models.map(({ name }) => element("label", {}, element("input", { type: "checkbox", value: name }), " ", name)));
  $("#models").onchange = () => change({ hide: JSON.stringify([...document.querySelectorAll("#models input:not(:checked)")].map((box) => box.value)) });
  $("#kind").onchange = () => change({ kind: $("#kind").value, problem: "" });
  $("#topic").onchange = () => change({ topic: $("#topic").value });
  $("#another").onclick = () => change({ seed: Number(state().seed ?? 0) + 1 });
  $("#save").onclick = save;
  whenTyped($("#text"), "text");
  whenTyped($("#problem"), "problem");
  for (const link of document.querySelectorAll("nav a")) link.onclick = (event) => (event.preventDefault(), change({ page: link.hash.slice(6) }));
  addEventListener("hashchange", draw);
  draw();
}

start();
