// Calls to the server. One that is outdated is cancelled, and an answer knows the request that it is for.

import { createStore, useStore } from "./store.js";
import { useLayoutEffect, useRef, useState } from "./ui.js";

const PAUSE_MS = 150;
const NOTHING_YET = { answer: undefined, request: undefined, error: undefined };

/** How many calls the page is waiting for. */
export const waiting = createStore(0);
export const isServerGone = createStore(false);
const attempts = createStore(0);

/** Make the page's failed calls again. */
export function tryAgain() {
  attempts.set(attempts.get() + 1);
}

async function reach(path, options) {
  try {
    const response = await fetch(path, options);
    const text = await response.text();
    isServerGone.set(false);
    return { response, text };
  } catch (error) {
    if (options.signal?.aborted) throw error;
    isServerGone.set(true);
    throw Object.assign(new Error("The server did not answer."), { isServerGone: true, details: {} });
  }
}

function parsed(text) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** GET, or POST if there is a body. A refusal is thrown, with all that the server said as its `details`. */
export async function call(path, body, signal) {
  const posting = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const { response, text } = await reach(path, body === undefined ? { signal } : { ...posting, signal });
  const answer = parsed(text);
  if (response.ok && answer !== undefined) return answer;
  const message = answer?.error ?? "The server could not work this out.";
  throw Object.assign(new Error(message), { status: response.status, details: answer ?? {} });
}

function useCountedAsWaiting(isBusy) {
  useLayoutEffect(() => {
    if (!isBusy) return undefined;
    waiting.set(waiting.get() + 1);
    return () => waiting.set(waiting.get() - 1);
  }, [isBusy]);
}

/**
 * Call `path` whenever it or `body` changes, after a pause in typing. A `path` of null calls nothing.
 *
 * `answer` is the last good answer, and `request` the body that it is for. It stays while the next is on its way
 * (`isBusy`) and if that fails (`error`), and is then `isOutdated`. Show it inside `<Results>`, which says so.
 */
export function useCall(path, body, { pause = PAUSE_MS } = {}) {
  const key = path ? JSON.stringify([path, body]) : null;
  const [last, setLast] = useState(NOTHING_YET);
  const attempt = useStore(attempts);
  const isFirst = useRef(true);
  const isAnswered = key !== null && last.answeredKey === key;
  const hasFailed = !isAnswered && last.failedKey === key && last.attempt === attempt;
  const isBusy = key !== null && !isAnswered && !hasFailed;

  useLayoutEffect(() => {
    if (!isBusy) return undefined;
    const controller = new AbortController();
    const ask = async () => {
      try {
        const answer = await call(path, body, controller.signal);
        if (!controller.signal.aborted) setLast({ answer, request: body, answeredKey: key });
      } catch (error) {
        if (!controller.signal.aborted) setLast((old) => ({ ...old, error, failedKey: key, attempt }));
      }
    };
    const timer = setTimeout(ask, isFirst.current ? 0 : pause);
    isFirst.current = false;
    return () => {
      clearTimeout(timer);
      controller.abort();
    };
  }, [key, isBusy]);
  useCountedAsWaiting(isBusy);

  if (key === null) return { ...NOTHING_YET, isBusy: false, isOutdated: false };
  return {
    answer: last.answer,
    request: last.request,
    error: hasFailed ? last.error : undefined,
    isBusy,
    isOutdated: last.answer !== undefined && !isAnswered,
  };
}
