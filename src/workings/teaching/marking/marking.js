// The marks of a whole question: follow_through.py and `Question.mark`, step for step. It builds on answers.js.

const ROUNDING = 1e-12;
const LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";

function each(apply, left, right) {
  if (Array.isArray(left)) return left.map((item, n) => each(apply, item, Array.isArray(right) ? right[n] : right));
  return Array.isArray(right) ? right.map((item) => each(apply, left, item)) : apply(left, right);
}

const plus = (left, right) => (Math.abs(left + right) < ROUNDING * Math.abs(left) ? 0 : left + right);
const add = (...terms) => terms.reduce((left, right) => each(plus, left, right));
const multiply = (...factors) => factors.reduce((left, right) => each((a, b) => a * b, left, right));
const dot = (left, right) => add(0, ...multiply(left, right));
const sigmoid = (number) => (number >= 0 ? 1 / (1 + Math.exp(-number)) : Math.exp(number) / (1 + Math.exp(number)));
const leaves = (value) => [value].flat(Infinity);

function labelOfBest(direction, tie, options) {
  const scores = options.map(([, score]) => direction * score);
  const best = Math.max(...scores);
  const floor = Number.isFinite(best) ? best - ROUNDING * Math.abs(best) : best;
  const [label] = options.filter((_, n) => scores[n] >= floor).at(tie);
  return label;
}

const OPERATIONS = {
  add,
  subtract: (left, right) => add(left, multiply(-1, right)),
  multiply,
  divide: (left, right) => each((a, b) => a / (b || 0), left, right), // −0 divides as 0 does
  negate: (value) => multiply(-1, value),
  power: Math.pow,
  min: Math.min,
  max: Math.max,
  clip: (number) => Math.max(0, number),
  unclipped: (number) => number,
  argmin: (...options) => labelOfBest(-1, 0, options),
  argmax: (...options) => labelOfBest(1, 0, options),
  "last argmin": (...options) => labelOfBest(-1, -1, options),
  "last argmax": (...options) => labelOfBest(1, -1, options),
  sequence: (...items) => items,
  ln: Math.log,
  log2: Math.log2,
  log10: Math.log10,
  exp: Math.exp,
  sqrt: Math.sqrt,
  σ: sigmoid,
  "ln σ": (number) => Math.log(sigmoid(number)),
  "ln Σ exp": (numbers) => Math.log(add(...numbers.map(Math.exp))),
  tanh: Math.tanh,
  "ReLU′": (number) => Number(number > 0),
  leads: (own, other) => (own === other ? 0.5 : Number(own > other)),
  Σ: (numbers) => add(0, ...numbers),
  dot,
  norm: (vector) => Math.sqrt(dot(vector, vector)),
};

function nodesIn(term) {
  if (!Array.isArray(term)) return [];
  const [name, ...operands] = term;
  return name === "node" ? operands : operands.flatMap(nodesIn);
}

function operationsIn(term) {
  if (!Array.isArray(term)) return [];
  const [name, ...operands] = term;
  return [name, ...operands.flatMap(operationsIn)];
}

function isOneNumber(values) {
  const [first, ...others] = leaves(values);
  return !leaves(values).some(isWord) && others.every((other) => Math.abs(other - first) <= ROUNDING * Math.abs(first));
}

function atomOf(leaf) {
  const isWholeNumber = !isWord(leaf) && Math.abs(leaf) < 1e9 && Math.abs(leaf - Math.round(leaf)) <= 1e-12 * Math.abs(leaf);
  return isWholeNumber ? { whole: String(Math.round(leaf)) } : leaf;
}

class Reckoning {
  values = [];
  departed = [];

  constructor(swaps = {}) {
    this.swaps = swaps;
  }

  evaluate(term) {
    if (!Array.isArray(term)) return term;
    const [name, ...operands] = term;
    if (name === "node") return this.values[operands[0]];
    const values = operands.map((operand) => this.evaluate(operand));
    return leaves(values).some(Number.isNaN) ? NaN : OPERATIONS[this.swaps[name] ?? name](...values);
  }

  work(terms) {
    for (const term of terms) {
      this.values.push(this.evaluate(term));
      this.departed.push(nodesIn(term).some((node) => this.departed[node]));
    }
  }

  answer(turn) {
    const found = leaves(turn.parts.map((node) => this.values[node]));
    return found.length && found.every((leaf) => isWord(leaf) || Number.isFinite(leaf)) ? [found.map(atomOf)] : [];
  }

  adopt(node, value, truth) {
    this.values[node] = value;
    this.departed[node] = !areEqual(leaves(value), leaves(truth));
  }
}

class Follower {
  truth = new Reckoning();
  asTyped = new Reckoning();
  withSlips = [new Reckoning(), new Reckoning({ argmin: "last argmin", argmax: "last argmax" })];

  constructor(confusions) {
    this.confused = new Map(confusions.map(({ remark, swaps }) => [remark, new Reckoning(swaps)]));
  }

  work(turn) {
    for (const reckoning of [this.truth, this.asTyped, ...this.withSlips, ...this.confused.values()]) reckoning.work(turn.terms);
  }

