// The owner's files, and syncing.
import { post, rendered, request } from "./api.js";
import { confirmed, el, find, notice, on, toast } from "./dom.js";
import { load, ready } from "./page.js";

const addressOf = (name) => `/v1/uploads/${encodeURIComponent(name)}`;
let queue = Promise.resolve();

async function refresh() {
  find("#uploads").replaceWith(find("#uploads", await rendered("/sources")));
  ready(find("#uploads"));
  await load(find("#sources"));
}

async function put(file) {
  try {
    return await request("PUT", addressOf(file.name), file);
  } catch (error) {
    if (error.code !== "conflict") throw error;
    const replaces = await confirmed(
      `Replace ${file.name}?`,
      "A file of that name is already here. Earlier runs keep their evidence.",
      "Replace",
    );
    return replaces && request("PUT", `${addressOf(file.name)}?replace=true`, file);
  }
}

/** One at a time, and each with its own outcome: a file that is refused does not stop the others. */
function upload(files) {
  const list = find("#uploading");
  if (!find(".waiting", list)) list.replaceChildren();
  for (const file of files) {
    const line = list.appendChild(el("p.waiting", `Adding ${file.name}`));
    const said = (tone, text) => line.replaceWith(notice(tone, el("b", el("bdi", file.name)), ` ${text}`));
    queue = queue
      .then(() => put(file))
      .then((isAdded) => (isAdded ? said("good", "was added.") : said("plain", "was left as it was.")))
      .catch((error) => said("bad", `was not added. ${error.message.replace(`${file.name} was not added. `, "")}`));
  }
  queue = queue.then(refresh).catch((error) => toast(error.message, "bad"));
}

export async function removeUpload(button) {
  const name = JSON.parse(button.dataset.name);
  if (
    !(await confirmed(
      `Remove ${name}?`,
      "The file is deleted from the server. Earlier runs keep their evidence.",
      "Remove",
    ))
  )
    return;
  await request("DELETE", addressOf(name));
  find("#uploading").replaceChildren(notice("plain", el("b", el("bdi", name)), " was removed."));
  find("#files").focus();
  await refresh();
}

export async function sync() {
  const sources = await post("/v1/sync");
  await load(find("#sources"));
  const unread = sources.filter((source) => source.problem).map((source) => source.name);
  toast(
    unread.length
      ? `Synced, but for ${unread.join(", ")}, which cannot be read.`
      : "The sources are loaded and indexed.",
    unread.length ? "warn" : "plain",
  );
}

on("change", "#files", (input) => {
  upload([...input.files]);
  input.value = "";
});

// Anywhere on the page will do, since a file dropped beside the mark would otherwise replace the page.
for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    if (!find("#drop") || !event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    find("#drop").classList.toggle("over", type === "dragover");
    if (type === "drop") upload([...event.dataTransfer.files]);
  });
}
