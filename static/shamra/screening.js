// Keyboard shortcuts for screening. They use physical key codes, so they also work with an Arabic layout.
const screening = document.getElementById("screening");
let leaving = false; // A key that is held, or pressed twice, must not decide for the next record.
addEventListener("pageshow", () => (leaving = false));

screening && document.addEventListener("keydown", (event) => {
  if (event.target.matches("input")) return;
  const control = screening.querySelector(`[data-key="${event.code.replace("Numpad", "Digit")}"]`);
  if (control && !(leaving || event.repeat || event.ctrlKey || event.metaKey || event.altKey)) {
    leaving = true;
    control.click();
  }
});
