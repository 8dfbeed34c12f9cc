// Whether one answer is right: typed_numbers.py and answers.py, function for function. Those files have the reasons.
// An answer is read, and never evaluated. A number is exact: the BigInts `top` and `bottom`.

const WITH_POINT = String.raw`(?:0|[1-9][0-9]{0,400})(?:\.[0-9]{0,400})?|\.[0-9]{1,400}`;
const IN_THOUSANDS = String.raw`[1-9][0-9]{0,2}(?:,[0-9]{3}){1,130}(?:\.[0-9]{0,400})?`;
const WITH_DECIMAL_COMMA = "(?:0|[1-9][0-9]{0,400}),[0-9]{1,400}";
const POWER_OF_TEN = String.raw`10 ?(?:\^|\*\*) ?[({]?`;
const EXPONENT = "[-+]?[0-9]{1,3}";
const UNITS = "bit|nat|byte|token|word|parameter|param|tree|rule|symbol|sequence|target";
const ZEROS = [0x660, 0x6f0, 0x966];
const COMMAS = {
  "groups thousands": numberPattern(`${IN_THOUSANDS}|${WITH_POINT}`),
  "parts items": numberPattern(WITH_POINT),
  "marks decimals": numberPattern(`${WITH_DECIMAL_COMMA}|${WITH_POINT}`),
};

const LONGEST_ANSWER = 20000;
const SPACE = /[\t-\r \x85\xa0\u1680\u2000-\u200b\u2028\u2029\u202f\u205f\u3000\ufeff]+/g;
const SIGNS = "()[]→+|:=";
const FENCES = "()[]{}'\"`";
const SEPARATORS = ",;|→、";
const SEPARATORS_OF_WORDS = "-/+>·";
const TOKEN_SEPARATORS = [" ", ",", ";", "|", "/", "-", "+", "·", "→", "->", "、", "，", "][", "] ["];
const QUOTED = String.raw`'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|‘[^’]*’|“[^”]*”`;
const SYNONYMS = new Map([
  ["none", ["-", "[]", "()", "{}", "∅", "nothing", "empty"]],
  ["yes", ["y", "true"]],
  ["no", ["n", "false"]],
]);
const ANY_NUMBER = 0.5;

const isWord = (atom) => typeof atom === "string";
const isWhole = (atom) => typeof atom === "object";
const matchesAll = (pattern, text) => new RegExp(`^(?:${pattern})$`, "u").test(text);
const stripped = (text) => text.replace(/^ +| +$/g, "");
const tidied = (text) => stripped(text.replace(SPACE, " "));
const withoutStop = (text) => text.replace(/\.$/, "");
const areEqual = (some, others) => some.length === others.length && some.every((item, n) => item === others[n]);
const sizeOf = (number) => (number < 0n ? -number : number);

function numberPattern(digits) {
  const scaled = `(?:e| ?[×x*·⋅] ?${POWER_OF_TEN})(?<exponent>${EXPONENT})[)}]?`;
  const bare = `${POWER_OF_TEN}(?<power>${EXPONENT})[)}]?`;
  return new RegExp(`(?:(?<sign>[-+]) ?)?(?:${bare}|(?<top>${digits})(?: ?/ ?(?<bottom>${digits})|${scaled})?)(?<percent> ?%)?`, "y");
}

// From digits with a point and an exponent, as JavaScript itself writes a number.
function exactly(digits, exponent = 0) {
  const [mantissa, power = 0] = String(digits).split("e");
  const [whole, decimals = ""] = mantissa.split(".");
  const shift = exponent + Number(power) - decimals.length;
  const scale = 10n ** BigInt(Math.abs(shift));
  return shift < 0 ? { top: BigInt(whole + decimals), bottom: scale } : { top: BigInt(whole + decimals) * scale, bottom: 1n };
}

function withPlainNumerals(text) {
  text = text.replace(/[⁺⁻]?[⁰¹²³⁴-⁹]+/g, "^$&").replace(/[¼-¾⅐-⅞]/g, " $&").normalize("NFKC");
  for (const zero of ZEROS) {
    for (let digit = 0; digit < 10; digit++) text = text.replaceAll(String.fromCharCode(zero + digit), digit);
  }
  return text.replace(/[\u2212\u2010-\u2014]/g, "-").replaceAll("\u2044", "/").replaceAll("\u066b", ".");
}

function numberAt(text, start, comma, wantsWhole) {
  const pattern = COMMAS[comma];
  pattern.lastIndex = start;
  const match = pattern.exec(text);
  if (!match) return null;
  const { sign, top = "1", bottom = "1", exponent, power, percent } = match.groups;
  if (comma === "marks decimals" && wantsWhole && matchesAll(IN_THOUSANDS, top)) return null;
  const withPoint = (digits) => digits.replaceAll(",", comma === "marks decimals" ? "." : "");
  const numerator = exactly(withPoint(top), Number(exponent ?? power ?? 0) - (percent ? 2 : 0));
  const denominator = exactly(withPoint(bottom));
  if (denominator.top === 0n) return null;
  const size = numerator.top * denominator.bottom;
  return { number: { top: sign === "-" ? -size : size, bottom: numerator.bottom * denominator.top }, end: start + match[0].length };
}

