// The editor and the picker. What is typed stays in this browser until it is saved or discarded.
(() => {
  const dialog = document.getElementById("source");
  const keyOf = (element) => `shamra:${element.dataset.draft}`;
  let citing = null; // The editor that opened the picker.

  const keep = (form) => localStorage.setItem(keyOf(form), JSON.stringify({ text: form.text.value, base: form.base.value }));

  function open(form) {
    const kept = JSON.parse(localStorage.getItem(keyOf(form)) ?? "null");
    if ("posted" in form.dataset) keep(form);
    else if (kept && kept.text.trim() !== form.text.value.trim()) {
      // Its base version is restored too, so that saving it over a newer version is reported as a conflict.
      [form.text.value, form.base.value] = [kept.text, kept.base];
      form.querySelector("[data-recovered]").hidden = false;
    } else localStorage.removeItem(keyOf(form));
    const news = form.querySelector(".preview, .notice.error:not([hidden])");
    if (news) news.scrollIntoView({ block: "nearest" });
    else form.text.focus({ preventScroll: true });
  }

  const selected = (field) => field.value.slice(field.selectionStart, field.selectionEnd);

  function sentenceAtCursor(field) {
    const before = field.value.slice(0, field.selectionEnd);
    const rest = /[.!?؟]\s*$/.test(before) ? "" : field.value.slice(field.selectionEnd).split(/[.!?؟](?:\s|$)|\n/)[0];
    return before.trimEnd().split(/[.!?؟]\s+|\n/).at(-1) + before.slice(before.trimEnd().length) + rest;
  }

  function insert(handle, narrative) {
    const field = citing.text;
    // The marker of a selected sentence goes before its full stop.
    const end = field.selectionStart + selected(field).replace(/[\s.!?؟]+$/, "").length;
    const space = /[^\s(]$/.test(field.value.slice(0, end)) ? " " : "";
    dialog.close();
    field.focus();
    field.setRangeText(`${space}[${narrative ? "+" : ""}@${handle}]`, end, end, "end");
    keep(citing);
  }

  function refuse(form, message) {
    const notice = form.closest(".picker, form").parentElement.querySelector("[data-unsaved]");
    if (!notice) return;
    if (message) notice.textContent = message;
    notice.hidden = false;
    notice.scrollIntoView({ block: "nearest" });
  }

  document.addEventListener("input", (event) => event.target.form?.matches(".editor") && keep(event.target.form));

  document.addEventListener("click", (event) => {
    const button = event.target.closest("[data-cite], [data-close]");
    if (!button) return;
    const form = button.closest("form");
    if ("cite" in button.dataset) citing = form;
    if ("close" in button.dataset) {
      if (form.dataset.draft) localStorage.removeItem(keyOf(form));
      const desk = form.closest(".desk");
      if (!desk) return;
      event.preventDefault();
      desk.replaceChildren();
      desk.parentElement.querySelector(".section-tools a").focus();
    }
  });

  document.addEventListener("keydown", (event) => {
    const form = event.target.closest?.(".editor, .rewriter");
    if (form && event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.querySelector(".primary").click();
  });

  document.addEventListener("submit", async (event) => {
    const form = event.target;
    if (!form.matches("[data-insert]")) return;
    event.preventDefault();
    try {
      const reply = await (await fetch(form.action, { method: "POST", body: new FormData(form, event.submitter) })).json();
      if (reply.handle) insert(reply.handle, "narrative" in event.submitter.dataset);
      else refuse(form.closest(".picker"), `${reply.message} ${reply.remediation}`);
    } catch {
      refuse(form.closest(".picker"));
    }
    form.ariaBusy = null;
  });

  document.addEventListener("htmx:configRequest", ({ detail }) => {
    if (!detail.elt.matches("[data-cite]")) return;
    const field = detail.elt.form.text;
    detail.parameters.claim = (selected(field).trim() || sentenceAtCursor(field)).slice(0, 1000);
    if (selected(field).trim()) detail.parameters.from = "source";
  });

  // The user may tick papers while newer results are on their way.
  let ticks = new Map();
  const boxes = (root) => [...root.querySelectorAll("#offers [name=paper]")];
  document.addEventListener("htmx:beforeSwap", ({ detail }) => {
    if (detail.target.closest("#source-body, #alone")) ticks = new Map(detail.target.matches(".picker") ? boxes(detail.target).map((box) => [box.value, box.checked]) : []);
  });
  document.addEventListener("htmx:load", ({ detail }) => boxes(detail.elt).forEach((box) => (box.checked = ticks.get(box.value) ?? box.checked)));

  // Papers were added to a form's list. Its ticks may have changed, so autosave.js is told.
  document.addEventListener("htmx:load", ({ detail }) => {
    const added = detail.elt.matches("#paper-list") && detail.elt.querySelector(".added input");
    if (!added) return;
    added.dispatchEvent(new Event("input", { bubbles: true }));
    added.focus({ preventScroll: true });
    added.scrollIntoView({ block: "center" });
  });

  document.addEventListener("htmx:beforeSwap", (event) => {
    const { xhr, requestConfig } = event.detail;
    const form = requestConfig.elt;
    if (xhr.getResponseHeader("Shamra-Panel")) event.detail.shouldSwap = true;
    else if (xhr.status === 200 && form.matches(".editor")) localStorage.removeItem(keyOf(form));
    else if (xhr.status === 200 && "closes" in form.dataset) {
      dialog.close();
      if (document.querySelector(".workroom")) {
        event.detail.shouldSwap = false;
        location.reload();
      }
    }
  });

  document.addEventListener("htmx:afterRequest", (event) => {
    const { elt, xhr } = event.detail;
    if (elt.matches(".editor, .rewriter") && xhr.status !== 200 && !xhr.getResponseHeader("Shamra-Panel")) refuse(elt);
  });

  document.addEventListener("htmx:afterSwap", (event) => {
    if (!event.target.matches(".desk")) return;
    const editor = event.target.querySelector(".editor");
    if (editor) open(editor);
    else (event.target.querySelector("textarea") ?? event.target.parentElement.querySelector(".section-tools a"))?.focus();
  });

  addEventListener("load", () => {
    document.querySelectorAll(".editor").forEach(open);
    for (const link of document.querySelectorAll("a[data-draft]")) if (localStorage.getItem(keyOf(link))) link.click();
  });
})();
