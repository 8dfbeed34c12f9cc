// Reads a pasted table as a block: a list of lines, each a list of texts.

const NUMBER = /^\s*[-+−]?([\d.,]+([eE][-+−]?\d+)?|\d+\/\d+|inf)?\s*$/;
const DECIMAL_COMMA = /^[-+−]?\d+,\d+([eE][-+−]?\d+)?$/;
const MARKDOWN_RULE = /^[|:\s-]*--[|:\s-]*$/;

export const isWord = (text) => !NUMBER.test(text) && !["-", "–"].includes(text);

// A spreadsheet puts quotes round a cell that has the separator, a new line or a quote.
function splitAt(separator, text) {
  const quotedOrPlain = new RegExp(`"((?:[^"]|"")*)"(?=[${separator}\n]|$)|[^${separator}\n]*`, "y");
  const block = [[]];
  for (let start = 0; start <= text.length; ) {
    quotedOrPlain.lastIndex = start;
    const [whole, quoted] = quotedOrPlain.exec(text);
    block.at(-1).push((quoted?.replaceAll('""', '"') ?? whole).trim());
    start += whole.length + 1;
    if (text[start - 1] === "\n") block.push([]);
  }
  return block;
}

function splitAtBars(lines) {
  const rows = lines.filter((line) => !MARKDOWN_RULE.test(line));
  return splitAt("|", rows.map((line) => line.replace(/^\||\|$/g, "")).join("\n"));
}

// Only numbers may follow a row's name, so that a list of names with spaces or commas stays whole.
function isTableOfNumbers(block) {
  const isNumber = (text) => !isWord(text) && !text.endsWith(",");
  return block.slice(1).every((line) => line.length > 1 && line.slice(1).every(isNumber));
}

function splitWithoutTabs(text, widget) {
  const trimmed = text.split("\n").map((line) => line.trim());
  const lines = trimmed.filter(Boolean);
  if (lines.length < 2) return undefined;
  if (lines.every((line) => /^\|.*\|$/.test(line))) return splitAtBars(lines);
  if (widget.cell === "text" || lines.slice(1).every((line) => DECIMAL_COMMA.test(line))) return undefined;
  const joined = lines.join("\n");
  const atSpaces = lines.map((line) => line.split(/\s+/));
  return [splitAtBars(lines), splitAt(";", joined), atSpaces, splitAt(",", joined)].find(isTableOfNumbers);
}

// A printed table has nothing above the names of its rows, so its heading is one cell short.
function withCorner(block) {
  const [first, ...rest] = block;
  const isShort = rest.length > 0 && rest.every((line) => line.length === first.length + 1);
  const isHeading = first[0] !== "" && first.slice(first.length > 1 ? 1 : 0).some(isWord);
  return isShort && isHeading ? [["", ...first], ...rest] : block;
}

export function blockIn(clipboard, widget) {
  const text = clipboard.replace(/\r\n?/g, "\n").replace(/\n+$/, "");
  const block = (!text.includes("\t") && splitWithoutTabs(text, widget)) || splitAt("\t", text);
  return widget.cell === "text" ? block : withCorner(block);
}
