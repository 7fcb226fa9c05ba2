// Running a playbook, and restoring one of its versions.
import { get, post } from "./api.js";
import { all, confirmed, toast } from "./dom.js";
import { optionsOf, watch } from "./live.js";
import { show } from "./page.js";

export async function runPlaybook(form) {
  // A default that was left alone is not sent back as text, which could change it.
  const given = all("[data-param]", form).filter((field) => field.value !== field.defaultValue);
  const params = Object.fromEntries(given.map((field) => [field.dataset.param, field.value]));
  const plan = await get(`/v1/playbooks/${form.dataset.name}`);
  await watch("/v1/run", { plan, params, ...optionsOf(form) }, { done: (run) => show(`/runs/${run.id}`) });
}

export async function rollback({ dataset: { name, version } }) {
  const detail = "It is saved as a new version, and answers everyone's questions from now on.";
  if (!(await confirmed(`Restore version ${version}?`, detail, "Restore"))) return;
  const { notes } = await post(`/v1/playbooks/${name}/rollback`, { to: Number(version) });
  await show();
  toast(notes.join(" "), notes.length > 1 ? "warn" : "plain");
}
