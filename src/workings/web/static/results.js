// What a call gave, marked as outdated when it no longer answers what the page asks.

import { html } from "./ui.js";

export function Complaint({ error }) {
  if (!error) return null;
  // The frame announces a lost server once, for all calls.
  return html`<p class="error" role=${error.isServerGone ? undefined : "alert"}>${error.message}</p>`;
}

/** `of` is what `useCall` returned. `quiet` leaves its error for the page to show. Save leaves out what is outdated. */
export function Results({ of: { answer, error, isBusy, isOutdated }, quiet = false, children }) {
  return html`
    <div class="results" aria-busy=${isBusy}>
      ${!quiet && html`<${Complaint} error=${error} />`}
      ${isBusy && answer === undefined && html`<p class="hint waiting" data-unsaved>Working…</p>`}
      ${isOutdated && html`<p class="outdated-note" data-unsaved>${isBusy ? "Updating…" : "Out of date"}</p>`}
      <div class=${isOutdated ? "outdated" : undefined}>${answer !== undefined && children}</div>
    </div>
  `;
}
