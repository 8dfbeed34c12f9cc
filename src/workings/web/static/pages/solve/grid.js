// A table to type in. Arrows and Enter move between its cells, and a paste from a spreadsheet fills it.

import { html, useLayoutEffect, useRef, useState } from "../../ui.js";
import { added, canGrow, hasNames, missingFrom, namesPasted, pasted, removed, withText } from "./cells.js";
import { blockIn } from "./clipboard.js";

const MOVES = { ArrowUp: [-1, 0], ArrowDown: [1, 0], Enter: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
const NOUNS = { rows: "row", columns: "column" };
const MOST_OFFERS = 4;

const placeOf = (input) => input.dataset.place.split(",").map(Number);

// Left and right move the caret first, unless the whole text is chosen.
function leavesCell({ key, target: { type, value, selectionStart, selectionEnd } }) {
  if (type === "checkbox" || selectionEnd - selectionStart === value.length) return true;
  if (key === "ArrowLeft") return selectionEnd === 0;
  return key !== "ArrowRight" || selectionStart === value.length;
}

function focusOn(table, row, column) {
  const input = table.querySelector(`[data-place="${row},${column}"]`);
  input?.focus();
  input?.select();
  return Boolean(input);
}

function move(event) {
  const step = MOVES[event.key];
  const isModified = event.shiftKey || event.altKey || event.ctrlKey || event.metaKey || event.isComposing;
  if (!step || isModified || !event.target.dataset.place || !leavesCell(event)) return;
  const [row, column] = placeOf(event.target);
  if (focusOn(event.currentTarget, row + step[0], column + step[1])) event.preventDefault();
}

function useIsTooWide(table) {
  const [isTooWide, setIsTooWide] = useState(false);
  useLayoutEffect(() => {
    const sheet = table.current.parentElement;
    const observer = new ResizeObserver(() => setIsTooWide(sheet.scrollWidth > sheet.clientWidth));
    observer.observe(sheet);
    observer.observe(table.current);
    return () => observer.disconnect();
  }, []);
  return isTooWide;
}

function Cell({ text, isFlag, onText, ...attributes }) {
  if (isFlag) {
    const onChange = (event) => onText(event.target.checked ? "yes" : "no");
    return html`<input type="checkbox" checked=${/^(yes|true|1|x)$/i.test(text)} onChange=${onChange} ...${attributes} />`;
  }
  return html`
    <input
      type="text"
      dir="auto"
      autocomplete="off"
      autocapitalize="off"
      spellcheck=${false}
      style=${{ "--letters": text.length }}
      value=${text}
      onInput=${(event) => onText(event.target.value)}
      ...${attributes}
    />
  `;
}

/** `shared` has, by axis, the names that the rest of the form has for it. */
export function Grid({ widget, label, grid, shared, slips, describedBy, onChange, onReplace, onRename }) {
  const table = useRef();
  const nameOnFocus = useRef("");
  const nextFocus = useRef();
  const isTooWide = useIsTooWide(table);
  const fixed = Object.entries(widget.columns);

  useLayoutEffect(() => {
    if (nextFocus.current) focusOn(table.current, ...nextFocus.current);
    nextFocus.current = undefined;
  });

  function titleOf(axis, index) {
    if (axis === "columns" && fixed.length) return fixed[index][0];
    const name = hasNames(widget, axis) ? grid[axis][index] : shared[axis][index];
    return name || String(index + (axis === "rows" ? widget.first_row : 1));
  }

  function cell(row, column, text, attributes) {
    const isAt = (slip) =>
      (slip.row !== null || slip.column !== null) && (slip.row ?? -1) === row && (slip.column ?? column) === column;
    const isInvalid = slips.some(isAt);
    return html`
      <${Cell}
        text=${text}
        onText=${(typed) => onChange(withText(grid, row, column, typed))}
        data-place="${row},${column}"
        aria-invalid=${isInvalid ? "true" : undefined}
        aria-describedby=${isInvalid ? describedBy : undefined}
        ...${attributes}
      />
    `;
  }

  function heading(axis, index) {
    if (!hasNames(widget, axis)) return html`<span dir="auto">${titleOf(axis, index)}</span>`;
    const [row, column] = axis === "rows" ? [index, -1] : [-1, index];
    return cell(row, column, grid[axis][index], {
      "aria-label": `${label}: name of ${NOUNS[axis]} ${index + 1}`,
      onFocus: (event) => (nameOnFocus.current = event.target.value),
      onBlur: (event) => onRename(axis, nameOnFocus.current, event.target.value),
    });
  }

  function body(row, column) {
    const place = widget.layout === "vector" ? "" : `${titleOf("rows", row)}, `;
    const attributes = { "aria-label": `${label}: ${place}${titleOf("columns", column)}`, isFlag: fixed[column]?.[1] === "flag" };
    return html`<td>${cell(row, column, grid.cells[row][column], attributes)}</td>`;
  }

  function remover(axis, index) {
    const words = `Remove ${NOUNS[axis]} ${titleOf(axis, index)}`;
    const onClick = () => {
      nextFocus.current = axis === "rows" ? [Math.max(index - 1, 0), 0] : [0, Math.max(index - 1, 0)];
      onReplace(removed(grid, axis, index));
    };
    return html`<button type="button" class="remove" title=${words} aria-label="${words} of ${label}" onClick=${onClick}>×</button>`;
  }

  function adder(axis, name = "") {
    const onClick = () => {
      const across = hasNames(widget, axis) && !name ? -1 : 0;
      nextFocus.current = axis === "rows" ? [grid.rows.length, across] : [across, grid.columns.length];
      onChange(added(grid, axis, name));
    };
    const noun = widget.layout === "vector" ? "number" : NOUNS[axis];
    const words = name ? `Add ${noun} “${name}”` : `Add ${noun}`;
    return html`<button type="button" class=${name ? "offer" : undefined} aria-label="${words} to ${label}" onClick=${onClick}>${words}</button>`;
  }

  function adders(axis) {
    if (!canGrow(widget, axis)) return null;
    const offers = hasNames(widget, axis) ? missingFrom(grid[axis], shared[axis]) : [];
    return [adder(axis), ...offers.slice(0, MOST_OFFERS).map((name) => adder(axis, name))];
  }

  function paste(event) {
    const text = event.clipboardData.getData("text/plain");
    if (!event.target.dataset.place || !/[\t\n]/.test(text)) return;
    event.preventDefault();
    nameOnFocus.current = "";
    const block = blockIn(text, widget);
    const filled = pasted(grid, widget, block, ...placeOf(event.target));
    onReplace(filled, namesPasted(block, widget, filled));
  }

  const hasRows = canGrow(widget, "rows");
  return html`
    <div class="sheet">
      <table ref=${table} aria-label=${label} onKeyDown=${move} onPaste=${paste}>
        <thead>
          <tr>
            ${hasRows && html`<td></td>`}
            ${grid.columns.map((_, column) => html`<th scope="col">${heading("columns", column)}</th>`)}
          </tr>
        </thead>
        <tbody>
          ${grid.rows.map(
            (_, row) => html`
              <tr>
                ${hasRows && html`<th scope="row">${heading("rows", row)}</th>`}
                ${grid.columns.map((_, column) => body(row, column))}
                ${hasRows && html`<td class="edge">${remover("rows", row)}</td>`}
              </tr>
            `,
          )}
          ${canGrow(widget, "columns") &&
          html`
            <tr>
              ${hasRows && html`<td></td>`}
              ${grid.columns.map((_, column) => html`<td class="edge">${remover("columns", column)}</td>`)}
            </tr>
          `}
        </tbody>
      </table>
    </div>
    ${isTooWide && html`<p class="hint">↔ Scroll sideways for the rest</p>`}
    <div class="adders" data-unsaved>${adders("rows")}${adders("columns")}</div>
  `;
}
