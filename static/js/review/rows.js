// The inbox's list. A decided row is only hidden, so that an undo or a refusal can put it back where it was.

const WAITING = "[data-item]:not([hidden])";

export function linkOf(row) {
  return row.querySelector("a");
}

export class Rows {
  #isExtending = false;

  constructor(form) {
    this.form = form;
    this.list = form.querySelector(".rows");
    form.addEventListener("change", () => this.#assignDecisionKeys());
    this.#assignDecisionKeys(); // Ticks may have come back from a draft.
  }

  find(id) {
    return this.list.querySelector(`[data-item="${CSS.escape(id)}"]`);
  }

  // The next waiting rows, from the top if there is no row to start from.
  after(row, count) {
    return waitingFrom(row ? row.nextElementSibling : this.list.firstElementChild, "nextElementSibling", count);
  }

  before(row, count) {
    return waitingFrom(row?.previousElementSibling, "previousElementSibling", count);
  }

  // Where a decision on a row leads.
  successor(row) {
    return this.after(row, 1)[0] ?? this.before(row, 1)[0];
  }

  // Marks the open row, and gives the keys to it and its neighbours.
  select(row) {
    this.list.querySelector("[aria-current]")?.removeAttribute("aria-current");
    for (const control of this.list.querySelectorAll("[data-key]")) delete control.dataset.key;
    const [previous, next] = [this.before(row, 1), this.after(row, 1)].map(([each]) => each && linkOf(each));
    for (const [key, control] of Object.entries({ k: previous, j: next, x: row?.querySelector("input") })) {
      if (control) control.dataset.key = key;
    }
    row?.setAttribute("aria-current", "true");
    this.#assignDecisionKeys();
  }

  get ticked() {
    return [...this.list.querySelectorAll("input:checked")].map((box) => box.closest("li"));
  }

  // A key presses the first control that names it, and the list's buttons come before the card's.
  #assignDecisionKeys() {
    const isForTicked = this.ticked.some((row) => !row.matches("[aria-current]"));
    for (const button of this.form.querySelectorAll("[data-ticked-key]")) {
      if (isForTicked) button.dataset.key = button.dataset.tickedKey;
      else delete button.dataset.key;
    }
  }

  scrollTo(row) {
    this.list.scrollTop += row.getBoundingClientRect().top - this.list.getBoundingClientRect().top - 120;
  }

  setWaiting(row, isWaiting) {
    if (row.hidden !== isWaiting) return;
    row.hidden = !isWaiting;
    for (const box of row.querySelectorAll("input")) Object.assign(box, { disabled: !isWaiting, checked: false });
    const source = `[data-source="${row.dataset.source}"]`;
    const isEmpty = !this.list.querySelector(WAITING + source);
    for (const heading of this.list.querySelectorAll(`.group${source}`)) heading.hidden = isEmpty;
  }

  // The link to the rows that are not here yet.
  get older() {
    return this.form.querySelector("[rel=next]");
  }

  // Adds the next page's rows, and resolves to whether it did.
  async extend() {
    if (this.#isExtending || !this.older) return false;
    this.#isExtending = true;
    const response = await fetch(this.older.href).catch(() => null);
    const html = response?.ok && (await response.text().catch(() => ""));
    this.#isExtending = false;
    if (!html) return false;
    const page = new DOMParser().parseFromString(html, "text/html");
    // A page that has emptied redirects to the first.
    const rows = response.redirected ? [] : [...page.querySelectorAll("#bulk .rows > li")];
    const added = rows.filter((row) => !row.dataset.item || !this.find(row.dataset.item));
    const sources = new Set(added.filter((row) => row.dataset.item).map((row) => row.dataset.source));
    this.list.append(...added.filter((row) => sources.has(row.dataset.source)));
    const older = !response.redirected && page.querySelector("#bulk [rel=next]");
    if (older) this.older.replaceWith(older);
    else this.older.remove();
    htmx.process(this.form);
    return true;
  }
}

function waitingFrom(start, direction, count) {
  const found = [];
  for (let row = start; row && found.length < count; row = row[direction]) if (row.matches(WAITING)) found.push(row);
  return found;
}
