// Asks questions on a page, and shows the marks that marking.js gives.
// A `statement` and a `solution` are markup from the renderer, which has escaped every text. All else goes in as text.

const VERDICT_SIGNS = { right: "✓", follows: "↪", "partly right": "◐", wrong: "✗", unanswered: "" };
const [NARROWEST_CELL, ROOM_FOR_DECIMALS, WIDEST_CELL] = [2, 5, 18]; // in characters

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function pointsText(points, outOf) {
  return `${Math.floor(points * 100 + 1e-6) / 100} of ${outOf} ${outOf === 1 ? "point" : "points"}`;
}

// A browser may refuse storage, as in a private window. The quiz then works without it.
function storageAt(key) {
  const tried = (action) => {
    try {
      return action();
    } catch {
      return null;
    }
  };
  return { read: () => tried(() => JSON.parse(localStorage.getItem(key))), write: (state) => tried(() => localStorage.setItem(key, JSON.stringify(state))) };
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
    parts.push(paragraph(`✗ The first wrong answer is for ${marking.first_wrong.label.replace(/^The /, "the ")}.`));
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

function questionForm(question, number, storage, onMarked) {
  const { blanks } = question;
  const fields = blanks.map((blank) => (blank.choices.length ? choiceField(blank) : textField(blank)));
  const labelled = (blank, { node }) => (blank.choices.length ? node : element("label", { className: "blank" }, element("span", {}, blank.label), node));
  const feedback = element("div", { className: "feedback", role: "status" });
  const clear = element("button", { type: "button" }, "Clear");
  const solution = element("details", {}, element("summary", {}, "Give up, and see the solution"), element("div", { innerHTML: question.solution }));
  const form = element(
    "form",
    { className: "card question" },
    element("h2", {}, `${number}. ${question.title} `, element("small", {}, `${question.points} ${question.points === 1 ? "point" : "points"}`)),
    element("div", { innerHTML: question.statement }),
    question.grid ? gridWithFields(question, fields) : "",
    ...blanks.flatMap((blank, n) => (blank.place ? [] : [labelled(blank, fields[n])])),
    element("p", { className: "bar" }, element("button", { className: "primary" }, "Check"), clear),
    feedback,
    solution,
  );
  const answers = () => fields.map((field) => field.answer);
  let checked = null; // the answers as they were last checked

  // A mark stays beside its answer until that is changed.
  function update() {
    const marking = checked && markQuestion(question, checked);
    fields.forEach((field, n) => {
      const mark = checked?.[n] === field.answer ? marking.marks[n] : undefined;
      field.show(mark, mark !== undefined && mark === marking.first_wrong);
    });
    storage.write({ answers: answers(), checked });
    return marking;
  }

  function check(given) {
    checked = given;
    const marking = update();
    feedback.replaceChildren(...(marking ? feedbackOn(marking, blanks) : []));
    onMarked(marking?.points ?? 0);
  }

  function restore(state) {
    fields.forEach((field, n) => (field.answer = state?.answers[n] ?? ""));
    solution.open = false;
    check(state?.checked ?? null);
  }

  form.oninput = update;
  form.onsubmit = (event) => {
    event.preventDefault();
    check(answers());
    feedback.scrollIntoView({ block: "nearest" });
  };
  clear.onclick = () => restore(null);
  goOnByEnter(question.turns.map((turn) => fields[turn.blank]));
  restore(storage.read());
  return form;
}

function showQuiz(parent, questions) {
  const earned = questions.map(() => 0);
  const total = element("p", { className: "total", hidden: questions.length < 2 });
  const outOf = questions.reduce((sum, { points }) => sum + points, 0);
  const forms = questions.map((question, n) =>
    questionForm(question, n + 1, storageAt(`workings ${location.pathname} ${n} ${question.fingerprint}`), (points) => {
      earned[n] = points;
      total.textContent = `In all: ${pointsText(earned.reduce((sum, some) => sum + some), outOf)}`;
    }),
  );
  parent.replaceChildren(element("p", { className: "hint" }, `${questions[0].rule} Your answers are kept in this browser.`), ...forms, total);
}
