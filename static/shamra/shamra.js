// Conveniences only: every form works without them.
const all = (selector) => [...document.querySelectorAll(selector)];
const panel = document.getElementById("source");

document.getElementById("theme").addEventListener("click", () => {
  const root = document.documentElement;
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = dark ? "light" : "dark";
  document.cookie = `theme=${root.dataset.theme}; path=/; max-age=31536000; samesite=lax`;
});

// What is typed into a form outlives a closed tab or a change of language, until the form is sent.
for (const form of all("form[data-keep]")) {
  const key = `shamra:${form.dataset.keep}`;
  const fields = [...form.elements].filter((field) => field.name && field.type !== "hidden");
  const ticks = (field) => field.type === "radio" || field.type === "checkbox";
  const nameOf = (field) => (ticks(field) ? `${field.name}=${field.value}` : field.name);
  const kept = JSON.parse(localStorage.getItem(key) ?? "{}");
  for (const field of fields.filter((field) => nameOf(field) in kept && !field.disabled)) {
    field[ticks(field) ? "checked" : "value"] = kept[nameOf(field)];
  }
  form.addEventListener("input", () => {
    const typed = fields.map((field) => [nameOf(field), ticks(field) ? field.checked : field.value]);
    localStorage.setItem(key, JSON.stringify(Object.fromEntries(typed)));
  });
  form.addEventListener("submit", () => localStorage.removeItem(key));
}
document.getElementById("sign-out")?.addEventListener("submit", () => {
  Object.keys(localStorage).filter((key) => key.startsWith("shamra:")).forEach((key) => localStorage.removeItem(key));
});

document.addEventListener("submit", (event) => {
  if (!event.submitter?.matches("[data-downloads]")) event.target.setAttribute("aria-busy", "true"); // That page stays.
});
addEventListener("pageshow", () => all("form[aria-busy]").forEach((form) => form.removeAttribute("aria-busy")));

document.addEventListener("click", (event) => {
  const example = event.target.closest("[data-example]");
  if (example) {
    const title = document.getElementById("id_title");
    title.value = example.textContent.trim();
    title.focus();
    title.dispatchEvent(new Event("input", { bubbles: true }));
  }
  const copier = event.target.closest("[data-copy]");
  if (copier) {
    const wanted = document.getElementById(copier.dataset.copy);
    getSelection().selectAllChildren(wanted); // Without HTTPS there is no clipboard, and the user copies it.
    navigator.clipboard?.writeText(wanted.innerText).then(() => (copier.textContent = copier.dataset.done), () => {});
  }
  if (event.target === panel) panel.close();
  all(".menu[open]").filter((menu) => !menu.contains(event.target)).forEach((menu) => (menu.open = false));
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") all(".menu[open]").forEach((menu) => (menu.open = false));
  // A title is one line, so Enter sends it.
  if (event.key === "Enter" && !event.isComposing && event.target.matches("#topic #id_title")) {
    event.preventDefault();
    event.target.form.requestSubmit();
  }
});

document.addEventListener("htmx:afterSwap", (event) => {
  if (event.target.id !== "source-body") return;
  if (!panel.open) panel.showModal();
  panel.querySelector("mark")?.scrollIntoView({ block: "nearest" });
});
document.addEventListener("htmx:afterRequest", (event) => {
  const { elt, xhr } = event.detail;
  elt.removeAttribute("aria-busy");
  (elt.querySelector("[data-offline]") ?? document.getElementById("offline")).hidden = xhr.status !== 0;
});

// A busy server says when it will next have news, and polls before then are skipped.
const quietUntil = new WeakMap();
document.addEventListener("htmx:afterRequest", ({ target, detail }) => {
  if (target.matches("#poller > *")) quietUntil.set(target, performance.now() + 1000 * detail.xhr.getResponseHeader("Retry-After"));
});
document.addEventListener("htmx:beforeRequest", (event) => {
  if (performance.now() < quietUntil.get(event.target)) event.preventDefault();
});

// The rail follows the reader, and starts folded where it sits above the text.
const rail = document.querySelector(".rail details");
if (rail) {
  rail.open = matchMedia("(width >= 60rem)").matches;
  const follow = () => {
    const current = all(".sheet section").findLast((section) => section.getBoundingClientRect().top < innerHeight / 3);
    all(".rail a").forEach((link) => (link.ariaCurrent = link.hash === `#${current?.id}` ? "location" : null));
  };
  addEventListener("scroll", follow, { passive: true });
}
