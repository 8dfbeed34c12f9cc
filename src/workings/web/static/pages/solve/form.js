// A problem's form, from the widgets that the server describes. It knows no kind of problem.

import { html, useLayoutEffect, useRef } from "../../ui.js";
import { emptyGrid, namesIn, renamed, withListedNames } from "./cells.js";
import { Grid } from "./grid.js";

const FOLDS = { more: "More options", conventions: "Conventions of your course", teacher: "For a teacher’s sheet" };
const LETTERS_IN_A_ROW = 45;
const MOST_ROWS = 16;

const idOf = (widget, part) => `field-${widget.name}-${part}`;

function rowsFor(text) {
  const rows = text.split("\n").reduce((sum, line) => sum + 1 + Math.floor(line.length / LETTERS_IN_A_ROW), 1);
  return Math.min(rows, MOST_ROWS);
}

function Slips({ widget, slips }) {
  const messages = new Set(slips.map((slip) => slip.message));
  return html`<div id=${idOf(widget, "slips")}>${[...messages].map((message) => html`<p class="error">${message}</p>`)}</div>`;
}

function Hint({ widget }) {
  return html`<span class="hint" id=${idOf(widget, "hint")}>${widget.hint}</span>`;
}

function Control({ widget, text, isInvalid, onText }) {
  const shared = {
    id: idOf(widget, "control"),
    value: text,
    "aria-invalid": isInvalid ? "true" : undefined,
    "aria-describedby": `${idOf(widget, "hint")} ${idOf(widget, "slips")}`,
    onInput: (event) => onText(event.target.value),
  };
  if (widget.control === "menu") {
    const choices = new Set([...Object.keys(widget.choices), text].filter(Boolean));
    return html`
      <select ...${shared}>
        <option value="">${widget.is_required ? "Choose one" : `as usual${widget.usual && ` (${widget.usual})`}`}</option>
        ${[...choices].map((choice) => html`<option value=${choice}>${choice.replaceAll("-", " ")}</option>`)}
      </select>
    `;
  }
  const typing = { ...shared, dir: "auto", autocomplete: "off", autocapitalize: "off", spellcheck: false, placeholder: widget.usual };
  if (widget.control === "box") return html`<textarea rows=${rowsFor(text)} ...${typing} />`;
  return html`<input type="text" class=${widget.cell === "number" ? "short" : undefined} ...${typing} />`;
}

function TextField({ widget, values, slips, onChange }) {
  const onText = (text) => onChange({ ...values, [widget.name]: text });
  return html`
    <div class="field">
      <label for=${idOf(widget, "control")}>${widget.label}</label>
      <${Hint} widget=${widget} />
      <${Control} widget=${widget} text=${values[widget.name] ?? ""} isInvalid=${slips.length > 0} onText=${onText} />
      <${Slips} widget=${widget} slips=${slips} />
    </div>
  `;
}

function GridField({ widget, widgets, values, slips, onChange, onReplace }) {
  const isStack = widget.control === "stack";
  const grids = [values[widget.name] ?? emptyGrid(widget)].flat();
  const withGrids = (next) => ({ ...values, [widget.name]: isStack ? next : next[0] });
  const sharedAlong = (axis) => (widget.shared_names[axis] ? namesIn(widget.shared_names[axis], widgets, values) : []);
  const rename = (axis, old, name) => {
    const set = widget.shared_names[axis];
    if (set && old && name && old !== name) onChange(renamed(values, widgets, set, old, name));
  };
  // A slip in the whole table marks its every row.
  const spread = (slip, grid) => (slip.row === null && slip.column === null ? grid.rows.map((_, row) => ({ ...slip, row })) : slip);
  const shown = (grid, part) => html`
    <${Grid}
      widget=${widget}
      label=${isStack ? `${widget.label} ${part + 1}` : widget.label}
      grid=${grid}
      shared=${{ rows: sharedAlong("rows"), columns: sharedAlong("columns") }}
      slips=${slips.filter((slip) => (slip.part ?? part) === part).flatMap((slip) => spread(slip, grid))}
      describedBy=${idOf(widget, "slips")}
      onChange=${(next) => onChange(withGrids(grids.with(part, next)))}
      onReplace=${(next, names = []) => onReplace(withListedNames(withGrids(grids.with(part, next)), widgets, widget, names))}
      onRename=${rename}
    />
  `;
  return html`
    <fieldset class="field">
      <legend>${widget.label}</legend>
      <${Hint} widget=${widget} />
      ${grids.map(shown)}
      ${isStack &&
      html`
        <div class="adders" data-unsaved>
          <button type="button" onClick=${() => onChange(withGrids([...grids, emptyGrid(widget)]))}>Add table</button>
          <button type="button" disabled=${grids.length < 2} onClick=${() => onReplace(withGrids(grids.slice(0, -1)))}>Remove last table</button>
        </div>
      `}
      <${Slips} widget=${widget} slips=${slips} />
    </fieldset>
  `;
}

function Fold({ title, hasSlip, children }) {
  const details = useRef();
  useLayoutEffect(() => {
    if (hasSlip) details.current.open = true;
  }, [hasSlip]);
  return html`<details ref=${details}><summary>${title}</summary>${children}</details>`;
}

function sectionOf(widget, given) {
  if (widget.is_required || given.includes(widget.name)) return "main";
  return widget.section === "own" ? "more" : widget.section;
}

/** The fields that are `given` by the example stay in view. `onReplace` is for a change that should be easy to undo. */
export function Form({ widgets, given, slips, ...editing }) {
  const slipsOf = (widget) => slips.filter((slip) => slip.field === widget.name);
  const within = (section) => widgets.filter((widget) => sectionOf(widget, given) === section);
  const field = (widget) => {
    const Field = ["grid", "stack"].includes(widget.control) ? GridField : TextField;
    return html`<${Field} key=${widget.name} widget=${widget} widgets=${widgets} slips=${slipsOf(widget)} ...${editing} />`;
  };
  const fold = ([section, title]) =>
    within(section).length > 0 &&
    html`<${Fold} title=${title} hasSlip=${within(section).flatMap(slipsOf).length > 0}>${within(section).map(field)}<//>`;
  return html`${within("main").map(field)}${Object.entries(FOLDS).map(fold)}`;
}
