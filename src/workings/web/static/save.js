// The button that saves the page as a file.

import { isServerGone, waiting } from "./calls.js";
import { isSaving } from "./saving.js";
import { fetchParts, snapshot } from "./snapshot.js";
import { useStore } from "./store.js";
import { html, useEffect, useState } from "./ui.js";

const DOWNLOAD_MS = 60_000;

// They are fetched at once, so that saving works after the server has gone.
const loaded = new Promise((resolve) => addEventListener("load", resolve));
let parts = loaded.then(fetchParts).catch(() => null);

async function save(name) {
  parts = (await parts) ?? (await fetchParts().catch(() => null));
  if (!parts) {
    isServerGone.set(true);
    return;
  }
  const file = new Blob([snapshot(document.querySelector("main"), parts)], { type: "text/html" });
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download: `workings-${name}.html` });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), DOWNLOAD_MS);
}

/** It waits for results that are on their way. A second press saves without them. */
export function SaveButton({ name }) {
  const isWaiting = useStore(waiting) > 0;
  const [wanted, setWanted] = useState(null);

  async function saveNow() {
    setWanted(null);
    await save(name);
    isSaving.set(false);
  }

  function want() {
    isSaving.set(true);
    setWanted(name);
  }

  useEffect(() => {
    if (wanted !== name) {
      setWanted(null);
    } else if (wanted && !waiting.get()) {
      saveNow();
    }
  }, [wanted, name, isWaiting]);

  useEffect(() => isSaving.set(false), [name]);

  const isPutOff = wanted === name && isWaiting;
  return html`
    <button type="button" disabled=${!name} title="As one file that works without the server" onClick=${isPutOff ? saveNow : want}>
      ${isPutOff ? "Waiting for results. Save now" : "Save this view"}
    </button>
  `;
}
