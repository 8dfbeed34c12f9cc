// A copy of the page as one file that needs no server. Its workings and questions stay alive, and its fields are fixed.

const NO_RESULT = "There was no result for this yet when the page was saved.";

// An imported sheet comes before the one that imports it.
function addressesOf(sheet) {
  const imported = [...sheet.cssRules].flatMap((rule) => (rule.styleSheet ? addressesOf(rule.styleSheet) : []));
  return sheet.href ? [...imported, sheet.href] : imported;
}

async function joined(addresses) {
  const read = async (address) => {
    const response = await fetch(address);
    if (!response.ok) throw new Error(`${address} is missing`);
    return response.text();
  };
  return (await Promise.all(addresses.map(read))).join("\n");
}

/** The styles and scripts that a copy needs. */
export async function fetchParts() {
  const sheets = [...document.styleSheets].flatMap(addressesOf);
  const scripts = [...document.querySelectorAll("script[src]:not([type=module], [src^=vendor])")].map(({ src }) => src);
  const [style, script] = await Promise.all([joined(sheets), joined(scripts)]);
  return { style: style.replace(/^@import .*$/gm, ""), script };
}

// This runs in the saved page, so it may use nothing else in this module.
function revive({ drawings, quizzes, savedAt }) {
  document.querySelectorAll(".drawn").forEach((root, n) => {
    root.innerHTML = drawings[n].markup;
    window.enliven(root, { state: drawings[n].state });
  });
  document.querySelectorAll(".quiz").forEach((root, n) => {
    window.showQuiz(root, quizzes[n].questions, { name: savedAt, states: quizzes[n].states });
  });
}

// What was typed or chosen is not in a field's markup until it is written there.
function fixField(field, copy) {
  if (field.matches("select")) {
    [...copy.options].forEach((option, n) => option.toggleAttribute("selected", field.options[n].selected));
  } else if (field.matches("textarea")) {
    copy.textContent = `\n${field.value}`; // the parser drops a first newline
  } else {
    copy.setAttribute("value", field.value);
    copy.toggleAttribute("checked", field.checked);
  }
  copy.setAttribute(field.matches("select, [type=checkbox], [type=radio], [type=range]") ? "disabled" : "readonly", "");
}

function inPairs(main, copy, selector) {
  const copies = copy.querySelectorAll(selector);
  return [...main.querySelectorAll(selector)].map((node, n) => [node, copies[n]]);
}

function stillCopy(main) {
  const copy = main.cloneNode(true);
  const originals = new Map(inPairs(main, copy, ".drawn, .quiz").map(([node, twin]) => [twin, node]));
  inPairs(main, copy, "input, textarea, select").forEach(([field, twin]) => fixField(field, twin));
  copy.querySelectorAll("[data-unsaved], .waiting").forEach((node) => node.remove());
  copy.querySelectorAll(".outdated, [aria-busy=true] > div:empty").forEach((node) => {
    node.replaceWith(Object.assign(document.createElement("p"), { className: "hint", textContent: NO_RESULT }));
  });
  copy.querySelectorAll("[aria-busy]").forEach((node) => node.removeAttribute("aria-busy"));
  copy.querySelectorAll(".quiz").forEach((node) => node.replaceChildren());
  copy.querySelectorAll("button").forEach((button) => (button.disabled = true));
  copy.querySelectorAll("a[href]:not([href^='http'])").forEach((link) => link.removeAttribute("href"));
  const originalsOf = (selector) => [...copy.querySelectorAll(selector)].map((twin) => originals.get(twin));
  return {
    copy,
    drawings: originalsOf(".drawn").map((node) => node.drawing),
    quizzes: originalsOf(".quiz").map((node) => node.quiz()),
  };
}

/** `main` as it stands, less what is outdated or has `data-unsaved`. */
export function snapshot(main, { style, script }) {
  const { copy, ...live } = stillCopy(main);
  const data = JSON.stringify({ ...live, savedAt: new Date().toISOString() }).replaceAll("<", "\\u003c");
  const page = document.implementation.createHTMLDocument(document.title);
  const add = (parent, tag, properties) => parent.append(Object.assign(page.createElement(tag), properties));
  page.documentElement.lang = "en";
  page.head.insertAdjacentHTML("afterbegin", '<meta charset="utf-8">');
  add(page.head, "meta", { name: "viewport", content: "width=device-width, initial-scale=1" });
  add(page.head, "meta", { name: "generator", content: "workings" });
  add(page.head, "style", { textContent: style });
  page.body.className = "saved";
  page.body.append(copy);
  add(page.body, "script", { textContent: `${script}\n(${revive})(${data});` });
  return `<!doctype html>\n${page.documentElement.outerHTML}`;
}
