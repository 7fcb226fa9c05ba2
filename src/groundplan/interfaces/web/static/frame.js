// What every page has: the menu, the theme, panels that open, and keys.
import { all, find, keep, on } from "./dom.js";

export function theme() {
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const next = (root.dataset.theme || system) === "dark" ? "light" : "dark";
  // Going back to the system's choice also goes back to following it.
  root.dataset.theme = next === system ? "" : next;
  keep("theme", root.dataset.theme || null);
}

export function menu(opener) {
  opener.ariaExpanded = String(opener.ariaExpanded !== "true");
}

export function reload() {
  location.reload();
}

function expand(opener, isOpen) {
  const panel = document.getElementById(opener.getAttribute("aria-controls"));
  opener.ariaExpanded = String(isOpen);
  panel.hidden = !isOpen;
  return panel;
}

on("click", "[data-toggle]", (opener) => {
  const isOpening = opener.ariaExpanded !== "true";
  for (const each of all("[data-toggle]", opener.parentElement)) expand(each, false);
  if (isOpening) find("a, button, input, textarea", expand(opener, true)).focus();
});

on("keydown", ".tool, #options", (panel, event) => {
  if (event.key !== "Escape") return;
  const opener = find(`[aria-controls="${panel.id}"]`);
  expand(opener, false);
  opener.focus();
});

on("keydown", "form textarea", (field, event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && !field.closest(".review")) {
    event.preventDefault();
    field.form.requestSubmit();
  }
});

document.addEventListener("keydown", (event) => {
  const field = find("#question, #search");
  if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target.matches("input, textarea, select") || !field)
    return;
  event.preventDefault();
  field.focus();
});
