// Requests to the server. Every failure becomes a Problem whose message can be shown as it is.
import { find } from "./dom.js";

export class Problem extends Error {
  constructor(message, code, status) {
    super(message);
    Object.assign(this, { code, status });
  }
}

export async function request(method, url, body, signal) {
  const isJson = body?.constructor === Object;
  const headers = body ? { "Content-Type": isJson ? "application/json" : "application/octet-stream" } : {};
  // Someone else may have signed in from another tab, and this page must not act in their name.
  if (document.body.dataset.who && url !== "/v1/me") headers["Groundplan-Page-User"] = document.body.dataset.who;
  let response;
  try {
    response = await fetch(url, { method, headers, signal, body: isJson ? JSON.stringify(body) : body });
  } catch (error) {
    if (signal?.aborted) throw error;
    throw new Problem("The server cannot be reached. Check that it is running, then try again.", "unreachable");
  }
  if (response.ok) return response;
  if (response.status === 401 && url !== "/v1/session" && (await signedInAgain()))
    return request(method, url, body, signal);
  const { error } = await response.json().catch(() => ({}));
  throw new Problem(
    error?.message ?? `The server answered with error ${response.status}.`,
    error?.code,
    response.status,
  );
}

export const get = async (url) => (await request("GET", url)).json();
export const post = async (url, body = {}) => (await request("POST", url, body)).json();

/** A page, or a part of one, as the server rendered it. */
export async function rendered(url, body) {
  const response = await request(body ? "POST" : "GET", url, body);
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

/** The objects in a stream of server-sent events. It simply ends if the line is cut. */
export async function* events(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (;;) {
    const { value, done } = await reader.read().catch(() => ({ done: true }));
    if (done) return;
    rest += value;
    if (!value.includes("\n")) continue;
    const lines = rest.split("\n");
    rest = lines.pop();
    for (const line of lines) if (line.startsWith("data:")) yield JSON.parse(line.slice(5));
  }
}

/** Over the page, so that nothing typed in it is lost. */
function signedInAgain() {
  const dialog = find("#sign-in");
  if (!dialog) return false;
  dialog.returnValue = "";
  if (!dialog.open) dialog.showModal();
  return new Promise((resolve) =>
    dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"), { once: true }),
  );
}
