// Conveniences for the library's pages: every form works without them.
const upload = document.getElementById("upload");
if (upload) {
  const chooser = upload.elements.file;
  const bar = upload.querySelector("progress");
  document.getElementById("send-files").hidden = true;
  chooser.classList.add("unseen");

  const send = () => {
    const files = [...chooser.files];
    document.getElementById("adding").open = true;
    // The server would refuse these too, but only after they had been sent.
    if (files.length > 100 || files.reduce((sum, file) => sum + file.size, 0) > Number(upload.dataset.largest)) {
      const refusal = Object.assign(document.createElement("p"), { className: "notice error", textContent: upload.dataset.tooLarge });
      document.getElementById("refusal").replaceChildren(refusal);
      chooser.value = "";
    } else if (files.length) {
      bar.hidden = false;
      upload.requestSubmit();
    }
  };
  chooser.addEventListener("change", send);
  upload.addEventListener("htmx:xhr:progress", ({ detail }) => detail.total && (bar.value = (100 * detail.loaded) / detail.total));
  upload.addEventListener("htmx:afterRequest", () => {
    bar.hidden = true;
    chooser.value = "";
  });

  // Anywhere on the page, or a near miss would make the browser open the file.
  const carriesFiles = (event) => event.dataTransfer.types.includes("Files");
  document.addEventListener("dragover", (event) => {
    if (!carriesFiles(event)) return;
    event.preventDefault();
    document.getElementById("adding").open = true;
    upload.classList.add("dragging");
  });
  document.addEventListener("dragleave", (event) => event.relatedTarget || upload.classList.remove("dragging"));
  document.addEventListener("drop", (event) => {
    if (!carriesFiles(event)) return;
    event.preventDefault();
    upload.classList.remove("dragging");
    chooser.files = event.dataTransfer.files;
    send();
  });

  // One choice of library serves files and DOIs.
  document.getElementById("dois")?.addEventListener("submit", ({ target }) => {
    target.elements.library.value = upload.elements.library?.value ?? "";
  });
}
