// The plan editor. Its text is kept in the browser at every key, and no outcome replaces it.
import { button, confirmed, el, find, keep, kept, notice, on } from "./dom.js";
import { optionsOf, watch } from "./live.js";
import { load, refreshFrame } from "./page.js";

const form = find("#editor");
const field = form?.elements.plan;
const key = `plan ${document.body.dataset.who} ${location.search}`;
let isUnkept = false;

function changed() {
  const isEdited = field.value !== field.defaultValue;
  isUnkept = !keep(key, isEdited ? field.value : null) && isEdited;
  find("[data-edited]", form).hidden = !isEdited || isUnkept;
  find(".code pre", form).textContent = field.value
    .split("\n")
    .map((_, at) => at + 1)
    .join("\n");
}

function goTo(number) {
  const lines = field.value.split("\n");
  const start = lines.slice(0, number - 1).reduce((sum, line) => sum + line.length + 1, 0);
  field.focus();
  field.setSelectionRange(start, start + (lines[number - 1]?.length ?? 0));
  field.scrollTop = (number - 4) * parseFloat(getComputedStyle(field).lineHeight);
}

/** The line that a message names, or that of the step which it names. */
function lineOf(message, step = message.match(/steps\[(\w+)\]/)?.[1]) {
  const named = message.match(/^The plan, line (\d+)/)?.[1];
  return Number(
    named ?? field.value.split("\n").findIndex((line) => line.match(/\bid: *["']?(\w+)/)?.[1] === (step ?? "")) + 1,
  );
}

function complain(message, step) {
  const line = lineOf(message, step);
  const said = notice(
    "bad.row",
    el("span.grow.lines", message),
    line && button(`Go to line ${line}`, () => goTo(line)),
  );
  find(".outcome", form).replaceChildren(said);
  field.ariaInvalid = "true";
  said.scrollIntoView({ block: "nearest" });
}

export function runPlan() {
  field.ariaInvalid = null;
  document.dispatchEvent(new Event("leaving"));
  find("#result").replaceChildren();
  async function done(run) {
    const part = find("#result").appendChild(el("div"));
    part.dataset.load = `/parts/runs/${run.id}`;
    await Promise.all([load(part), refreshFrame()]);
    find("#live").replaceChildren();
    if (!run.answer) return complain(run.reason, run.steps.findLast((step) => step.status === "failed")?.step);
    part.scrollIntoView();
    find(".question", part)?.focus({ preventScroll: true });
  }
  function refused({ code, message }) {
    const isThePlans = ["invalid_plan", "invalid_request"].includes(code);
    if (isThePlans) complain(message);
    return isThePlans;
  }
  return watch("/v1/run", { plan: field.value, ...optionsOf(form) }, { done, refused });
}

export async function revert() {
  if (!(await confirmed("Discard your edits?", "The plan goes back to the text that it had at first.", "Discard")))
    return;
  field.value = field.defaultValue;
  changed();
  field.focus();
}

// A new line keeps its indent. Tab is left alone, since it is the keyboard's way out.
on("keydown", "#editor textarea", (_, event) => {
  if (event.key !== "Enter" || event.ctrlKey || event.metaKey || event.isComposing) return;
  const [indent] = field.value
    .slice(0, field.selectionStart)
    .split("\n")
    .at(-1)
    .match(/^ *(- )?/);
  // Deprecated, but the only way to insert text that Undo can take back.
  if (indent && document.execCommand("insertText", false, `\n${" ".repeat(indent.length)}`)) event.preventDefault();
});

if (form) {
  field.value = kept(key) ?? field.value;
  changed();
  field.addEventListener("input", changed);
  field.addEventListener("scroll", () => (find(".code pre", form).scrollTop = field.scrollTop));
  addEventListener("beforeunload", (event) => isUnkept && event.preventDefault());
}
