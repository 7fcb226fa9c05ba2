// Asking: a question, a follow-up, an example, or the same question with its words settled.
import { all, find, on } from "./dom.js";
import { optionsOf, watch } from "./live.js";
import { show } from "./page.js";

function send(body, typed) {
  async function done(run) {
    const next = find("#question")?.value;
    await show(`/runs/${run.id}`);
    if (next && next !== typed && find("#question")) find("#question").value = next;
  }
  return watch("/v1/ask", body, { title: body.question, done });
}

export async function ask(form) {
  const field = form.elements.question;
  const typed = field.value;
  if (!typed.trim()) return;
  field.value = "";
  await send({ question: typed.trim(), follows: form.dataset.follows, ...optionsOf(form) }, typed);
  field.value ||= typed; // if the page is still there, the question was not answered
}

export function suggest(button) {
  const form = find(".composer");
  return send({ question: JSON.parse(button.dataset.question), ...(form && optionsOf(form)) });
}

/** For an example with blanks, of which the first is selected. */
export function fill(button) {
  const field = find("#question");
  field.value = JSON.parse(button.dataset.question);
  field.focus();
  field.setSelectionRange(field.value.indexOf("{"), field.value.indexOf("}") + 1);
}

const requestOf = (element) => JSON.parse(element.closest("[data-request]").dataset.request);

export function again(button) {
  return send(requestOf(button));
}

export async function mean(button) {
  for (const each of button.parentElement.children) each.ariaPressed = String(each === button);
  const words = all("[data-word]", button.closest("[data-request]"));
  const chosen = words.map((word) => [word.dataset.word, find("[aria-pressed=true]", word)?.dataset.place]);
  if (chosen.some(([, place]) => !place)) return;
  const body = requestOf(button);
  await send({
    ...body,
    meanings: { ...body.meanings, ...Object.fromEntries(chosen.map((pair) => pair.map((each) => JSON.parse(each)))) },
  });
}

on("keydown", "#question", (field, event) => {
  if (event.key !== "Enter" || event.shiftKey || event.ctrlKey || event.metaKey || event.isComposing) return;
  event.preventDefault();
  field.form.requestSubmit();
});

// An option that is set stays in sight when its panel is closed.
on("change", ".composer", (form) => {
  const { as_of, replan, planner } = optionsOf(form);
  const said = [as_of && `${as_of} counts as today, and later rows are not hidden`, !replan && "No re-planning", planner && `Planner: ${planner}`].filter(
    Boolean,
  );
  Object.assign(find(".chosen", form), { hidden: !said.length, textContent: said.join(" · ") });
});
