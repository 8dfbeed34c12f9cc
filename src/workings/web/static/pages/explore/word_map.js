// A map of words. They are ordinary text at one size, and each moves to the nearest free place, so a phone can show them.

import { html, useLayoutEffect, useRef } from "../../ui.js";

const ROW_PX = 24;
const GAP_PX = 8;
const FEWEST_ROWS = 10;
const FILLED_SHARE = 0.4;

function freePlaces(taken, wanted, size, width) {
  const edges = taken.flatMap(({ left, right }) => [left - GAP_PX - size, right + GAP_PX]);
  const isClear = (start) => taken.every(({ left, right }) => start + size + GAP_PX <= left + 1 || start >= right + GAP_PX - 1);
  return [wanted, ...edges].filter((start) => start >= 0 && start + size <= width && isClear(start));
}

function nearestPlace(rows, { x, y }, size, width) {
  const wanted = { left: x * (width - size), row: (1 - y) * (rows.length - 1) };
  const distance = ({ left, row }) => Math.hypot(left - wanted.left, (row - wanted.row) * ROW_PX);
  const places = rows.flatMap((taken, row) => freePlaces(taken, wanted.left, size, width).map((left) => ({ left, row })));
  return places.sort((first, second) => distance(first) - distance(second))[0] ?? { left: wanted.left, row: rows.length };
}

function arrange(map, points) {
  const width = map.clientWidth;
  if (!width) return;
  const labels = [...map.children];
  const sizes = labels.map((label) => Math.min(label.offsetWidth, width));
  const needed = sizes.reduce((sum, size) => sum + size + GAP_PX, 0) / (width * FILLED_SHARE);
  const rows = Array.from({ length: Math.max(FEWEST_ROWS, Math.ceil(needed)) }, () => []);
  labels.forEach((label, place) => {
    const { left, row } = nearestPlace(rows, points[place], sizes[place], width);
    rows[row] ??= [];
    rows[row].push({ left, right: left + sizes[place] });
    label.style.left = `${(100 * left) / width}%`;
    label.style.top = `${row * ROW_PX}px`;
  });
  map.style.height = `${rows.length * ROW_PX}px`;
}

export function WordMap({ points }) {
  const map = useRef();
  useLayoutEffect(() => {
    const redo = () => arrange(map.current, points);
    redo();
    addEventListener("resize", redo);
    return () => removeEventListener("resize", redo);
  }, [points]);
  const label = ({ word, group, is_asked: isAsked }) => html`<bdi class="group-${group} ${isAsked ? "asked" : ""}">${word}</bdi>`;
  return html`
    <figure class="word-map">
      <div class="ground"><div ref=${map} role="img" aria-label="A map of the words in the lists above">${points.map(label)}</div></div>
      <figcaption class="hint">A rough map of up to six words, with their nearest neighbours. Words that are used alike lie close together.</figcaption>
    </figure>
  `;
}
