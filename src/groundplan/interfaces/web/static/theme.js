// Not a module: it must run before the first paint, or a dark page would flash white.
try {
  document.documentElement.dataset.theme = localStorage.getItem("theme") ?? "";
} catch {
  // The browser allows no storage, so the system's choice stands.
}
