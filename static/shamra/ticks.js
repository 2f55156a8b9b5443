// Remembers the ticked checkboxes of a paginated list in this tab, so that the form sends those of every page.
(() => {
  const MOST = 500; // They may be sent in a URL, whose length is limited.
  const keyOf = (list) => `shamra:ticks:${list}`;
  for (const form of document.querySelectorAll("form[data-unticks]")) {
    form.addEventListener("submit", () => sessionStorage.removeItem(keyOf(form.dataset.unticks)));
  }
  const bar = document.querySelector("[data-ticks]");
  if (!bar) return;
  const form = bar.closest("form");
  const { ticks: list, field: name } = bar.dataset;
  const boxes = [...form.querySelectorAll(`[type="checkbox"][name="${name}"]`)];
  const [all, tally, clear, full, elsewhere] = ["all", "tally", "clear", "full", "elsewhere"].map((part) => bar.querySelector(`[data-${part}]`));
  const remembered = () => new Set(JSON.parse(sessionStorage.getItem(keyOf(list))));

  function show(ticked) {
    sessionStorage.setItem(keyOf(list), JSON.stringify([...ticked]));
    boxes.forEach((box) => (box.checked = ticked.has(box.value)));
    const here = boxes.filter((box) => box.checked).map((box) => box.value);
    const others = [...ticked].filter((value) => !here.includes(value));
    elsewhere.replaceChildren(...others.map((value) => Object.assign(document.createElement("input"), { type: "hidden", name, value })));
    all.checked = here.length > 0 && here.length === boxes.length;
    all.indeterminate = here.length > 0 && !all.checked;
    const { none, some, across } = tally.dataset;
    tally.textContent = (!ticked.size ? none : others.length ? across : some).replace("{all}", ticked.size).replace("{others}", others.length);
    clear.hidden = !ticked.size;
    full.hidden = ticked.size < MOST;
  }

  form.addEventListener("change", ({ target }) => {
    const ticked = remembered();
    for (const box of target === all ? boxes : boxes.filter((box) => box === target)) {
      if (!target.checked) ticked.delete(box.value);
      else if (ticked.size < MOST) ticked.add(box.value);
    }
    show(ticked);
  });
  clear.addEventListener("click", () => {
    show(new Set());
    all.focus();
  });
  tally.dataset.none = tally.textContent;
  all.hidden = false;
  show(remembered());
  addEventListener("pageshow", () => show(remembered())); // After the browser has put back ticks of its own.
})();
