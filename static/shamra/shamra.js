// Conveniences only: every form works without them.
const all = (selector) => [...document.querySelectorAll(selector)];
const panel = document.getElementById("source");

document.getElementById("theme").addEventListener("click", () => {
  const root = document.documentElement;
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = dark ? "light" : "dark";
  document.cookie = `theme=${root.dataset.theme}; path=/; max-age=31536000; samesite=lax`;
});

// Ignores a second submit, but only for 3 seconds, since the user may have stopped the first.
const sentAt = new WeakMap();
document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.getAttribute("method") !== "post" || event.submitter?.matches("[data-downloads]")) return; // A download leaves the page open.
  if (form.matches(".htmx-request") || (form.ariaBusy && performance.now() - sentAt.get(form) < 3000)) {
    event.preventDefault();
    event.stopPropagation();
  } else {
    form.ariaBusy = "true";
    sentAt.set(form, performance.now());
  }
}, { capture: true });
// A page restored from the back/forward cache may be out of date.
addEventListener("pageshow", (event) => event.persisted && location.reload());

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
  const { elt, xhr, requestConfig } = event.detail;
  elt.removeAttribute("aria-busy");
  const lost = xhr.status === 0 || (xhr.status >= 500 && !xhr.getResponseHeader("HX-Refresh"));
  const wasWork = requestConfig.verb === "post" && elt.matches("form, button");
  const notice = elt.querySelector("[data-offline], [data-unsaved]") ?? document.getElementById(wasWork ? "unsent" : "offline");
  if (lost || !notice.matches("[data-unsaved]")) notice.hidden = !lost;
  if (lost && wasWork) notice.scrollIntoView({ block: "nearest" });
});

// A busy server sends Retry-After, and polls are skipped until then.
const quietUntil = new WeakMap();
document.addEventListener("htmx:afterRequest", ({ target, detail }) => {
  if (target.matches("#poller > *")) quietUntil.set(target, performance.now() + 1000 * detail.xhr.getResponseHeader("Retry-After"));
});
document.addEventListener("htmx:beforeRequest", (event) => {
  if (performance.now() < quietUntil.get(event.target)) event.preventDefault();
});

// The outline highlights the section being read. On a narrow screen it sits above the text, and starts collapsed.
const rail = document.querySelector(".rail details");
if (rail) {
  rail.open = matchMedia("(width >= 60rem)").matches;
  const follow = () => {
    const current = all(".sheet section").findLast((section) => section.getBoundingClientRect().top < innerHeight / 3);
    all(".rail a").forEach((link) => (link.ariaCurrent = link.hash === `#${current?.id}` ? "location" : null));
  };
  addEventListener("scroll", follow, { passive: true });
}
