// A working as the server drew it, brought to life. This is the only markup that a page trusts.

import { useAddress } from "./address.js";
import { html, useLayoutEffect, useRef } from "./ui.js";

/** The name in the address that holds the chosen token, the step and the open sections. Clear it to start afresh. */
export const viewName = (id) => `view.${id}`;

export function Drawn({ html: markup, id }) {
  const root = useRef();
  const shown = useRef({});
  const [state, setState] = useAddress(viewName(id), {});

  // It is drawn again for new markup, or when the address moves by itself, as with Back.
  useLayoutEffect(() => {
    const isShown = shown.current.markup === markup && shown.current.id === id && shown.current.state === JSON.stringify(state);
    if (isShown) return;
    const onChange = (next) => {
      shown.current.state = JSON.stringify(next);
      root.current.drawing = { markup, state: next };
      setState(Object.keys(next).length ? next : undefined);
    };
    const working = document.createElement("div");
    working.innerHTML = markup;
    shown.current = { markup, id, state: JSON.stringify(state) };
    root.current.drawing = { markup, state }; // for Save
    root.current.replaceChildren(working);
    window.enliven(working, { state, onChange });
  }, [markup, id, state]);

  return html`<div class="drawn" ref=${root}></div>`;
}
