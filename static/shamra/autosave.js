// Saves what is typed into a form in localStorage, until the server confirms that it has stored it (shamra/middleware.py).
(() => {
  const SAVED = "saved:";
  const stored = (key) => JSON.parse(localStorage.getItem(`shamra:${key}`) ?? "{}");
  const forget = (key) => localStorage.removeItem(`shamra:${key}`);
  const isTick = (field) => field.type === "radio" || field.type === "checkbox";
  const fieldsOf = (form) => [...form.elements].filter((field) => field.name && field.matches("textarea, select, input") && !["hidden", "password", "file"].includes(field.type));
  // `data-about` tells apart fields of one name, such as the first question before and after a new search.
  const nameOf = (field) => [isTick(field) ? `${field.name}=${field.value}` : field.name, field.closest("[data-about]")?.dataset.about].filter(Boolean).join("\n");
  const valueOf = (field) => (isTick(field) ? field.checked : field.value);
  const shown = new WeakMap(); // Each field's value as the server sent it.
  const touched = new WeakSet();

  function forgetSaved() {
    for (const [name] of document.cookie.split("; ").map((cookie) => cookie.split("=")).filter(([name]) => name.startsWith(SAVED))) {
      forget(name.slice(SAVED.length));
      document.cookie = `${name}=; path=/; max-age=0`;
    }
  }

  function restore(form) {
    const kept = stored(form.dataset.keep);
    const fields = fieldsOf(form).filter((field) => !field.disabled);
    fields.forEach((field) => shown.set(field, valueOf(field)));
    const changed = fields.filter((field) => nameOf(field) in kept && kept[nameOf(field)] !== valueOf(field));
    for (const field of changed) {
      field[isTick(field) ? "checked" : "value"] = kept[nameOf(field)];
      field.closest("details")?.setAttribute("open", "");
    }
    const names = new Set(fieldsOf(form).map(nameOf));
    const homeless = Object.entries(kept).filter(([name, value]) => !names.has(name) && value.trim?.());
    if (changed.length || homeless.length) announce(form, homeless);
  }

  function announce(form, homeless) {
    const notice = document.getElementById("restored").content.firstElementChild.cloneNode(true);
    notice.querySelector("[data-homeless]").hidden = !homeless.length;
    for (const [name, value] of homeless) {
      const textContent = [...name.split("\n").slice(1), value].join(" ");
      notice.querySelector("ul").append(Object.assign(document.createElement("li"), { textContent, dir: "auto" }));
    }
    notice.querySelector("a").addEventListener("click", (event) => {
      event.preventDefault();
      forget(form.dataset.keep);
      fieldsOf(form).filter((field) => shown.has(field)).forEach((field) => (field[isTick(field) ? "checked" : "value"] = shown.get(field)));
      notice.remove();
      fieldsOf(form)[0]?.focus();
    });
    const place = form.querySelector("[data-restored]");
    place ? place.replaceChildren(notice) : form.prepend(notice);
  }

  // Saves only the fields that the user changed, so that restoring never undoes somebody else's change to another field.
  function keep(form) {
    forgetSaved();
    const kept = stored(form.dataset.keep);
    for (const field of fieldsOf(form).filter((field) => valueOf(field) !== shown.get(field) || touched.has(field))) {
      touched.add(field);
      kept[nameOf(field)] = valueOf(field);
    }
    localStorage.setItem(`shamra:${form.dataset.keep}`, JSON.stringify(kept));
  }

  function start(root) {
    for (const form of [root, ...root.querySelectorAll("form")].filter((form) => form.matches("form[data-keep]") && !form.elements.kept_as)) {
      form.append(Object.assign(document.createElement("input"), { type: "hidden", name: "kept_as", value: form.dataset.keep }));
      restore(form);
    }
  }

  document.addEventListener("input", ({ target }) => target.form?.dataset.keep && keep(target.form));
  document.addEventListener("htmx:beforeOnLoad", forgetSaved);
  document.addEventListener("htmx:load", ({ detail }) => start(detail.elt));
  document.getElementById("sign-out")?.addEventListener("submit", () => {
    Object.keys(localStorage).filter((key) => key.startsWith("shamra:")).forEach((key) => localStorage.removeItem(key));
  });
  forgetSaved();
  start(document.body);
})();
