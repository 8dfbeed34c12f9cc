// Asks questions on a page, and shows the marks that marking.js gives.
// A `statement` and a `solution` are markup from the renderer, which has escaped every text. All else goes in as text.

const VERDICT_SIGNS = { right: "✓", follows: "↪", "partly right": "◐", wrong: "✗", unanswered: "" };
const [NARROWEST_CELL, ROOM_FOR_DECIMALS, WIDEST_CELL] = [2, 5, 18]; // in characters

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const withinSentence = (label) => label.replace(/^The /, "the ");

function pointsText(points, outOf) {
  return `${Math.floor(points * 100 + 1e-6) / 100} of ${outOf} ${outOf === 1 ? "point" : "points"}`;
}

// A browser may refuse storage, as in a private window. Answers then last until the page is closed.
const keptInPage = new Map();

function storageAt(key, atFirst) {
  return {
    read() {
      try {
        return JSON.parse(localStorage.getItem(key)) ?? keptInPage.get(key) ?? atFirst;
      } catch {
        return keptInPage.get(key) ?? atFirst;
      }
    },
    write(state) {
      keptInPage.set(key, state);
      try {
        localStorage.setItem(key, JSON.stringify(state));
      } catch {
        // It is kept in the page.
      }
    },
  };
}

// A field has its `node` and first `input`, gives and takes its `answer`, and can `show` a mark, or none.
function textField(blank) {
  const input = element("input", { type: "text", autocomplete: "off", autocapitalize: "off", spellcheck: false, dir: "auto", ariaLabel: blank.label });
  const sign = element("span", { className: "sign", role: "img", ariaHidden: true });
  const node = element("span", { className: "entry" }, input, sign);
  input.setAttribute("autocorrect", "off");
  return {
    node,
    input,
    get answer() {
      return input.value;
    },
    set answer(text) {
      input.value = text;
    },
    show(mark, isFirstWrong) {
      const verdict = mark?.verdict ?? "unanswered";
      node.dataset.verdict = verdict;
      node.classList.toggle("first-wrong", isFirstWrong);
      input.ariaInvalid = verdict === "wrong";
      Object.assign(sign, { textContent: VERDICT_SIGNS[verdict], ariaLabel: verdict, title: verdict, ariaHidden: verdict === "unanswered" });
    },
  };
}

function choiceField(blank) {
  const boxes = blank.choices.map(() => element("input", { type: blank.takes_many ? "checkbox" : "radio", name: blank.label }));
  const reasons = blank.choices.map(() => element("p", { className: "reason" }));
  const options = blank.choices.flatMap(({ text }, n) => [
    element("label", { className: "option" }, boxes[n], element("span", { dir: "auto" }, `${LETTERS[n]}. ${text}`)),
    reasons[n],
  ]);
  return {
    node: element("fieldset", {}, element("legend", {}, blank.label), ...options),
    input: boxes[0],
    get answer() {
      return boxes.flatMap((box, n) => (box.checked ? [LETTERS[n]] : [])).join(" ");
    },
    set answer(letters) {
      boxes.forEach((box, n) => (box.checked = letters.includes(LETTERS[n])));
    },
    show(mark) {
      reasons.forEach((reason, n) => {
        const isJudgedWell = boxes[n].checked === blank.choices[n].is_right;
        reason.hidden = !mark?.remarks.length;
        reason.textContent = mark?.remarks[n] ?? "";
        reason.dataset.verdict = isJudgedWell ? "unanswered" : "wrong";
        if (isJudgedWell && boxes[n].checked) reason.dataset.verdict = "right";
      });
    },
  };
}

// All its inputs have one width, so that none tells how long its answer is.
function gridWithFields({ grid, blanks }, fields) {
  const room = ({ answer }) => Math.max(answer.length, answer.includes("/") ? ROOM_FOR_DECIMALS : 0);
  const longest = Math.max(NARROWEST_CELL, ...blanks.filter(({ place }) => place).map(room));
  const atPlace = new Map(blanks.flatMap(({ place }, n) => (place ? [[String(place), fields[n]]] : [])));
  for (const { input } of atPlace.values()) input.style.width = `${Math.min(longest, WIDEST_CELL) + 1.5}ch`;
  const cell = (text, row, column) => element("td", { dir: "auto" }, atPlace.get(String([row, column]))?.node ?? text);
  const rows = grid.rows.map((texts, row) => element("tr", {}, ...texts.map((text, column) => cell(text, row, column))));
  const headings = grid.columns.map((name) => element(name ? "th" : "td", { scope: "col" }, name));
  const table = element("table", { className: "grid" }, ...(headings.length ? [element("tr", {}, ...headings)] : []), ...rows);
  return element("div", { className: "working" }, element("figure", {}, element("figcaption", {}, grid.caption), table));
}

