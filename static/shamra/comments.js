// Comments: quoting a selected passage, showing quoted passages in the text, and keeping what is typed.
(() => {
  const offer = document.getElementById("quote");
  const keyOf = (field) => `shamra:${field.dataset.kept}`;
  const PROSE = ".text, .reference";
  let selected = null;
  let frame = 0;

  function selection() {
    const chosen = getSelection();
    if (!chosen.rangeCount || chosen.isCollapsed) return null;
    const range = chosen.getRangeAt(0);
    const start = range.startContainer.parentElement;
    const section = start.closest(".part > section");
    const link = section?.querySelector("[data-comment]");
    const last = [...(section?.querySelectorAll(PROSE) ?? [])].at(-1);
    if (!link || !last || !start.closest(PROSE)) return null;
    // A triple click runs on into whatever follows.
    const within = range.cloneRange();
    if (range.comparePoint(last, last.childNodes.length) <= 0) within.setEnd(last, last.childNodes.length);
    const copy = within.cloneContents();
    copy.querySelectorAll(".flag").forEach((flag) => flag.remove());
    const quote = copy.textContent.replace(/\s+/g, " ").trim().slice(0, 2000);
    return quote ? { link, quote } : null;
  }

  // Finds each quoted passage by its letters alone, since spaces and flags differ between the page and the quote.
  function highlight() {
    const ranges = [...document.querySelectorAll(".part [data-quote]")].flatMap((quote) => {
      const places = [];
      const walker = document.createTreeWalker(quote.closest(".part").querySelector("section"), NodeFilter.SHOW_TEXT);
      while (walker.nextNode()) {
        const node = walker.currentNode;
        if (!node.parentElement.closest(PROSE) || node.parentElement.closest(".flag")) continue;
        node.data.split("").forEach((letter, at) => letter.trim() && places.push({ letter, node, at }));
      }
      const wanted = quote.textContent.replace(/\s/g, "");
      const start = places.map((place) => place.letter).join("").indexOf(wanted);
      if (start < 0) return [];
      const [first, last, range] = [places[start], places[start + wanted.length - 1], new Range()];
      range.setStart(first.node, first.at);
      range.setEnd(last.node, last.at + 1);
      return [range];
    });
    if (CSS.highlights) CSS.highlights.set("commented", new Highlight(...ranges));
  }

  document.addEventListener("selectionchange", () => {
    if (offer) offer.hidden = !(selected = selection());
  });
  // Pressing a button would otherwise drop the selection first.
  document.addEventListener("mousedown", (event) => event.target.closest("#quote, [data-comment]") && event.preventDefault());
  offer?.addEventListener("click", () => selected?.link.click());

  document.addEventListener("htmx:configRequest", ({ detail }) => {
    if (!detail.elt.matches("[data-comment]")) return;
    if (selected?.link === detail.elt) detail.parameters.quote = selected.quote;
    detail.target.querySelector(".commenter")?.remove(); // Its text comes back from storage.
  });

  document.addEventListener("input", ({ target }) => target.dataset.kept && localStorage.setItem(keyOf(target), target.value));
  const forget = (form) => form?.querySelectorAll("[data-kept]").forEach((field) => localStorage.removeItem(keyOf(field)));
  // The server says when it has the text, and autosave.js then drops the copy.
  document.addEventListener("formdata", ({ target, formData }) => {
    target.querySelectorAll("[data-kept]").forEach((field) => formData.set("kept_as", field.dataset.kept));
  }, { capture: true });

  document.addEventListener("htmx:load", ({ detail }) => {
    detail.elt.querySelectorAll("[data-kept]").forEach((field) => (field.value ||= localStorage.getItem(keyOf(field)) ?? ""));
    if (detail.elt.matches(".commenter")) detail.elt.text.focus();
    cancelAnimationFrame(frame); // Once for all the threads that arrive together.
    frame = requestAnimationFrame(highlight);
  });

  document.addEventListener("click", (event) => {
    const form = event.target.closest("[data-discard]")?.closest("form");
    forget(form);
    if (!form?.closest(".threads")) return;
    event.preventDefault();
    form.closest(".part")?.querySelector("[data-comment]")?.focus({ preventScroll: true });
    form.remove();
  });

  // A reply whose thread is not on the page: the server sends the thread, or a way to post the text without it.
  addEventListener("load", async () => {
    const place = document.querySelector("[data-replies]");
    const prefix = `shamra:${place?.dataset.replies}`;
    for (const key of Object.keys(localStorage).filter((key) => key.startsWith(prefix) && localStorage.getItem(key).trim())) {
      const thread = key.slice(prefix.length);
      if (document.getElementById(`comment-${thread}`)) continue;
      await htmx.ajax("GET", `${place.dataset.address}?thread=${thread}`, { target: place, swap: "beforeend" });
    }
  });
})();
