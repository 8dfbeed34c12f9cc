// Preact and htm as a module. Whatever is put into an `html` template goes in as text, never as markup.

export const { Fragment, render } = window.preact;
export const { useCallback, useEffect, useErrorBoundary, useId, useLayoutEffect, useMemo, useRef, useState } = window.preactHooks;
export const html = window.htm.bind(window.preact.h);
