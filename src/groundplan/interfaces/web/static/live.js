// Shows a run as it happens. What it comes to is rendered by the server, and replaces this.
import { events, post, Problem, request } from "./api.js";
import { announce, button, counted, el, find, notice, toast } from "./dom.js";

const ORIGINS = { playbook: "from a playbook", rules: "by the rules", model: "by a model", supplied: "as supplied" };
const CUT = "The connection was lost before the run ended, which stops it. History has what became of it.";
let isRunning = false;

class View {
  constructor(title, stop) {
    this.status = el("p.waiting.grow", { role: "status" }, "Planning");
    this.stop = el("button", { type: "button", onclick: stop }, "Stop");
    this.reading = el("p.read-as", { hidden: true });
    this.log = el("div.stack");
    this.draft = el(
      "div.draft",
      { hidden: true },
      el("p.eyebrow", "Draft: not yet verified"),
      el("p.lines", { dir: "auto" }),
    );
    this.card = el("div.card.padded.stack", el("div.row.progress", this.status, this.stop), this.log, this.draft);
    const heading = title && el(find("main > .run") ? "h2.question" : "h1.question", { dir: "auto" }, title);
    this.element = el("section.live", { ariaLabel: "The run in progress" }, heading, this.reading, this.card);
    this.plans = 0;
  }

  say(text) {
    this.status.textContent = text;
  }

  started({ id }) {
    this.id = id;
  }

  progress({ message }) {
    this.say(message);
  }

  notice({ message }) {
    this.log.append(notice("plain", message));
  }

  understood({ read_as }) {
    this.reading.replaceChildren(el("span", "Understood as"), " ", el("bdi", read_as));
    this.reading.hidden = false;
  }

  planned({ plan, planner, as_of }) {
    this.draw(plan, `${ORIGINS[planner]}, as of ${as_of}`);
  }

  replanned({ plan, changes }) {
    this.plan.open = false;
    for (const reason of new Set(changes.map((change) => change.reason))) {
      this.log.append(notice("accent", el("b", "Re-planned. "), reason));
    }
    this.draw(plan, `changes ${[...new Set(changes.map((change) => change.step))].join(", ")}`);
  }

  draw(plan, about) {
    const row = (step) =>
      el("li", el("span.grow", el("b", step.id), " ", el("bdi.quiet", step.goal)), el("span.meta", "waiting"));
    this.steps = new Map(plan.steps.map((step) => [step.id, { kind: step.kind, row: row(step) }]));
    const rows = [...this.steps.values()].map((step) => step.row);
    const summary = el("summary", el("b", `Plan ${++this.plans}`), el("span.meta", about));
    this.plan = this.log.appendChild(el("details", { open: true }, summary, el("ol.steps", rows)));
    this.say(`Running ${counted(rows.length, "step")}`);
  }

  mark(name, state, detail) {
    const row = this.steps.get(name)?.row;
    if (!row) return;
    row.className = state;
    row.lastChild.textContent = detail;
  }

  step_started({ step }) {
    this.mark(step, "running", "running");
  }

  step_ended({ record, evidence }) {
    if (this.isStopped && !evidence) return;
    const size =
      evidence && counted(evidence.rows.length, this.steps.get(record.step)?.kind === "search" ? "passage" : "row");
    const isGap = evidence && record.status === "failed";
    const timing = record.reused ? "unchanged" : evidence?.cached ? "from a cache" : `${record.seconds.toFixed(2)} s`;
    let detail = size ? `${size}, ${timing}${evidence.fallback ? ", from the fallback" : ""}` : record.status;
    if (isGap) detail = "not read, and left as a gap";
    else if (evidence?.call?.side_effects) detail = "proposed, and not made";
    this.mark(record.step, record.status, detail);
    if (record.status === "failed" && !isGap)
      this.log.append(notice("bad", el("b", `${record.step} failed. `), record.reason));
    if (!find("li:not([class]), li.running", this.plan)) this.say("Checking the results");
  }

  checked({ findings }) {
    for (const { severity, step, message } of findings.filter((each) => each.severity !== "note")) {
      this.log.append(notice("warn", el("b", `${severity === "error" ? "Error" : "Warning"} in ${step}. `), message));
    }
    this.say("Weighing the results");
  }

  writing({ text }) {
    this.draft.hidden = !text;
    this.draft.lastChild.textContent = text;
    if (text && this.status.textContent !== "Writing the answer") this.say("Writing the answer");
  }

  /** A draft must not be left to pass for an answer. */
  end(...parts) {
    this.draft.remove();
    for (const [name, { row }] of this.steps ?? [])
      if (["", "running"].includes(row.className)) this.mark(name, "skipped", "not finished");
    find(".progress", this.card).remove();
    this.card.append(...parts);
    this.element.ariaLabel = "The run that did not end";
  }
}

async function follow(view, url, body, signal) {
  for await (const event of events(await request("POST", url, { ...body, stream: true }, signal))) {
    if (event.event === "finished") return event.run;
    if (event.event === "error") throw new Problem(event.error.message, event.error.code);
    const isInView = view.card.getBoundingClientRect().bottom < innerHeight;
    view[event.event]?.(event);
    if (isInView) view.card.scrollIntoView({ block: "nearest" });
  }
  throw new Problem(CUT, "cut");
}

/** Starts a run, shows it in `#live`, and hands it to `done`. `refused` gives true if it has shown an error itself. */
export async function watch(url, body, { title, done, refused }) {
  if (isRunning) return toast("A run is under way. Wait for it, or stop it first.");
  const line = new AbortController();
  const view = new View(title, async () => {
    view.isStopped = true;
    view.say("Stopping");
    // Dropping the line stops it too, but then the page would not get its record.
    if (view.id) await post(`/v1/runs/${view.id}/cancel`).catch(() => line.abort());
    else line.abort();
  });
  const [place, focused] = [find("#live"), document.activeElement];
  place.replaceChildren(view.element);
  view.element.scrollIntoView({ block: "nearest" });
  if (!focused.matches("textarea")) view.stop.focus({ preventScroll: true });
  let run;
  try {
    isRunning = true;
    run = await follow(view, url, body, line.signal);
    if (view.isStopped && run.status === "failed") throw new Problem(run.reason);
    view.say("Loading the result");
    await done(run);
    place.replaceChildren();
    announce(`${run.status}. ${run.review === "pending" ? "Pending review. " : ""}${run.reason ?? ""}`);
  } catch (error) {
    if (refused?.(error)) return place.replaceChildren();
    const next = run
      ? el("a.button.small", { href: `/runs/${run.id}` }, "Open the run")
      : button("Try again", () => watch(url, body, { title, done, refused }));
    if (view.isStopped) announce("Stopped.");
    view.end(
      notice(
        `${view.isStopped ? "plain" : "bad"}.row`,
        el("span.grow.lines", view.isStopped ? "Stopped." : error.message),
        next,
      ),
    );
    next.scrollIntoView({ block: "nearest" });
    if (document.activeElement === document.body) next.focus();
  } finally {
    isRunning = false;
  }
}

/** The fields of `run_options`, as the API takes them. */
export function optionsOf(form) {
  const { as_of, replan, planner } = form.elements;
  return { as_of: as_of.value || undefined, replan: replan.checked, planner: planner?.value || undefined };
}

// Leaving the page cancels its run.
addEventListener("beforeunload", (event) => isRunning && event.preventDefault());