  following(turn) {
    const departed = [this.asTyped, ...this.withSlips].filter((reckoning) => turn.parts.some((node) => reckoning.departed[node]));
    return departed.filter((reckoning) => !this.isFiller(reckoning, turn)).flatMap((reckoning) => reckoning.answer(turn));
  }

  isFiller(reckoning, turn) {
    if (!turn.terms.flatMap(operationsIn).some((name) => ["multiply", "divide"].includes(name))) return false;
    const first = reckoning.values.length - turn.terms.length;
    const sources = turn.terms.flatMap(nodesIn).filter((node) => node < first && reckoning.departed[node]);
    const [own, truth] = [reckoning, this.truth].map(({ values }) => [...sources, ...turn.parts].map((node) => values[node]));
    return sources.length > 0 && isOneNumber(own) && !isOneNumber(truth);
  }

  mistaken(turn) {
    return [...this.confused].map(([remark, reckoning]) => ({ remark, values: reckoning.answer(turn) }));
  }

  take(turn, answer, isRightAnswer) {
    const truths = turn.parts.map((node) => this.truth.values[node]);
    const typed = shapedLike(truths, answer);
    const meant = isRightAnswer ? truths : typed;
    if (!meant) return;
    turn.parts.forEach((node, index) => {
      this.asTyped.adopt(node, (typed ?? truths)[index], truths[index]);
      for (const reckoning of [...this.withSlips, ...this.confused.values()]) reckoning.adopt(node, meant[index], truths[index]);
    });
  }
}

function shapedLike(truths, answer) {
  const wanted = leaves(truths);
  if (!wanted.length || wanted.some(isWord)) return null;
  const numbers = numbersIn(answer, wanted.length);
  if (!numbers || numbers.some(({ top, bottom }) => sizeOf(top) > 10n ** 300n * bottom)) return null;
  return filled(truths, numbers.map(nearestFloat));
}

// By way of decimals, as the top and the bottom may each be too large for a float.
function nearestFloat({ top, bottom }) {
  const places = 40 + String(bottom).length;
  return Number(`${(top * 10n ** BigInt(places)) / bottom}e-${places}`);
}

function filled(truth, numbers) {
  if (Array.isArray(truth)) return truth.map((item) => filled(item, numbers));
  const number = numbers.shift();
  return number === 0 && truth > 0 && truth < 1 ? truth : number;
}

function markOfValue(blank, answer, follower, turn, tolerance) {
  const isAmong = (accepted) => isRight(answer, accepted, blank.form, tolerance);
  if (isAmong(blank.accepted)) return { verdict: "right", credit: 1, remarks: [] };
  if (isAmong(follower.following(turn))) return { verdict: "follows", credit: 1, remarks: [] };
  const suspects = [...blank.mistakes.map((mistake) => ({ remark: mistake.remark, values: [mistake.answer] })), ...follower.mistaken(turn)];
  const found = suspects.find(({ values }) => isAmong(values));
  return { verdict: "wrong", credit: 0, remarks: found ? [found.remark] : [] };
}

// The page's boxes give the letters of the chosen options, with spaces between them.
function markOfChoices({ choices, takes_many }, answer) {
  const chosen = choices.filter((_, n) => answer.split(" ").includes(LETTERS[n]));
  const [hits, right] = [chosen, choices].map((some) => some.filter((choice) => choice.is_right).length);
  const share = hits / Math.max(right, 1) - (chosen.length - hits) / Math.max(choices.length - right, 1);
  const credit = takes_many ? Math.max(0, share) : Number(chosen.length === 1 && hits === 1);
  const remarks = choices.map((choice, n) => `${LETTERS[n]} is ${choice.is_right ? "right" : "wrong"}. ${choice.reason}`);
  return { verdict: { 0: "wrong", 1: "right" }[credit] ?? "partly right", credit, remarks };
}

function markQuestion(question, answers) {
  const typed = question.blanks.map((_, n) => tidied(answers[n] ?? ""));
  const follower = new Follower(question.confusions);
  const marking = { marks: [], out_of: question.points, first_wrong: null, calculation: [] };
  for (const turn of question.turns) {
    const [blank, answer] = [question.blanks[turn.blank], typed[turn.blank]];
    const mark = { label: blank.label, answer, verdict: "unanswered", credit: 0, remarks: [] };
    follower.work(turn);
    if (answer) Object.assign(mark, blank.choices.length ? markOfChoices(blank, answer) : markOfValue(blank, answer, follower, turn, question.tolerance));
    follower.take(turn, answer, mark.verdict === "right");
    marking.marks[turn.blank] = mark;
    if (mark.verdict === "wrong" && !marking.first_wrong && !blank.choices.length) {
      const lines = turn.reads.every((source) => typed[source]) ? turn.calculation : turn.veiled;
      Object.assign(marking, { first_wrong: mark, calculation: [...lines, `It is ${blank.answer}.`] });
    }
  }
  const credit = marking.marks.reduce((sum, mark) => sum + mark.credit, 0);
  return { ...marking, points: (question.points * credit) / marking.marks.length };
}
