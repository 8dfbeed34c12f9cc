// Each kind keeps its draft, across tabs and reloads.
//
// A draft has the form's `values` and the `text` of its TOML. Its `source` names the one that was typed in last,
// and the other follows it. `before` is the draft that Undo brings back, and `after` the one that Redo does.

import { createStore, useStore } from "../../store.js";

const MOST_UNDOS = 20;
const drafts = createStore({});
const keyOf = (kind) => `workings ${location.pathname} draft of ${kind}`;

function stored(kind) {
  try {
    const draft = JSON.parse(sessionStorage.getItem(keyOf(kind)) ?? localStorage.getItem(keyOf(kind)));
    return draft?.values && Array.isArray(draft.given) ? draft : undefined;
  } catch {
    return undefined;
  }
}

export function draftOf(kind) {
  return Object.hasOwn(drafts.get(), kind) ? drafts.get()[kind] : stored(kind);
}

export function useDraft(kind) {
  useStore(drafts);
  return draftOf(kind);
}

/** A window has its own drafts, and a new window opens on the latest. */
export function changeDraft(kind, changes) {
  const draft = { values: {}, given: [], text: "", ...draftOf(kind), ...changes };
  drafts.set({ ...drafts.get(), [kind]: draft });
  try {
    sessionStorage.setItem(keyOf(kind), JSON.stringify(draft));
    localStorage.setItem(keyOf(kind), JSON.stringify(draft));
  } catch {
    // A browser may refuse storage. The address still has the problem.
  }
}

/** Undo goes back through the last few replacements. */
export function replaceDraft(kind, changes) {
  changeDraft(kind, { ...changes, before: shortened(draftOf(kind), MOST_UNDOS), after: undefined });
}

function shortened(draft, length) {
  return draft && length ? { ...draft, after: undefined, before: shortened(draft.before, length - 1) } : undefined;
}

export function undo(kind) {
  const { before, addressed, ...after } = draftOf(kind);
  changeDraft(kind, { ...before, before: before.before, after, addressed });
}

export function redo(kind) {
  const { after, addressed, ...before } = draftOf(kind);
  changeDraft(kind, { ...after, after: after.after, before, addressed });
}

export function fromValues(values) {
  return { source: "form", values, given: Object.keys(values) };
}
