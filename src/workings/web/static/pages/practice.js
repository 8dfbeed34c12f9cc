import { html } from "../ui.js";

export function Practice() {
  return html`<h1>Practice</h1>`;
}
