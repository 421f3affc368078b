// The search box and the shortcut sheet, which open over any page.

document.addEventListener("click", ({ target }) => {
  const opener = target.closest("[data-opens]");
  if (opener) document.getElementById(opener.dataset.opens).showModal();
  if (target.matches("dialog")) target.close();
});

document.addEventListener("keydown", (event) => {
  const box = document.getElementById("search-box");
  if (!box || event.isComposing) return;
  if (event.key === "k" && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    box.showModal();
  }
  const step = { ArrowDown: 1, ArrowUp: -1, Enter: event.target.matches("input") ? 1 : 0 }[event.key];
  if (box.open && step) {
    event.preventDefault();
    const stops = [...box.querySelectorAll("input, .row-title")];
    const next = stops[stops.indexOf(document.activeElement) + step];
    if (event.key === "Enter") next?.click();
    else next?.focus();
  }
});
