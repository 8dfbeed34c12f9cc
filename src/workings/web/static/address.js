// What a page shows is in its address, after the #. So Back, Forward, a reload and a bookmark all bring a view back.

import { createStore, useStore } from "./store.js";
import { useMemo } from "./ui.js";

const REWRITE_MS = 1000;
const address = createStore(location.hash.slice(1));
let rewriting;

addEventListener("hashchange", followBrowser);
addEventListener("popstate", followBrowser);

function followBrowser() {
  clearTimeout(rewriting);
  address.set(location.hash.slice(1));
}

// A browser refuses or ignores changes that come too fast, as from a held key. The last one is written again until it holds.
function write(method) {
  clearTimeout(rewriting);
  try {
    history[method](null, "", `#${address.get()}`);
  } catch (error) {
    console.warn(error);
  }
  if (location.hash.slice(1) !== address.get()) {
    rewriting = setTimeout(() => write(method), REWRITE_MS);
  }
}

/** Replace the whole address, given without its #. With `push`, Back returns to the view before. */
export function goTo(query, { push = false } = {}) {
  if (query === address.get()) return;
  address.set(query);
  write(push ? "pushState" : "replaceState");
}

/** Set several names at once. `undefined` or `null` takes a name out. */
export function changeAddress(values, options) {
  const names = new URLSearchParams(address.get());
  for (const [name, value] of Object.entries(values)) {
    if (value === undefined || value === null) {
      names.delete(name);
    } else {
      names.set(name, typeof value === "string" ? value : JSON.stringify(value));
    }
  }
  goTo(String(names), options);
}

function shapeOf(value) {
  if (value === null) return "null";
  return Array.isArray(value) ? "array" : typeof value;
}

function decoded(text, fallback) {
  if (text === null) return fallback;
  if (["string", "null", "undefined"].includes(shapeOf(fallback))) return text;
  try {
    const value = JSON.parse(text);
    return shapeOf(value) === shapeOf(fallback) ? value : fallback;
  } catch {
    return fallback;
  }
}

export function useWholeAddress() {
  return useStore(address);
}

/**
 * Like `useState`, for a value in the address: `[value, set]`, with `set(value, { push: true })` for a step that Back undoes.
 * The fallback gives the type: text if it is text or null, else JSON. It stands in for a value that is missing or damaged.
 */
export function useAddress(name, fallback) {
  const text = new URLSearchParams(useWholeAddress()).get(name);
  const value = useMemo(() => decoded(text, fallback), [text, JSON.stringify(fallback)]);
  return [value, (next, options) => changeAddress({ [name]: next }, options)];
}