function asOneNumber(text) {
  text = text
    .replace(new RegExp(String.raw`^(about|approx\.?|approximately) | ?(${UNITS})s?\.?$|(?<=[0-9])\.\.\.$`, "g"), "")
    .replace(/ ?per ?cent$/, "%")
    .replace(/\\d?frac\{([0-9.]+)\}\{([0-9.]+)\}/g, "$1/$2")
    .replaceAll("÷", "/")
    .replace(/\\times|\\cdot/g, "×")
    .replace(/^-\(([0-9./ ]+)\)$/, "-$1");
  const mixed = /^([-+]?)([0-9]{1,9}) ([0-9]{1,9})\/([0-9]{1,9})\.?$/.exec(text);
  if (mixed) {
    const [whole, top, bottom] = mixed.slice(2).map(BigInt);
    return top < bottom ? `${mixed[1]}${whole * bottom + top}/${bottom}` : text;
  }
  return /^[-+]?[1-9][0-9]{0,2}([ _'][0-9]{3})+(\.[0-9]*)?$/.test(text) ? text.replace(/[ _']/g, "") : text;
}

function isRight(answer, accepted, form, tolerance) {
  const text = tidied(answer);
  if (!text || [...text].length > LONGEST_ANSWER) return false;
  const plain = plainText(text);
  return accepted.some((right) => {
    const isText = right.every(isWord) && !areEqual(right, ["none"]);
    if (form === "tokens" && isText) return areTokens(text, right);
    if (form === "merges" && isText) return areMerges(text, right);
    return areValues(plain, right, tolerance);
  });
}

function numbersIn(answer, count) {
  const text = plainText(answer);
  if ([...text].length > LONGEST_ANSWER) return undefined;
  return readings(count === 1 ? sidesOf(text).at(-1) : bareList(text), Array(count).fill(ANY_NUMBER))[0];
}

function plainText(text) {
  return tidied(withPlainNumerals(text))
    .toLowerCase()
    .replace(/^\$([^$]+)\$$/, "$1")
    .replace(/[‘’]/g, "'")
    .replace(/[“”]/g, '"')
    .replace(/-{1,2}>|=>|[⇒⟶]/g, "→")
    .replace(/(?<![a-z])\+?inf(inity)?(?![a-z])|\+∞/g, "∞");
}

function areValues(text, right, tolerance) {
  const pieces = piecesOf(right);
  if (pieces.length === 1 && !isWord(pieces[0])) return isTheNumber(text, pieces, tolerance);
  if (pieces.length === 1 && SYNONYMS.get(pieces[0])?.includes(withoutStop(text))) return true;
  if (canRunTogether(right) && fits(text, [pieces.join("")], tolerance)) return true;
  if (pieces.includes("(") && !pieces.includes("[") && !text.includes("(")) text = text.replaceAll("[", "(").replaceAll("]", ")");
  return fits(text, pieces, tolerance) || fits(bareList(text), pieces, tolerance);
}

function bareList(text) {
  text = text
    .replace(/^[a-zα-ωŷ][^=:,]{0,30}[=:] ?/u, "")
    .replace(/^(np\.array|array|tensor|torch\.size)(?=\()|(?<=[)\]>⟩])\^?t$/g, "")
    .replace(/^[<⟨](.*)[>⟩]$/, "$1")
    .replaceAll(" and ", " ");
  if (matchesAll("[0-9]+( ?[x×] ?[0-9]+)+", text)) return text.replace(/[x×]/g, " ");
  return matchesAll("[^ /]{2,}/[a-z][^ /]*( [^ /]+/[a-z][^ /]*)+", text) ? text.replace(/[^ /]+\//g, "") : text;
}

function piecesOf(right) {
  return right.flatMap((atom) => {
    if (!isWord(atom)) return [atom];
    const words = plainText(atom).replace(/(?<=[^ ])[,;](?= |$)/g, "").match(/[()[\]→+|:=]|[^ ()[\]→+|:=]+/g) ?? [];
    return words.map((word) => (/^-?[0-9]{1,9}\.[0-9]{1,30}$/.test(word) ? Number(word) : word));
  });
}

function canRunTogether(right) {
  return ["[A-Z]", "[A-Z0-9]{2}"].some((tag) => right.every((atom) => isWord(atom) && matchesAll(tag, atom)));
}

function sidesOf(text) {
  const sides = text.replace(/(?<=[0-9]) \(([^()]*)\)\.?$/, "=$1").split(/(?<![!<>])[=≈~]/);
  return sides.map((side) => asOneNumber(stripped(side)));
}

