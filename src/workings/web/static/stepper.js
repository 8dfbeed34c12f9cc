// Brings a drawn working to life: tables step forwards and backwards, and a token opens its own section.

function enliven(root) {
  root.querySelectorAll(".stepper").forEach((old) => old.remove());
  root.querySelectorAll("table[data-order]").forEach(addStepper);
  root.querySelectorAll(".working").forEach(linkTokens);
}

function addStepper(table) {
  const at = (cell) => cell.dataset.at.split(",").map(Number);
  const bySpan = (offset) => ([r, c]) => [Math.abs(c - r - offset), r];
  const ranks = { rows: ([r, c]) => [r, c], columns: ([r, c]) => [c, r], spans: bySpan(1), "spans-from-root": bySpan(0) };
  const rank = ranks[table.dataset.order];
  const isWide = table.dataset.order === "rows" && !table.querySelector("[data-from]");
  const cells = [...table.querySelectorAll("td[data-at]")].filter((cell) => isWide || (at(cell)[1] && !["", "–"].includes(cell.textContent)));
  cells.sort((a, b) => rank(at(a))[0] - rank(at(b))[0] || rank(at(a))[1] - rank(at(b))[1]);
  const steps = isWide ? [...Map.groupBy(cells, (cell) => at(cell)[0]).values()] : cells.map((cell) => [cell]);
  const bar = Object.assign(document.createElement("div"), { className: "bar stepper" });
  const place = document.createElement("output");
  const lines = [...table.parentElement.querySelectorAll(":scope > [data-of]")];
  const fromTitle = Object.assign(document.createElement("p"), { className: "formula stepper" });
  let current = steps.length;

  function go(to, hides = true) {
    current = Math.max(0, Math.min(to, steps.length));
    steps.forEach((step, n) => step.forEach((cell) => {
      cell.classList.toggle("ahead", hides && n > current);
      cell.classList.toggle("current", n === current);
    }));
    const sources = steps[current]?.[0].dataset.from?.split(" ") ?? [];
    table.querySelectorAll("td").forEach((cell) => cell.classList.toggle("source", sources.includes(cell.dataset.at)));
    // While stepping, only the current cell's line stands under the table. A large table has it in the cell's title.
    const isStepping = current < steps.length;
    const here = isStepping ? steps[current].map((cell) => cell.dataset.at) : [];
    lines.forEach((line) => (line.hidden = isStepping && !here.includes(line.dataset.of)));
    const hasLine = lines.some((line) => !line.hidden);
    fromTitle.textContent = isStepping && !hasLine ? steps[current].map((cell) => cell.title).filter(Boolean).join("; ") : "";
    place.value = current < steps.length ? `Step ${current + 1} of ${steps.length}` : `${steps.length} steps`;
  }

  const moves = { "From the start": () => 0, "← Back": () => current - 1, "Next →": () => (current + 1) % (steps.length + 1), All: () => steps.length };
  for (const [name, move] of Object.entries(moves)) {
    bar.append(Object.assign(document.createElement("button"), { type: "button", textContent: name, onclick: () => go(move()) }));
  }
  bar.onkeydown = (event) => event.key in { ArrowLeft: 0, ArrowRight: 0 } && go(current + (event.key === "ArrowLeft" ? -1 : 1));
  steps.forEach((step, n) => step.forEach((cell) => (cell.onclick = () => go(n, false))));
  bar.append(place);
  table.before(bar);
  table.after(fromTitle);
  go(current);
}

function linkTokens(working) {
  const tokens = [...(working.querySelector(":scope > figure > .tokens")?.children ?? [])];
  const sections = [...working.querySelectorAll(":scope > details")];
  if (tokens.length !== sections.length || !tokens.every((token, n) => sections[n].firstChild.textContent.startsWith(token.firstChild.textContent))) return;
  const show = (n) => sections.forEach((section, other) => Object.assign(section, { open: other === n, hidden: other !== n }));
  tokens.forEach((token, n) => {
    Object.assign(token, { role: "button", tabIndex: 0, onclick: () => show(n) });
    token.onkeydown = (event) => ["Enter", " "].includes(event.key) && (event.preventDefault(), show(n));
  });
  tokens[0]?.closest("figure").after(...sections);
  show(Math.max(sections.findIndex((section) => section.open), 0));
}
