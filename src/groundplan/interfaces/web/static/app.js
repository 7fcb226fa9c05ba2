// Starts a page. A form, button or link with `data-action` calls the function of that name.
import * as ask from "./ask.js";
import { el, find, notice, on, toast } from "./dom.js";
import * as editor from "./editor.js";
import * as frame from "./frame.js";
import * as inspector from "./inspector.js";
import { countReviews, download, ready } from "./page.js";
import * as playbooks from "./playbooks.js";
import * as runs from "./runs.js";
import * as session from "./session.js";
import * as sources from "./sources.js";
import "./evidence.js";

const actions = { ...ask, ...editor, ...frame, ...inspector, ...playbooks, ...runs, ...session, ...sources, download };

/** The control stays enabled while it works, since disabling it would drop the keyboard's focus. */
async function perform(element, event) {
  event.preventDefault();
  if (element.ariaBusy) return;
  const outcome = element.matches("form") && find(".outcome", element);
  if (outcome) outcome.replaceChildren();
  element.ariaBusy = "true";
  try {
    await actions[element.dataset.action](element, event, outcome);
  } catch (error) {
    if (outcome) outcome.replaceChildren(notice("bad", el("p.lines", error.message)));
    else toast(error.message, "bad");
    if (error instanceof TypeError || error instanceof ReferenceError) throw error;
  } finally {
    element.ariaBusy = null;
  }
}

on("submit", "form[data-action]", perform);
on("click", "[data-action]:not(form)", perform);
ready(document);
countReviews();