function feedbackOn(marking, blanks) {
  const paragraph = (text, className = "") => element("p", { className }, text);
  const count = (verdict) => marking.marks.filter((mark) => mark.verdict === verdict).length;
  const parts = [paragraph(pointsText(marking.points, marking.out_of), "score")];
  if (marking.first_wrong) {
    parts.push(paragraph(`✗ The first wrong answer is for ${withinSentence(marking.first_wrong.label)}.`));
    parts.push(element("div", { className: "calculation" }, ...marking.calculation.map((line) => paragraph(line))));
  }
  const remarked = marking.marks.filter((mark, n) => mark.remarks.length && !blanks[n].choices.length);
  for (const remark of new Set(remarked.flatMap((mark) => mark.remarks))) {
    const labels = remarked.filter((mark) => mark.remarks.includes(remark)).map((mark) => mark.label);
    parts.push(paragraph(`${labels.slice(0, 3).join("; ")}${labels.length > 3 ? "; …" : ""}: ${remark}`));
  }
  if (count("follows")) parts.push(paragraph(`↪ Right given your own earlier values, and so not counted against you: ${count("follows")}.`));
  if (count("unanswered")) parts.push(paragraph(`Still to answer: ${count("unanswered")}.`));
  return parts;
}

// Enter goes on to the next empty blank in the order of working. Where there is none, it checks.
function goOnByEnter(fieldsInOrder) {
  fieldsInOrder.forEach(({ input }, position) => {
    input.onkeydown = (event) => {
      const next = fieldsInOrder.slice(position + 1).find((field) => !field.answer);
      if (event.key !== "Enter" || event.isComposing || !next) return;
      event.preventDefault();
      next.input.focus();
    };
  });
}

// The turn last entered, or else the first that is wrong or empty, but never one marked right. It is -1 if all are.
function turnToHint(fieldsInOrder, entered) {
  const isOpen = ({ node }) => node.dataset.verdict !== "right";
  const needsWork = ({ node, answer }) => !answer || ["wrong", "partly right"].includes(node.dataset.verdict);
  if (entered !== undefined && isOpen(fieldsInOrder[entered])) return entered;
  const first = fieldsInOrder.findIndex(needsWork);
  return first >= 0 ? first : fieldsInOrder.findIndex(isOpen);
}

// Each press adds the next hint for one blank.
function hintGiver({ blanks, turns }, fields) {
  const button = element("button", { type: "button" }, "Hint");
  const node = element("div", { className: "hints", ariaLive: "polite" });
  let entered;
  let given = null; // the turn, and how many of its hints

  function show(next) {
    const turn = turns[next?.turn];
    given = turn ? next : null;
    fields.forEach((field, n) => field.node.classList.toggle("hinted", n === turn?.blank));
    node.replaceChildren();
    if (!turn) return;
    const lines = turn.hints.slice(0, given.count).flat();
    const ending = given.count < turn.hints.length ? "Press Hint again for more." : "There is no more to hint at.";
    node.append(element("p", { className: "about" }, `Hint for ${withinSentence(blanks[turn.blank].label)}`));
    node.append(...lines.map((line) => element("p", {}, line)), element("p", { className: "hint" }, ending));
  }

  function giveNext() {
    const fieldsInOrder = turns.map(({ blank }) => fields[blank]);
    const turn = turnToHint(fieldsInOrder, entered);
    show({ turn, count: given?.turn === turn ? given.count + 1 : 1 });
    if (turn < 0) node.append(element("p", {}, "Every answer is right, so there is nothing to hint at."));
    node.scrollIntoView({ block: "nearest" });
  }

  // Tabbing to the button passes through the later blanks, so ? asks from within a blank, as in the terminal.
  turns.forEach(({ blank }, turn) => {
    const { input } = fields[blank];
    input.addEventListener("focus", () => (entered = turn));
    input.addEventListener("beforeinput", (event) => {
      const couldBeTheAnswer = blanks[blank].answer.startsWith("?");
      if (event.data !== "?" || input.value || couldBeTheAnswer) return;
      event.preventDefault();
      button.click();
    });
  });
  return { button, node, show, giveNext, given: () => given };
}

// Where the page has `enliven`, the solution's tables can be stepped through.
function solutionOf(question, onChange) {
  const node = element("details", { className: "solution", ontoggle: onChange });
  const summary = element("summary", {}, "Give up, and see the solution");
  let view = {};

  function show(state) {
    const working = element("div", { innerHTML: question.solution });
    view = state?.view ?? {};
    node.open = Boolean(state?.isOpen);
    node.replaceChildren(summary, working);
    window.enliven?.(working, {
      state: view,
      onChange(next) {
        view = next;
        onChange();
      },
    });
  }

  return { node, show, state: () => ({ isOpen: node.open, view }) };
}

