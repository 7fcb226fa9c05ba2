// What can be done with a stored run.
import { post, rendered } from "./api.js";
import { all, counted, el, find, notice, runOf, toast } from "./dom.js";
import { fill, load, show } from "./page.js";

const LEVELS = ["recommendation", "numbers", "data"];
const STATES = { same: ["good", "the same"], changed: ["bad", "changed"], unknown: ["warn", "not confirmed"] };

export async function copyLink(button) {
  const address = `${location.origin}/runs/${runOf(button)}`;
  try {
    await navigator.clipboard.writeText(address);
    toast("Link copied. It opens only for those who may read this run.");
  } catch {
    toast(`The browser would not copy the link. It is ${address}`, "warn");
  }
}

/** Only within a whole row. A value that differs keeps every digit, or the difference might not show. */
const rounded = (value) => (typeof value === "number" && Math.abs(value) > 1 ? Number(value.toFixed(2)) : value);

function written(value) {
  if (Array.isArray(value)) return value.map(written).join(", ") || "none";
  if (value?.constructor === Object)
    return Object.entries(value)
      .map(([name, each]) => `${name} ${written(rounded(each))}`)
      .join(", ");
  return String(value ?? "none");
}

function differences(found) {
  const row = (tag, texts) =>
    el(
      "tr",
      texts.map((text) => el(tag, { dir: "auto" }, text)),
    );
  const ordered = found.toSorted((one, other) => LEVELS.indexOf(one.level) - LEVELS.indexOf(other.level));
  const rows = ordered.map((each) => row("td", [each.step, each.what, written(each.before), written(each.after)]));
  const table = el("table.columns", el("thead", row("th", ["Step", "What", "Then", "Now"])), el("tbody", rows));
  return el("div.scroll.tall", { tabIndex: 0, role: "group", ariaLabel: "Differences" }, table);
}

export async function replay(form, _, outcome) {
  const result = await post(`/v1/runs/${runOf(form)}/replay`);
  const levels = LEVELS.filter((level) => result[level]);
  const more = Object.values(result.more).reduce((sum, count) => sum + count, 0);
  const [tone, verdict] = result.changed
    ? ["bad", `${counted(result.differences.length + more, "difference")}.`]
    : levels.some((level) => result[level] === "unknown")
      ? ["warn", "No difference was found, but not all could be compared."]
      : ["good", "Nothing has changed."];
  const pill = (level) =>
    el(
      `span.pill.${STATES[result[level]][0]}`,
      `${level[0].toUpperCase()}${level.slice(1)}: ${STATES[result[level]][1]}`,
    );
  outcome.append(
    el(
      "div.stack",
      notice(`${tone}.row`, el("b.grow", verdict), el("span.pills", levels.map(pill))),
      result.differences.length && differences(result.differences),
      more && el("p.meta", `${more.toLocaleString("en")} more are not listed.`),
      result.context.map((line) => el("p.meta", line)),
    ),
  );
}

export async function verify(form, _, outcome) {
  document.dispatchEvent(new Event("leaving"));
  fill(outcome, await rendered(`/parts/runs/${runOf(form)}/checked`, { text: form.elements.text.value }));
}

export async function savePlaybook(form, _, outcome) {
  const { name, question, replace, force } = form.elements;
  const body = {
    name: name.value.trim() || null,
    question: question.value.trim() || null,
    replace: replace.checked,
    force: force?.checked,
  };
  const saved = await post(`/v1/runs/${runOf(form)}/playbook`, body);
  const link = el("a", { href: `/playbooks/${encodeURIComponent(saved.name)}` }, saved.name);
  outcome.append(
    notice(
      "good",
      el("p", "Saved as ", link, `, version ${saved.version}.`),
      saved.notes.map((note) => el("p", note)),
    ),
  );
}

/** Each takes the place of the last, so a changed rating carries the comment along. */
const give = (form, rating) =>
  post(`/v1/runs/${runOf(form)}/feedback`, { rating, comment: form.elements.comment.value });

export async function rate(button) {
  await give(button.form, button.value);
  for (const each of all("[aria-pressed]", button.form)) each.ariaPressed = String(each === button);
  find("[data-comment]", button.form).hidden = false;
  find(".outcome", button.form).replaceChildren(el("p.meta", "Your rating is recorded."));
}

export async function feedback(form, _, outcome) {
  await give(form, find("[aria-pressed=true]", form).value);
  outcome.append(el("p.meta", "Your comment is recorded."));
}

export async function review(form, { submitter }) {
  const verdict = { outcome: submitter.value, comment: form.elements.comment.value };
  const { effects } = await post(`/v1/runs/${runOf(form)}/review`, verdict);
  const part = form.closest("div[data-load]");
  await (part ? load(part) : show());
  if (verdict.outcome === "approved" && effects.some((each) => each.state !== "made"))
    toast("The run is approved, but a call did not end well. Read what became of it.", "bad");
  else toast(`The run is ${submitter.value}.`);
}
