// Asks questions and marks them, by the rules of marking.py. An answer is parsed, and never evaluated.

function parseNumber(text) {
  const fraction = /^([-+]?\d+)\/(0*[1-9]\d*)$/.exec(text);
  if (fraction) return fraction[1] / fraction[2];
  return /^[-+]?(\d+([.,]\d*)?|[.,]\d+)(e[-+]?\d{1,3})?$/i.test(text) ? Number(text.replace(",", ".")) : NaN;
}

function isRight(answer, accepted, tolerance) {
  const text = answer.split("/").map((part) => part.trim()).join("/").replaceAll("−", "-").replaceAll("∞", "inf");
  const parted = [/,(?!\d)|(?<!\d),/g, /,/g].map((commas) => text.replace(commas, " ").match(/[^\s;()[\]]+/g) ?? []);
  const readings = [answer.trim().split(/\s+/), ...parted, [text.replace(/[\s,]/g, "")]];
  const bare = accepted.map((right) => right.flatMap((atom) => (typeof atom === "string" ? (atom.match(/[^()]+/g) ?? []) : atom)));
  const matches = (given, right) => {
    if (typeof right === "string") return given.toLowerCase() === right.toLowerCase();
    const number = parseNumber(given);
    if (Number.isInteger(right)) return number === right;
    return Math.abs(number - right) <= tolerance * Math.abs(right) || (Math.abs(right) < 1e-7 && number === 0);
  };
  const fits = (right) => readings.some((given) => given.length === right.length && given.every((g, n) => matches(g, right[n])));
  return [...accepted, ...bare].some((right) => right.length && fits(right));
}

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// `statement` and `step` are markup from the renderer, which has escaped every text.
function showQuiz(parent, questions) {
  parent.replaceChildren(element("p", { className: "hint" }, questions[0].rule));
  questions.forEach((question, number) => {
    const fields = question.blanks.map((blank) => {
      const input = element("input", { autocomplete: "off", spellcheck: false });
      return { blank, input, verdict: element("output") };
    });
    const score = element("output", { className: "score" });
    const form = element(
      "form",
      { className: "card" },
      element("h2", {}, `${number + 1}. ${question.title}`),
      element("div", { innerHTML: question.statement }),
      ...fields.flatMap(({ blank, input, verdict }) => [element("label", { className: "blank" }, element("span", {}, blank.label), input), verdict]),
      element("p", { className: "bar" }, element("button", { className: "primary" }, "Check"), score),
    );
    form.onsubmit = (event) => {
      event.preventDefault();
      const marks = fields.map(({ blank, input, verdict }) => {
        const right = isRight(input.value, blank.accepted, question.tolerance);
        verdict.className = right ? "right" : "wrong";
        verdict.replaceChildren(right ? "✓ Right" : input.value.trim() && `✗ It is ${blank.answer}`);
        if (!right && input.value.trim()) verdict.append(element("div", { innerHTML: blank.step }));
        return right;
      });
      score.value = `${+((question.points * marks.filter(Boolean).length) / marks.length).toFixed(1)} of ${question.points} points`;
    };
    parent.append(form);
  });
}