function blanksOf(question, fields) {
  const labelled = (blank, { node }) => (blank.choices.length ? node : element("label", { className: "blank" }, element("span", {}, blank.label), node));
  const outsideGrid = question.blanks.flatMap((blank, n) => (blank.place ? [] : [labelled(blank, fields[n])]));
  return question.grid ? [gridWithFields(question, fields), ...outsideGrid] : outsideGrid;
}

function headingOf({ title, points }, number) {
  const worth = element("small", {}, `${points} ${points === 1 ? "point" : "points"}`);
  return element("h2", {}, number ? `${number}. ${title} ` : `${title} `, worth);
}

function questionForm(question, number, storage, onMarked) {
  const { blanks } = question;
  const fields = blanks.map((blank) => (blank.choices.length ? choiceField(blank) : textField(blank)));
  const feedback = element("div", { className: "feedback", role: "status" });
  const changed = element("p", { className: "hint" }, "You have changed an answer since these marks. Check again to update them.");
  const clear = element("button", { type: "button" }, "Clear");
  const hints = hintGiver(question, fields);
  const solution = solutionOf(question, keep);
  const hasHints = question.turns.some((turn) => turn.hints.length);
  const form = element(
    "form",
    { className: "card question" },
    headingOf(question, number),
    element("div", { innerHTML: question.statement }),
    ...blanksOf(question, fields),
    element("p", { className: "bar" }, element("button", { className: "primary" }, "Check"), hasHints ? hints.button : "", clear),
    hints.node,
    feedback,
    changed,
    solution.node,
  );
  const answers = () => fields.map((field) => field.answer);
  let checked = null; // the answers as they were last checked

  function keep() {
    storage.write({ answers: answers(), checked, hint: hints.given(), solution: solution.state() });
  }

  // A mark stays beside its answer until that is changed.
  function update() {
    const marking = checked && markQuestion(question, checked);
    fields.forEach((field, n) => {
      const mark = checked?.[n] === field.answer ? marking.marks[n] : undefined;
      field.show(mark, mark !== undefined && mark === marking.first_wrong);
    });
    changed.hidden = !checked || answers().every((answer, n) => answer === checked[n]);
    keep();
    return marking;
  }

  function check(given) {
    checked = given;
    const marking = update();
    feedback.replaceChildren(...(marking ? feedbackOn(marking, blanks) : []));
    onMarked(marking?.points ?? 0);
  }

  function restore(state) {
    fields.forEach((field, n) => (field.answer = state?.answers?.[n] ?? ""));
    hints.show(state?.hint);
    solution.show(state?.solution);
    check(state?.checked ?? null);
  }

  form.oninput = update;
  form.onsubmit = (event) => {
    event.preventDefault();
    hints.show(null);
    check(answers());
    feedback.scrollIntoView({ block: "nearest" });
  };
  hints.button.onclick = () => {
    hints.giveNext();
    keep();
  };
  clear.onclick = () => restore(null);
  goOnByEnter(question.turns.map((turn) => fields[turn.blank]));
  restore(storage.read());
  return form;
}

function instructions({ rule }) {
  const keys = "Enter goes to the next empty box, and ? in an empty box gives a hint. Your answers are kept in this browser.";
  return element("details", { className: "instructions" }, element("summary", {}, "How to answer, and how it is marked"), element("p", {}, rule), element("p", {}, keys));
}

// A table that is wider than the page scrolls, and a keyboard must be able to reach it.
function letKeysScroll(parent) {
  const observer = new ResizeObserver((entries) => {
    for (const { target } of entries) {
      if (target.scrollWidth > target.clientWidth && !target.querySelector("input")) target.tabIndex = 0;
    }
  });
  parent.querySelectorAll("figure, .formula").forEach((part) => observer.observe(part));
}

// Answers are kept under the quiz's `name`, and begin as `states`. It returns a function that gives the states as they are.
function showQuiz(parent, questions, { name = location.pathname, states = [] } = {}) {
  const isAlone = questions.length < 2;
  const earned = questions.map(() => 0);
  const total = element("p", { className: "total", hidden: isAlone });
  const outOf = questions.reduce((sum, { points }) => sum + points, 0);
  const storages = questions.map(({ fingerprint }, n) => storageAt(`workings ${name} ${n} ${fingerprint}`, states[n]));
  const forms = questions.map((question, n) =>
    questionForm(question, isAlone ? null : n + 1, storages[n], (points) => {
      earned[n] = points;
      total.textContent = `In all: ${pointsText(earned.reduce((sum, some) => sum + some), outOf)}`;
    }),
  );
  parent.replaceChildren(instructions(questions[0]), ...forms, total);
  letKeysScroll(parent);
  return () => storages.map((storage) => storage.read());
}
