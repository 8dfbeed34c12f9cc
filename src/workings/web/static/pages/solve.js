import { html } from "../ui.js";

export function Solve() {
  return html`<h1>Solve</h1>`;
}