function isTheNumber(text, pieces, tolerance) {
  const sides = sidesOf(text);
  return fits(sides.pop(), pieces, tolerance) && sides.every((side) => fits(side, pieces, tolerance) || !readings(side, [ANY_NUMBER]).length);
}

function fits(text, pieces, tolerance) {
  const wanted = pieces.filter((piece) => !isWord(piece));
  return readings(text, pieces).some((numbers) => numbers.every((number, n) => isClose(number, wanted[n], tolerance)));
}

function isClose(number, right, tolerance) {
  if (isWhole(right)) return number.top === BigInt(right.whole) * number.bottom;
  const [exact, share] = [exactly(right), exactly(tolerance)];
  const error = sizeOf(number.top * exact.bottom - exact.top * number.bottom);
  return error * share.bottom <= share.top * sizeOf(exact.top) * number.bottom;
}

function readings(text, pieces) {
  return Object.keys(COMMAS).map((comma) => readPieces(text, pieces, comma)).filter(Boolean);
}

function readPieces(text, pieces, comma) {
  const used = pieces.filter(isWord).join("");
  const hasNumbers = pieces.some((piece) => !isWord(piece) || /^-?[0-9∞]/.test(piece));
  const between = FENCES + SEPARATORS + (hasNumbers ? "" : SEPARATORS_OF_WORDS);
  const past = (signs, at) => {
    while (at < text.length && (text[at] === " " || (signs.includes(text[at]) && !used.includes(text[at])))) at++;
    return at;
  };
  const numbers = [];
  let [end, followsWord] = [0, false];
  for (const [index, piece] of pieces.entries()) {
    const isSign = isWord(piece) && SIGNS.includes(piece);
    const start = past(index ? between : FENCES, end);
    if (start === end && followsWord && !isSign) return null;
    if (isWord(piece)) {
      if (!text.startsWith(piece, start)) return null;
      end = start + piece.length;
    } else {
      const found = numberAt(text, start, comma, isWhole(piece));
      if (!found) return null;
      numbers.push(found.number);
      end = found.end;
    }
    followsWord = !isSign;
  }
  return ["", ".", "。"].includes(text.slice(past(`${FENCES},;`, end))) ? numbers : null;
}

function inTheCaseOf(right, text) {
  text = text.normalize("NFC");
  return right.every((word) => word === word.toLowerCase()) ? text.toLowerCase() : text;
}

function areTokens(text, right) {
  text = inTheCaseOf(right, text);
  const tokens = right.map((word) => tidied(word.normalize("NFC"))).filter(Boolean);
  if (matchesAll(String.raw`[\[(] ?(?:(?:${QUOTED})[ ,;]*)+[\])]\.?`, text)) {
    const items = text.match(new RegExp(QUOTED, "gu")).map((item) => item.slice(1, -1).replace(/\\(['"\\])/g, "$1"));
    if (areEqual(items.map((item) => item.replaceAll(" ", "␣")), tokens) || areEqual(items.map(tidied).filter(Boolean), tokens)) return true;
  }
  const unquoted = (item) => (matchesAll(QUOTED, item) ? item.slice(1, -1) : item);
  return unwrapped(text).some((listing) =>
    TOKEN_SEPARATORS.some((separator) => {
      const items = listing.split(separator).map(stripped);
      return areEqual(items, tokens) || areEqual(items.map(unquoted), tokens);
    }),
  );
}

function unwrapped(text) {
  const texts = [text, text.replace(/(?<=[^ ])\.$/, "")];
  const wrapped = texts.filter((each) => ["[]", "()", "{}", '""', "''"].includes(each.slice(0, 1) + each.slice(-1)));
  return [...texts, ...wrapped.map((each) => stripped(each.slice(1, -1)))];
}

function areMerges(text, right) {
  const expected = tidied(right.join(" ")).normalize("NFC").replace(/ ?\+ ?/g, "+");
  const merges = expected.split(" ");
  const separators = [...`${FENCES},;‘’“”`].filter((sign) => !expected.includes(sign));
  text = inTheCaseOf(right, text).replace(/-{1,2}>|=>/g, "→");
  if (!expected.includes("=")) text = text.replaceAll("=", "→");
  text = tidied([...text].map((sign) => (separators.includes(sign) ? " " : sign)).join("")).replace(/ ?([+→]) ?/g, "$1");
  const withResults = merges.map((merge) => `${merge}→${merge.replace(/[+](##)?/g, "")}`).join(" ");
  const forms = [expected, merges.join("→"), withResults];
  if (merges.every((merge) => merge.split("+").length === 2)) forms.push(expected.replaceAll("+", " "), withResults.replaceAll("+", " "));
  return forms.includes(text) || (!expected.includes(".") && forms.includes(tidied(withoutStop(text))));
}
