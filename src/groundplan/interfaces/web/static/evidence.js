// The tabs under an answer, and sorting its tables.
import { rendered } from "./api.js";
import { all, announce, find, on, runOf, toast } from "./dom.js";

function select(tab) {
  for (const each of tab.parentElement.children) {
    each.ariaSelected = String(each === tab);
    each.tabIndex = each === tab ? 0 : -1;
    document.getElementById(each.getAttribute("aria-controls")).hidden = each !== tab;
  }
}

/** Opens the tab that holds an element, and goes to it. */
export function reveal(target) {
  select(document.getElementById(target.closest("[role=tabpanel]").getAttribute("aria-labelledby")));
  for (const each of all(".revealed")) each.classList.remove("revealed");
  target.classList.add("revealed");
  target.tabIndex = -1;
  target.scrollIntoView({ block: "center", inline: "center" });
  target.focus({ preventScroll: true });
}

on("click", "[role=tab]", select);

on("keydown", "[role=tab]", (tab, event) => {
  const tabs = [...tab.parentElement.children];
  const at = tabs.indexOf(tab);
  const to = { ArrowLeft: at - 1, ArrowRight: (at + 1) % tabs.length, Home: 0, End: -1 }[event.key];
  if (to === undefined) return;
  event.preventDefault();
  select(tabs.at(to));
  tabs.at(to).focus();
});

// Up, down, and then the step's own order again.
on("click", ".step th button", async (button) => {
  const [header, step] = [button.parentElement, button.closest(".step")];
  const direction = { ascending: "descending", descending: null, none: "ascending" }[header.ariaSort ?? "none"];
  const column = header.cellIndex - 1;
  const query = new URLSearchParams({ step: step.dataset.step, column, ...(direction && { direction }) });
  if (step.ariaBusy) return;
  step.ariaBusy = "true";
  try {
    const fetched = await rendered(`/parts/runs/${runOf(step)}/rows?${query}`);
    const { scrollLeft } = find(".gp-rows", step);
    find(".gp-exhibit", step).replaceWith(find(".gp-exhibit", fetched));
    find(".gp-rows", step).scrollLeft = scrollLeft;
    all("th button", step)[column].focus({ preventScroll: true });
    announce(direction ? `Sorted by ${button.textContent}, ${direction}` : "In the step's own order");
  } catch (error) {
    toast(error.message, "bad");
  } finally {
    step.ariaBusy = null;
  }
});
