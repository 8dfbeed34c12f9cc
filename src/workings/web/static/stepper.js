// Brings drawn workings to life. It imports nothing, so that a saved view and the report can hold it inline.
//
// `enliven(root, {state, onChange})` takes back the plain data that it gave to `onChange`:
//   tokens   for each row of tokens with a choice, by its number: the place of the chosen token
//   cells    for each table with a choice, by its number: [row, column], and then 1 if later steps are hidden
//   toggled  the numbers of the sections that the reader opened or closed
// What does not fit the drawing is ignored.

{
  const MOST_UNFOLDED_LINES = 4;
  const WITH_EXPONENT = /(-?\d+(?:\.\d+)?e[-+]\d+)/;
  const DIRECTIONS = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };
  const FILLING_TURNS = {
    rows: ([row, column]) => [row, column],
    columns: ([row, column]) => [column, row],
    spans: ([row, column]) => [Math.abs(column - row - 1), row],
    "spans-from-root": ([row, column]) => [Math.abs(column - row), row],
  };

  const all = (root, selector) => [...root.querySelectorAll(selector)];
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const placeOf = (cell) => cell.dataset.at.split(",").map(Number);

  function enliven(root, { state, onChange = () => {} } = {}) {
    const now = { ...state };
    const remember = (change) => {
      Object.assign(now, change);
      onChange(withoutEmptyParts(now));
    };
    all(root, ".stepper").forEach((old) => old.remove());
    all(root, ".working .tokens:has([data-opens])").forEach((row, number) => {
      linkTokens(row, now.tokens?.[number], (place) => remember({ tokens: { ...now.tokens, [number]: place } }));
    });
    all(root, ".working table:has([data-at])").forEach((table, number) => {
      addStepper(table, now.cells?.[number], (choice) => {
        remember({ cells: withoutEmptyParts({ ...now.cells, [number]: choice }) });
      });
    });
    keepSections(all(root, ".working details:not([data-tokens])"), now.toggled, (toggled) => remember({ toggled }));
    all(root, '.working a[href^="#lines-"]').forEach(linkEvidence);
    watchOverflow(all(root, "figure, .plot, .working :is(.formula, .scroller, .worked)"));
  }

  function withoutEmptyParts(data) {
    const isEmpty = (part) => part == null || (typeof part === "object" && !Object.keys(part).length);
    return Object.fromEntries(Object.entries(data).filter(([, part]) => !isEmpty(part)));
  }

  // Sections and evidence

  function keepSections(sections, toggled, onToggle) {
    const asDrawn = sections.map((section) => section.open);
    const findToggled = () => [...sections.keys()].filter((number) => sections[number].open !== asDrawn[number]);
    sections.forEach((section, number) => {
      if (Array.isArray(toggled) && toggled.includes(number)) section.open = !section.open;
    });
    let known = String(findToggled());
    for (const section of sections) {
      // A browser also fires this for a section that starts open.
      section.ontoggle = () => {
        const found = findToggled();
        if (String(found) === known) return;
        known = String(found);
        onToggle(found);
      };
    }
  }

  function linkEvidence(link) {
    link.onclick = (event) => {
      event.preventDefault(); // the address holds the page's state
      event.stopPropagation();
      const working = link.closest(".working");
      const copies = all(working, link.getAttribute("href"));
      const lines = copies.find((copy) => !copy.closest(".unchosen")) ?? copies[0];
      all(working, ".occurrences").forEach((other) => other.classList.toggle("shown", other === lines));
      for (let section = lines.closest("details"); section; section = section.parentElement.closest("details")) {
        section.open = true;
        section.classList.remove("unchosen");
      }
      lines.tabIndex = -1;
      lines.focus({ preventScroll: true });
      lines.scrollIntoView({ block: "nearest" });
    };
  }

  /** What scrolls is a stop for the Tab key, and nothing else is. */
  function watchOverflow(boxes) {
    const observer = new ResizeObserver((entries) => {
      requestAnimationFrame(() => entries.forEach(({ target }) => markOverflow(target))); // marking changes the size
    });
    for (const box of boxes) {
      markOverflow(box);
      observer.observe(box);
    }
  }

  function markOverflow(box) {
    const isTall = box.matches(".worked") && box.scrollHeight > box.clientHeight;
    const isWide = box.scrollWidth > box.clientWidth;
    box.classList.toggle("is-wide", isWide);
    if (box.matches(".scroller")) markCutNumbers(box);
    if (isWide || isTall) box.tabIndex = 0;
    else if (box.tabIndex === 0) box.removeAttribute("tabindex");
  }

  // Tokens

  function linkTokens(row, saved, onChoose) {
    const sections = sectionsAfter(row.closest("figure"));
    const tokens = all(row, "[data-opens]");
    const sectionOf = (token) => sections.find(({ dataset }) => dataset.tokens.split(" ").includes(token.dataset.opens));
    const linked = sections.filter((section) => tokens.some((token) => sectionOf(token) === section));

    function show(chosen) {
      for (const token of tokens) {
        token.ariaPressed = token === chosen;
        token.tabIndex = token === chosen ? 0 : -1;
      }
      const shown = sectionOf(chosen);
      linked.forEach((section) => section.classList.toggle("unchosen", section !== shown));
      shown.open = true;
    }

    function choose(token) {
      show(token);
      sectionOf(token).firstElementChild.scrollIntoView({ block: "nearest" });
      onChoose(Number(token.dataset.opens));
    }

    tokens.forEach((token, number) => {
      token.role = "button";
      token.onclick = () => choose(token);
      token.onkeydown = (event) => {
        const move = ["Enter", " "].includes(event.key) ? [0, 0] : directionOf(event, row);
        if (!move) return;
        event.preventDefault();
        const next = tokens[number + move[0] + move[1]] ?? token;
        choose(next);
        next.focus();
      };
    });
    const which = tokens.length < row.children.length ? "an outlined token" : "a token";
    const hint = make("p", { className: "stepper prompt", textContent: `Choose ${which} to see how it was worked out.` });
    row.closest("figure").after(hint, ...linked);
    const restored = tokens.find((token) => token.dataset.opens === String(saved));
    const pressed = tokens.find((token) => token.ariaPressed === "true");
    show(restored ?? pressed ?? tokens.find((token) => sectionOf(token).open) ?? tokens[0]);
  }

  function sectionsAfter(figure) {
    const sections = [];
    for (let next = figure.nextElementSibling; next; next = next.nextElementSibling) {
      if (next.matches("figure:has(> .tokens)")) break;
      if (next.matches("[data-tokens]")) sections.push(next);
    }
    return sections;
  }

  /** In rows and columns. With a modifier, an arrow key is the browser's. */
  function directionOf(event, within) {
    if (!(event.key in DIRECTIONS) || event.altKey || event.metaKey || event.ctrlKey) return null;
    const [down, across] = DIRECTIONS[event.key];
    return [down, getComputedStyle(within).direction === "rtl" ? -across : across];
  }

  // Tables

  function addStepper(table, saved, onChoose) {
    const figure = table.closest("figure");
    const steps = stepsOf(table);
    const cells = steps.flat();
    if (!cells.length || !figure || table.querySelector("input")) return;
    const panel = makePanel(table, figure);
    let current = null;

    function show(cell, hidesAhead) {
      current = cell;
      const turn = steps.findIndex((step) => step.includes(cell));
      markCells(table, steps, cell, hidesAhead);
      panel.worked.replaceChildren(...(cell ? calculationOf(steps[turn], figure) : []));
      // It never shrinks while one steps, so the buttons stay under the finger.
      panel.worked.style.minHeight = cell ? `${panel.worked.offsetHeight}px` : "";
      panel.box.classList.toggle("in-use", Boolean(cell));
      panel.place.value = statusOf(table, turn, steps.length);
      all(panel.worked, 'a[href^="#lines-"]').forEach(linkEvidence);
      markOverflow(panel.worked);
    }

    function choose(cell, hidesAhead) {
      show(cell, hidesAhead);
      if (cell) reveal(cell, panel.box);
      onChoose(cell && [...placeOf(cell), ...(hidesAhead ? [1] : [])]);
    }

    function step(by) {
      const turn = steps.findIndex((step) => step.includes(current));
      const to = current ? Math.max(turn + by, 0) : by > 0 ? 0 : steps.length - 1;
      choose(steps[to]?.[0] ?? null, true);
    }

    if (table.dataset.order) {
      const moves = {
        "From the start": () => choose(steps[0][0], true),
        "← Back": () => step(-1),
        "Next →": () => step(1),
        All: () => choose(null, false),
      };
      const buttons = Object.entries(moves).map(([textContent, onclick]) => make("button", { type: "button", textContent, onclick }));
      panel.controls.prepend(...buttons);
      panel.controls.onkeydown = (event) => {
        const across = directionOf(event, panel.controls)?.[1];
        if (across) step(across);
      };
    }
    listenToCells(table, cells, (cell) => choose(cell, false));
    // A saved view comes with its choice in the markup.
    const [row, column, hides] = Array.isArray(saved) ? saved : [];
    const restored = cells.find((cell) => cell.dataset.at === `${row},${column}`);
    const marked = table.querySelector('[aria-selected="true"]');
    show(restored ?? marked, Boolean(hides ?? table.querySelector(".ahead")));
  }

  /** The cells of each step. A table that lists moves goes a row at a time, and any other a cell at a time. */
  function stepsOf(table) {
    const { order } = table.dataset;
    const cells = all(table, "td[data-at]");
    if (!order) return cells.filter(hasCalculation).map((cell) => [cell]);
    if (order === "rows" && !table.querySelector("[data-from]")) {
      return [...Map.groupBy(cells, (cell) => cell.parentElement).values()];
    }
    const turnOf = (cell) => FILLING_TURNS[order](placeOf(cell));
    const filled = cells.filter((cell) => cell.title || (placeOf(cell)[1] && !["", "–"].includes(cell.textContent)));
    filled.sort((a, b) => turnOf(a)[0] - turnOf(b)[0] || turnOf(a)[1] - turnOf(b)[1]);
    return filled.map((cell) => [cell]);
  }

  function hasCalculation(cell) {
    return Boolean(cell.title) || linesNamedBy(cell).length > 0;
  }

  /** The formulas outside its table that a cell repeats or sums up. Of two with one name, the nearer counts. */
  function linesNamedBy(cell) {
    const nearest = (name) => {
      const selector = `.formula[data-name="${CSS.escape(name)}"]:not(.worked *)`;
      return cell.closest("details")?.querySelector(selector) ?? cell.closest(".working").querySelector(selector);
    };
    return JSON.parse(cell.dataset.names ?? "[]").map(nearest).filter(Boolean);
  }

  function calculationOf(cells, figure) {
    const lines = cells.flatMap((cell) => {
      const own = figure.querySelector(`[data-of="${cell.dataset.at}"]:not(.worked *)`);
      if (own) return [own.cloneNode(true)];
      if (cell.title) return [lineOf(cell.title)];
      return linesNamedBy(cell).map((line) => line.cloneNode(true));
    });
    lines.forEach((line) => line.removeAttribute("tabindex"));
    return lines.length ? lines : cells.map(contentOf);
  }

  /** A browser would break a line at the sign of an exponent, as at a hyphen. */
  function lineOf(text) {
    const line = make("p");
    text.split(WITH_EXPONENT).forEach((part, number) => {
      line.append(number % 2 ? make("span", { className: "numeral", textContent: part }) : part);
    });
    return line;
  }

  function contentOf(cell) {
    const heading = cell.closest("table").tHead?.rows[0].cells[cell.cellIndex]?.textContent;
    const line = make("p", { textContent: heading ? `${heading}: ` : "" });
    line.append(make("bdi", { textContent: cell.textContent || "–" }));
    return line;
  }

  function statusOf(table, turn, count) {
    if (turn < 0) return table.dataset.order ? `${count} steps, or choose a cell` : "Choose a cell to see its calculation.";
    const step = table.dataset.order ? `Step ${turn + 1} of ${count}. ` : "";
    return step + (table.querySelector(".source") ? "It comes from the dashed cells." : "");
  }

  function markCells(table, steps, chosen, hidesAhead) {
    const turn = steps.findIndex((step) => step.includes(chosen));
    const sources = chosen?.dataset.from?.split(" ") ?? [];
    all(table, "td").forEach((cell) => cell.classList.toggle("source", sources.includes(cell.dataset.at)));
    steps.forEach((step, number) => {
      for (const cell of step) {
        cell.classList.toggle("current", number === turn);
        cell.classList.toggle("ahead", Boolean(chosen) && hidesAhead && number > turn && !cell.matches(".source"));
        cell.ariaSelected = cell === chosen;
        cell.tabIndex = cell === (chosen ?? steps[0][0]) ? 0 : -1;
      }
    });
  }

  function listenToCells(table, cells, choose) {
    table.role = "grid";
    for (const cell of cells) {
      cell.onclick = () => choose(cell);
      cell.onkeydown = (event) => {
        if (event.target !== cell) return;
        const direction = directionOf(event, table);
        if (!direction && !["Enter", " ", "Escape"].includes(event.key)) return;
        event.preventDefault();
        const next = (direction && neighbour(cell, cells, direction)) ?? cell;
        choose(event.key === "Escape" ? null : next);
        next.focus({ preventScroll: true });
      };
    }
  }

  /** The nearest cell that way. One in line is preferred, but a chart has holes. */
  function neighbour(cell, cells, [down, across]) {
    const [row, column] = placeOf(cell);
    const candidates = cells.map((other) => {
      const [otherRow, otherColumn] = placeOf(other);
      const ahead = (otherRow - row) * down + (otherColumn - column) * across;
      const aside = Math.abs(down ? otherColumn - column : otherRow - row);
      return { other, ahead, aside };
    });
    return candidates.filter(({ ahead }) => ahead > 0).sort((a, b) => a.aside - b.aside || a.ahead - b.ahead)[0]?.other;
  }

  /** The panel sticks to the foot of the window while its table is in view, so only the table may scroll sideways. */
  function makePanel(table, figure) {
    if (!table.parentElement.matches(".scroller")) {
      const scroller = make("div", { className: "scroller" });
      table.before(scroller);
      scroller.append(table);
    }
    table.parentElement.onscroll = () => markCutNumbers(table.parentElement);
    foldLines(all(figure, ":scope > [data-of]"));
    const box = make("div", { className: "stepper panel" });
    const controls = make("div", { className: "controls" });
    const place = make("output");
    const worked = make("div", { className: "worked", ariaLive: "polite" });
    controls.append(place);
    box.append(controls, worked);
    table.parentElement.after(box);
    return { box, controls, place, worked };
  }

  function foldLines(lines) {
    if (lines.length <= MOST_UNFOLDED_LINES) return;
    const section = make("details", { className: "folded" });
    lines[0].before(section);
    section.append(make("summary", { textContent: `${lines.length} calculations, written out` }), ...lines);
  }

  /** The cell comes last, so it is the one in view if its sources do not fit beside it. */
  function reveal(cell, panel) {
    const scroller = cell.closest(".scroller");
    const margin = `4em 0 ${panel.offsetHeight + 12}px ${stickyWidth(scroller)}px`;
    for (const shown of [...all(scroller, ".source"), cell]) {
      shown.style.scrollMargin = margin;
      shown.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
    }
    markCutNumbers(scroller);
  }

  function stickyWidth(scroller) {
    const first = scroller.querySelector("td");
    return getComputedStyle(first).position === "sticky" ? first.offsetWidth : 0;
  }

  /** Marks the numbers that run under the first column or over an edge, unless no scrolling could show them whole. */
  function markCutNumbers(scroller) {
    const frame = scroller.getBoundingClientRect();
    const left = frame.left + stickyWidth(scroller);
    const cells = all(scroller, "td.number:not(:first-child)");
    const content = document.createRange();
    const sides = cells.map((cell) => {
      content.selectNodeContents(cell);
      const box = content.getBoundingClientRect();
      if (cell.offsetWidth > frame.right - left) return null;
      if (box.left < left - 1 && box.right > left) return "left";
      return box.right > frame.right + 1 && box.left < frame.right ? "right" : null;
    });
    cells.forEach((cell, number) => {
      if (sides[number]) cell.dataset.cut = sides[number];
      else delete cell.dataset.cut;
    });
  }

  globalThis.enliven = enliven;
}
