// The explorer's frame: its tabs, the page that the address names, and what the calls are doing.

import { changeAddress, goTo, useAddress, useWholeAddress } from "./address.js";
import { isServerGone, tryAgain, useCall, waiting } from "./calls.js";
import { Api } from "./pages/api.js";
import { Explore } from "./pages/explore.js";
import { Practice } from "./pages/practice.js";
import { Solve } from "./pages/solve.js";
import { Results } from "./results.js";
import { SaveButton } from "./save.js";
import { useStore } from "./store.js";
import { lastAddressOf, rememberAddress } from "./tabs.js";
import { html, render, useEffect, useErrorBoundary, useLayoutEffect, useState } from "./ui.js";

const PAGES = {
  explore: { title: "Explore", Page: Explore },
  solve: { title: "Solve", Page: Solve },
  practice: { title: "Practice", Page: Practice },
  api: { title: "API", Page: Api },
};
const LONG_WAIT_MS = 1000;

function Tabs({ current }) {
  const address = useWholeAddress();
  const tab = ([name, { title }]) => {
    const target = name === current ? address : lastAddressOf(name);
    return html`<a href="#${target}" aria-current=${name === current ? "page" : undefined}>${title}</a>`;
  };
  return html`<nav aria-label="Pages">${Object.entries(PAGES).map(tab)}</nav>`;
}

// A screen reader hears of a long wait and of its end, and nothing of the short ones between keys.
function Progress() {
  const isWaiting = useStore(waiting) > 0;
  const [news, setNews] = useState("");
  useEffect(() => {
    if (!isWaiting) {
      setNews((old) => old && "Finished.");
      return undefined;
    }
    setNews("");
    const timer = setTimeout(() => setNews("Working. The results on the page are out of date."), LONG_WAIT_MS);
    return () => clearTimeout(timer);
  }, [isWaiting]);
  return html`<p id="progress" class="unseen" aria-live="polite">${news}</p>`;
}

function LostServer() {
  if (!useStore(isServerGone)) return null;
  return html`
    <div class="banner" role="alert">
      <p><strong>The server is not answering.</strong> What you typed is safe, and you can still save this page. Start the server again, then try again.</p>
      <button type="button" onClick=${tryAgain}>Try again</button>
    </div>
  `;
}

// An address can be damaged in ways that only its page would notice.
function Guarded({ name, children }) {
  const [error, forget] = useErrorBoundary((caught) => console.error(caught));
  const address = useWholeAddress();
  useEffect(() => {
    if (error) forget();
  }, [address]);
  if (!error) return children;
  return html`
    <h1>This view could not be opened</h1>
    <p class="lead">Its address may have been cut short or changed.</p>
    <button type="button" class="primary" onClick=${() => goTo(`page=${name}`, { push: true })}>Start afresh</button>
  `;
}

function useCurrentPage(models) {
  const [named] = useAddress("page", "");
  const address = useWholeAddress();
  const first = models && (models.length ? "explore" : "solve");
  const name = Object.hasOwn(PAGES, named) ? named : first;
  useLayoutEffect(() => {
    if (!name) return;
    document.title = `${PAGES[name].title} · workings`;
    if (name === named) {
      rememberAddress(name, address);
    } else {
      changeAddress({ page: name });
    }
  }, [name, address]);
  return name;
}

function App() {
  const models = useCall("api/models");
  const name = useCurrentPage(models.answer);
  const { Page } = PAGES[name] ?? {};
  return html`
    <header class="masthead">
      <span class="brand">workings</span>
      <${Tabs} current=${name} />
      <${SaveButton} name=${name} />
      <${Progress} />
      <${LostServer} />
    </header>
    <main id=${name}>
      ${models.answer
        ? html`<${Guarded} key=${name} name=${name}><${Page} models=${models.answer} /><//>`
        : html`<${Results} of=${models} />`}
    </main>
  `;
}

render(html`<${App} />`, document.querySelector("#app"));
