// Shows beside the answer what a figure rests on. It copies from the evidence that the page already holds.
import { all, button, el, find, on } from "./dom.js";
import { reveal } from "./evidence.js";

const panel = find("#inspector");
let trail = [];

const targetOf = (link) => document.getElementById(link.getAttribute("href").slice(1));
const part = (title, ...content) => el("section", el("h3.eyebrow", title), ...content);

function copy(element) {
  const twin = element?.cloneNode(true);
  for (const each of twin ? [twin, ...all("[id]", twin)] : []) each.removeAttribute("id");
  twin?.classList.remove("revealed");
  return twin;
}

function step(exhibit, title) {
  const heading = find("h3", exhibit);
  return [
    part(
      "Step",
      el("p", el("b", heading.firstChild.textContent), " ", copy(find("bdi", heading))),
      copy(find(".gp-about", exhibit)),
    ),
    part(title, copy(find("pre", exhibit))),
  ];
}

function cell(target) {
  const [number, ...cells] = target.parentElement.cells;
  const names = [...target.closest("table").tHead.rows[0].cells].slice(1).map((each) => each.textContent);
  const pairs = cells.map((each, at) =>
    el(each === target ? "div.chosen" : "div", el("dt", names[at]), el("dd", { dir: "auto" }, each.textContent)),
  );
  const rounding = target.title && el("p.gp-quiet", `Rounded from ${target.title}`);
  return [
    el(
      "div",
      el("p.gp-quiet", names[cells.indexOf(target)]),
      el(target.textContent.length > 40 ? "p" : "p.figure", { dir: "auto" }, target.textContent),
      rounding,
    ),
    part(`Row ${number.textContent}`, el("dl.record", pairs)),
    ...step(target.closest(".gp-exhibit"), "Query"),
  ];
}

function passage(target, link) {
  const quoted = copy(target);
  const body = find("blockquote", quoted);
  const words = link.textContent
    .replace(/^["“]|["”]$/g, "")
    .trim()
    .split(/\s+/)
    .map((word) => word.replace(/[^\p{L}\p{N}]/gu, (each) => `\\u{${each.codePointAt(0).toString(16)}}`));
  const text = body.textContent;
  const found = new RegExp(`(?<![\\p{L}\\p{N}])${words.join("\\s+")}(?![\\p{L}\\p{N}])`, "iu").exec(text);
  if (found && !link.closest(".gp-reference")) {
    body.replaceChildren(
      text.slice(0, found.index),
      el("mark.quoted", found[0]),
      text.slice(found.index + found[0].length),
    );
  }
  return [quoted, ...step(target.closest(".gp-exhibit"), "Searched for")];
}

function working(target) {
  const [figure, ...lines] = target.children;
  return [
    el("p.figure", { dir: "auto" }, figure.textContent),
    ...lines.map((line) => el("p", { className: line.className.replace("gp-quiet", "") }, [...copy(line).childNodes])),
  ];
}

function draw() {
  const link = trail.at(-1);
  const target = targetOf(link);
  const [title, build, where] = target.matches("td")
    ? ["The cell", cell, "Show it in the table"]
    : target.matches("figure")
      ? ["The passage", passage, "Show it among the results"]
      : ["The working", working];
  const jump = () => {
    inspectClose();
    reveal(targetOf(link));
  };
  const doubt =
    trail[0].closest("mark") &&
    el("p.gp-banner.gp-bad", "The statement was not verified. This is only what its words point to.");
  const content = [
    doubt,
    ...build(target, link),
    where && target.closest("[role=tabpanel]") && el("p", button(where, jump)),
  ];
  find("h2", panel).textContent = title;
  find(".gp", panel).replaceChildren(...content.filter(Boolean));
  find("[data-action=inspectBack]", panel).hidden = trail.length < 2;
  // Making room for the panel must not move the figure from under the reader's eye.
  const { top } = trail[0].getBoundingClientRect();
  panel.hidden = false;
  scrollBy(0, trail[0].getBoundingClientRect().top - top);
  const [figure, sheet] = [trail[0].getBoundingClientRect(), panel.getBoundingClientRect()];
  if (sheet.top > 0 && figure.bottom > sheet.top) scrollBy(0, figure.bottom - sheet.top + 24);
  panel.scrollTop = 0;
  panel.focus({ preventScroll: true });
}

export function inspectBack() {
  trail.pop();
  draw();
}

export function inspectClose() {
  const [origin] = trail;
  if (!origin) return;
  const { top } = origin.getBoundingClientRect();
  panel.hidden = true;
  scrollBy(0, origin.getBoundingClientRect().top - top);
  origin.classList.remove("inspected");
  origin.focus({ preventScroll: true });
  trail = [];
}

on("click", 'a[href^="#gp-"]', (link, event) => {
  const target = targetOf(link);
  if (!target) return;
  event.preventDefault();
  if (target.matches("h3, section")) {
    inspectClose();
    return reveal(find(link.dataset.reveal ?? ":not(*)", target) ?? target);
  }
  if (!panel.contains(link)) {
    trail[0]?.classList.remove("inspected");
    link.classList.add("inspected");
    trail = [];
  }
  trail.push(link);
  draw();
});

document.addEventListener("keydown", (event) => event.key === "Escape" && !find("dialog[open]") && inspectClose());
document.addEventListener("leaving", inspectClose);
