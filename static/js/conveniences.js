// Small behaviours that templates ask for with data attributes.
import { toast } from "./toasts.js";

let pause;

function submitSoon(event) {
  const form = event.target.closest("form[data-live]");
  if (!form || event.isComposing) return;
  clearTimeout(pause);
  pause = setTimeout(() => form.isConnected && form.requestSubmit(), 200);
}

document.addEventListener("input", submitSoon);
document.addEventListener("compositionend", submitSoon);

document.addEventListener("click", async ({ target }) => {
  for (const menu of document.querySelectorAll(".menu[open]")) menu.open = menu.contains(target);
  if (target.dataset.tickAll) {
    for (const box of target.form.elements) if (box.name === target.dataset.tickAll) box.checked = target.checked && !box.disabled;
  }
  if (target.dataset.copy) {
    await navigator.clipboard.writeText(target.previousElementSibling.textContent);
    toast(target.dataset.copy);
  }
});
