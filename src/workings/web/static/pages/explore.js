import { html } from "../ui.js";

export function Explore() {
  return html`<h1>Explore</h1>`;
}
