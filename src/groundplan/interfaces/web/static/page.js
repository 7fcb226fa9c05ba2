// Puts what the server rendered into the page.
import { rendered, request } from "./api.js";
import { all, button, el, find, notice, on } from "./dom.js";

const DAY = { day: "numeric", month: "short", year: "numeric", hour: "2-digit", minute: "2-digit" };
let shown = location.pathname + location.search;

/** Readies new content: times are set in the reader's zone, and slow parts are fetched. */
export function ready(root) {
  for (const time of all("time", root)) time.textContent = new Date(time.dateTime).toLocaleString(undefined, DAY);
  for (const part of all("div[data-load]", root)) load(part);
}

export function fill(element, fetched) {
  element.replaceChildren(...fetched.body.childNodes);
  ready(element);
}

export async function load(part) {
  const turn = (part.turn = Symbol());
  part.ariaBusy = "true";
  try {
    const fetched = await rendered(part.dataset.load);
    if (part.turn === turn) fill(part, fetched);
  } catch (error) {
    if (part.turn !== turn) return;
    part.replaceChildren(
      notice(
        "bad.row",
        el("span.grow", error.message),
        button("Try again", () => load(part)),
      ),
    );
  }
  part.ariaBusy = null;
}

/** Shows a page with no reload, or with none given renders this one afresh. */
export async function show(url = shown) {
  const fetched = await rendered(url);
  if (url !== shown) history.pushState(null, "", (shown = url));
  document.title = fetched.title;
  document.dispatchEvent(new Event("leaving"));
  find("main").replaceWith(find("main", fetched));
  ready(find("main"));
  reframe(fetched);
  scrollTo(0, 0);
  find("h1")?.focus();
}

function reframe(fetched) {
  for (const selector of ["#menu > nav", "#recent"]) find(selector).replaceWith(find(selector, fetched));
  countReviews();
}

/** The side bar alone, which can do without if the server does not answer. */
export const refreshFrame = () => rendered(shown).then(reframe, () => {});

/** The queue can take a while to read, so no page waits for it. */
export async function countReviews() {
  const badge = find("#waiting");
  const response = badge && (await fetch("/v1/reviews").catch(() => null));
  if (!response?.ok) return;
  const { length } = await response.json();
  Object.assign(badge, { hidden: !length, textContent: length, title: `${length} waiting` });
}

/** Through a request of our own, so that a refusal is shown and not saved as the file. */
export async function download(link) {
  const response = await request("GET", link.href);
  const name = response.headers.get("Content-Disposition").match(/filename="(.*?)"/)[1];
  const href = URL.createObjectURL(await response.blob());
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

on("toggle", "details[data-load]", (details) => {
  if (!details.open || details.children.length > 1) return;
  const part = details.appendChild(el("div", el("p.waiting", "Loading")));
  part.dataset.load = details.dataset.load;
  load(part);
});

addEventListener("popstate", () => location.pathname + location.search !== shown && location.reload());
