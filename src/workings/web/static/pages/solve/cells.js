// A grid's texts, and the changes to them. `axis` is "rows" or "columns". Each change gives a new grid.

import { isWord } from "./clipboard.js";

const MARKS = ["BOS", "EOS", "<s>", "</s>"];

const ONE_CELL = { rows: [""], columns: [""], cells: [[""]] };

const blanks = (length) => Array(length).fill("");
const without = (items, index) => items.filter((_, at) => at !== index);

export const hasNames = (widget, axis) => (axis === "rows" ? widget.has_row_names : widget.has_column_names);

export function canGrow(widget, axis) {
  return axis === "rows" ? widget.layout !== "vector" : Object.keys(widget.columns).length === 0;
}

export function emptyGrid(widget) {
  const width = Object.keys(widget.columns).length || 2;
  return { rows: [""], columns: blanks(width), cells: [blanks(width)] };
}

export function added(grid, axis, name = "") {
  const cells = axis === "rows" ? [...grid.cells, blanks(grid.columns.length)] : grid.cells.map((row) => [...row, ""]);
  return { ...grid, [axis]: [...grid[axis], name], cells };
}

export function removed(grid, axis, index) {
  const cells = axis === "rows" ? without(grid.cells, index) : grid.cells.map((row) => without(row, index));
  const rest = { ...grid, [axis]: without(grid[axis], index), cells };
  return rest[axis].length ? rest : added(rest, axis);
}

/** Row -1 has the names of the columns, and column -1 those of the rows. */
export function withText(grid, row, column, text) {
  if (row < 0 && column < 0) return grid;
  if (row < 0) return { ...grid, columns: grid.columns.with(column, text) };
  if (column < 0) return { ...grid, rows: grid.rows.with(row, text) };
  return { ...grid, cells: grid.cells.with(row, grid.cells[row].with(column, text)) };
}

function headingsIn(block, widget) {
  const [first] = block;
  const width = Object.keys(widget.columns).length;
  if (widget.cell === "text") return { top: false, left: widget.has_row_names && first.length > width };
  const isListOfNames = block.every((line) => line.length === 1 && isWord(line[0]));
  if (isListOfNames && widget.has_row_names) return { top: false, left: true };
  const hasEmptyCorner = widget.has_column_names && first[0] === "" && block.slice(1).some(([name]) => isWord(name));
  const top = block.length > 1 && (hasEmptyCorner || (first.length > 1 ? first.slice(1) : first).some(isWord));
  const hasExtraColumn = widget.has_row_names && width > 0 && first.length > width;
  return { top, left: hasExtraColumn || block.slice(Number(top)).some(([name]) => isWord(name)) };
}

/** A block with all the headings that the grid has is a whole table, and replaces it if pasted at its start. */
export function pasted(grid, widget, block, row, column) {
  const isColumn = block.every((line) => line.length === 1);
  if (widget.layout === "vector" && isColumn) block = [block.flat()];
  const { top, left } = headingsIn(block, widget);
  const isWhole = (top || left) && (top || !widget.has_column_names) && (left || !widget.has_row_names);
  const firstRow = top ? Math.max(row, 0) - 1 : row;
  const firstColumn = left ? Math.max(column, 0) - 1 : column;
  let result = isWhole && !isColumn && row <= 0 && column <= 0 ? ONE_CELL : grid;
  while (result.columns.length < Object.keys(widget.columns).length) result = added(result, "columns");
  block.forEach((line, down) => {
    line.forEach((text, across) => {
      const atRow = top && down === 0 ? -1 : firstRow + down;
      const atColumn = left && across === 0 ? -1 : firstColumn + across;
      result = put(result, widget, atRow, atColumn, text);
    });
  });
  return result;
}

/** The names that a pasted block has for the rows and columns, where they match the grid that it made. */
export function namesPasted(block, widget, grid) {
  const { top, left } = headingsIn(block, widget);
  const names = { rows: left ? block.slice(Number(top)).map(([name]) => name) : [], columns: top ? block[0].slice(Number(left)) : [] };
  return Object.entries(names).filter(([axis, found]) => found.length === grid[axis].length);
}

/** A grid without names of its own, such as a confusion matrix, has them in a list elsewhere in the form. */
export function withListedNames(values, widgets, widget, names) {
  const result = { ...values };
  for (const [axis, found] of names.filter(([each]) => !hasNames(widget, each) && widget.shared_names[each])) {
    const list = widgets.find((other) => other.shared_names.items === widget.shared_names[axis]);
    if (list) result[list.name] = found.map((name) => (/^[^\s"]\S*$/.test(name) ? name : JSON.stringify(name))).join(" ");
  }
  return result;
}

function put(grid, widget, row, column, text) {
  if ((row < 0 && !widget.has_column_names) || (column < 0 && !widget.has_row_names)) return grid;
  while (row >= grid.rows.length && canGrow(widget, "rows")) grid = added(grid, "rows");
  while (column >= grid.columns.length && canGrow(widget, "columns")) grid = added(grid, "columns");
  return row < grid.rows.length && column < grid.columns.length ? withText(grid, row, column, text) : grid;
}

function namesAlong(axis, widget, typed) {
  if (axis === "items") {
    const words = typeof typed === "string" ? (typed.match(/"[^"]*"(?!\S)|\S+/g) ?? []) : [];
    return words.map((word) => word.replace(/^"(.*)"$/, "$1"));
  }
  return hasNames(widget, axis) ? (typed?.[axis] ?? []) : [];
}

function axesSharing(set, widgets) {
  const axes = widgets.flatMap((widget) => Object.keys(widget.shared_names).map((axis) => ({ widget, axis })));
  return axes.filter(({ widget, axis }) => widget.shared_names[axis] === set);
}

/** All the names in a set, such as the tags, from wherever the form has them. */
export function namesIn(set, widgets, values) {
  return axesSharing(set, widgets).flatMap(({ widget, axis }) => namesAlong(axis, widget, values[widget.name]));
}

export function missingFrom(own, names) {
  return [...new Set(names)].filter((name) => name && !own.includes(name) && !MARKS.includes(name));
}

/** Every grid that has the old name of this set gets the new one, unless it has that already. */
export function renamed(values, widgets, set, old, name) {
  const result = { ...values };
  for (const { widget, axis } of axesSharing(set, widgets)) {
    const grid = result[widget.name];
    if (axis === "items" || !grid || grid[axis].includes(name)) continue;
    result[widget.name] = { ...grid, [axis]: grid[axis].map((each) => (each === old ? name : each)) };
  }
  return result;
}
