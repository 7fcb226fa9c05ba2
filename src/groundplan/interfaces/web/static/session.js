// Signing in and out. The token goes to the server once, and comes back as a cookie that no script can read.
import { get, request } from "./api.js";
import { find, notice, toast } from "./dom.js";

export async function signIn(form) {
  await request("POST", "/v1/session", { token: form.elements.token.value.trim() });
  form.reset();
  const dialog = form.closest("dialog");
  if (!dialog) return location.reload();
  const { tenant, user } = await get("/v1/me");
  const [tenantWas, userWas] = JSON.parse(document.body.dataset.who);
  // What the page was doing is not done in another's name.
  if (tenant !== tenantWas || user !== userWas) location.reload();
  else dialog.close("yes");
}

export async function signOut() {
  await request("DELETE", "/v1/session");
  forgetDrafts();
  location.assign("/");
}

function forgetDrafts(except) {
  try {
    for (const key of Object.keys(localStorage))
      if (key.startsWith("plan ") && !key.startsWith(`plan ${except} `)) localStorage.removeItem(key);
  } catch {
    // Without storage there are none.
  }
}

/** A fragment is never sent to a server, and is taken out of the address before anything else is done. */
async function followLink() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token === null) return false;
  history.replaceState(null, "", location.pathname + location.search);
  try {
    await request("POST", "/v1/session", { token });
    location.reload();
  } catch (error) {
    const message = `The link did not sign you in. ${error.message}`;
    if (find("#gate")) find("#gate .outcome").replaceChildren(notice("bad", message));
    else toast(message, "bad");
  }
  return true;
}

async function begin() {
  if (await followLink()) return;
  if (document.body.dataset.who) forgetDrafts(document.body.dataset.who);
  const button = find("#sign-out");
  if (button) button.hidden = (await get("/v1/session").catch(() => ({}))).open === true;
}

addEventListener("hashchange", followLink);
begin();
