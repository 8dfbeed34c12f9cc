// Whether Save is waiting to copy the page, so that a page can fetch what it has folded away.

import { createStore } from "./store.js";

export const isSaving = createStore(false);
