// Puts the focus, and the scroll, where the reader needs them after each page swap.

let ticked = [];

document.addEventListener("htmx:beforeRequest", ({ target }) => {
  const keep = target.matches("[data-keep-ticks]");
  ticked = keep ? [...target.closest("form").querySelectorAll("[id]:checked")].map((box) => box.id) : [];
});

document.addEventListener("htmx:load", ({ target }) => {
  for (const quote of target.querySelectorAll("[data-center]")) {
    const mark = quote.querySelector("mark");
    quote.scrollTop = mark.offsetTop - Math.max(8, (quote.clientHeight - mark.offsetHeight) / 2);
  }
  const main = target.querySelector("main");
  if (!main) return;
  for (const id of ticked) document.getElementById(id)?.click();
  const field = main.querySelector("[data-first]") ?? main.querySelector("[data-focus] :is(textarea, input:not([type=hidden]))");
  (field ?? main).focus({ preventScroll: true });
  // After htmx has done its own scrolling.
  requestAnimationFrame(() => {
    const current = main.querySelector("li[aria-current]");
    if (current) current.parentElement.scrollTop = current.offsetTop - current.parentElement.offsetTop - 120;
    document.getElementById("passage")?.scrollIntoView({ block: "center" });
  });
});
