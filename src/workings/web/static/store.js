// A value that several components share.

import { useLayoutEffect, useState } from "./ui.js";

export function createStore(value) {
  const listeners = new Set();
  return {
    get: () => value,
    set(next) {
      value = next;
      listeners.forEach((listener) => listener(next));
    },
    listeners,
  };
}

export function useStore(store) {
  const [, setSeen] = useState(store.get());
  useLayoutEffect(() => {
    store.listeners.add(setSeen);
    setSeen(store.get());
    return () => store.listeners.delete(setSeen);
  }, [store]);
  return store.get();
}
