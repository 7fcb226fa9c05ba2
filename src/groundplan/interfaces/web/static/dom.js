// Builds and finds elements. Text from users and data only ever becomes a text node.

export const find = (selector, within = document) => within.querySelector(selector);
export const all = (selector, within = document) => [...within.querySelectorAll(selector)];

/** `el("p.notice.bad", "text", child)`. A plain object among the parts gives properties. */
export function el(name, ...parts) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.classList.add(...classes);
  for (const part of parts.flat()) {
    if (part?.constructor === Object) Object.assign(element, part);
    else if (part) element.append(part);
  }
  return element;
}

export const notice = (tone, ...parts) =>
  el(`div.notice.${tone}`, { role: tone.startsWith("bad") ? "alert" : null }, ...parts);
export const button = (label, onclick) => el("button.small", { type: "button", onclick }, label);
export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
export const runOf = (element) => element.closest("[data-run]").dataset.run;

/** Listens on the document, so that what is fetched later needs no wiring. */
export function on(type, selector, listener) {
  const heard = (event) => {
    const element = event.target.closest?.(selector);
    if (element) listener(element, event);
  };
  document.addEventListener(type, heard, { capture: type === "toggle" || type === "scroll" });
}

/** For screen readers alone. */
export function announce(text) {
  find("#announcer").textContent = text;
}

let fading;
export function toast(text, tone = "plain") {
  const hide = () => find("#toast").replaceChildren();
  find("#toast").replaceChildren(el(`div.notice.row.${tone}`, el("span.grow", text), button("Dismiss", hide)));
  clearTimeout(fading);
  if (tone === "plain") fading = setTimeout(hide, 6000);
}

export function confirmed(question, detail, verb) {
  const dialog = find("#confirm");
  find("h2", dialog).textContent = question;
  find("p", dialog).textContent = detail;
  find(".primary", dialog).textContent = verb;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue === "yes")));
}

/** Gives false where the browser allows no storage, or has no room. A null value forgets. */
export function keep(key, value) {
  try {
    if (value === null) localStorage.removeItem(key);
    else localStorage.setItem(key, value);
    return true;
  } catch {
    return false;
  }
}

export function kept(key) {
  try {
    return localStorage.getItem(key);
  } catch {
    return null;
  }
}
