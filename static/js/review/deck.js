// Runs one inbox page: a decision shows the next card at once, and the server's answer catches up.
import { discard } from "../drafts.js";
import { Cards } from "./cards.js";
import * as outbox from "./outbox.js";
import { Rows, linkOf } from "./rows.js";
import { Stage } from "./stage.js";

const CARDS_AHEAD = 12;
const ROWS_AHEAD = 30;

// As htmx would send them: with those that the form includes from outside itself.
function fieldsSentBy(button) {
  const fields = new FormData(button.form, button);
  const selector = button.form.getAttribute("hx-include");
  for (const field of selector ? document.querySelectorAll(selector) : []) {
    if (field.type !== "checkbox" || field.checked) fields.append(field.name, field.value);
  }
  return fields;
}

export class Deck {
  #decisions = []; // Those that Undo can take back, the latest last.
  #refusals = new Map(); // The notice of each, by row.

  constructor(inbox) {
    this.inbox = inbox;
    this.path = location.pathname;
    this.rows = new Rows(inbox.querySelector("#bulk"));
    this.stage = new Stage(inbox);
    this.cards = new Cards(inbox.dataset.cards, this.rows, {
      onArrival: (row) => this.#arrived(row),
      onGone: (row) => this.#gone(row),
    });
    this.undoForm = document.getElementById("undo");
    this.undoAtLoad = { hidden: this.undoForm.hidden, label: this.undoForm.querySelector("[role=status]").textContent };
    // None for a card that was opened by its address, and is on another page of the list.
    this.row = this.rows.find(this.stage.card.dataset.item);
    this.cards.set(this.stage.card.dataset.item, this.stage.card.outerHTML);
    this.#lookAhead();
  }

  get canUndo() {
    return this.#decisions.length > 0;
  }

  get #lastDecision() {
    const last = this.#decisions.at(-1);
    if (!last) return this.undoAtLoad.label;
    return last.isRefused ? "" : last.label;
  }

  // `isLate` is for a move that the reader did not just ask for.
  open(row, isLate = false) {
    this.row = row;
    const html = row && this.cards.get(row.dataset.item);
    if (html && isLate) this.stage.showLate(html);
    else this.stage.show(html);
    if (row) this.rows.scrollTo(row);
    this.#changed();
  }

  decide(button) {
    const { row } = this;
    const [form, fields] = [button.form, fieldsSentBy(button)];
    const label = `${button.firstChild.textContent.trim()} · ${linkOf(row).textContent}`;
    const decision = { row, label, receipt: button.dataset.receipt, isRefused: false };
    this.#decisions.push(decision);
    this.#dismiss(row);
    this.#setWaiting(row, false);
    this.#send(async () => {
      const reason = await outbox.post(form.action, fields);
      if (!reason) return form.dataset.draft && discard(form);
      decision.isRefused = true;
      this.#refused(row, label, reason);
    });
    this.open(this.rows.successor(row));
  }

  undo() {
    const decision = this.#decisions.pop();
    const { row, receipt, label, isRefused } = decision;
    const fields = { id: receipt, csrfmiddlewaretoken: this.undoForm.elements.csrfmiddlewaretoken.value };
    // One that was refused has nothing to take back, but Undo still means it, and not the decision before.
    if (!isRefused) {
      this.#setWaiting(row, true);
      this.#send(async () => {
        const reason = !decision.isRefused && (await outbox.post(this.undoForm.action, fields));
        if (reason) this.#refused(row, `${this.undoForm.querySelector("button").firstChild.textContent.trim()} · ${label}`, reason);
      });
    }
    this.open(row.hidden ? this.row : row);
  }

  // An address that keeps the last decision within reach of Undo, if it is the inbox's or leads back to it.
  withUndo(address) {
    const url = new URL(address, location);
    if (!this.canUndo) return address;
    if (url.pathname === this.path) {
      const { receipt, isRefused } = this.#decisions.at(-1);
      for (const name of ["undo", "made"]) url.searchParams.delete(name);
      if (!isRefused) url.searchParams.set("undo", receipt);
    } else if (url.searchParams.has("next")) url.searchParams.set("next", this.withUndo(url.searchParams.get("next")));
    return url.pathname + url.search + url.hash;
  }

  async #send(task) {
    this.inbox.toggleAttribute("data-sending", true);
    await outbox.enqueue(task);
    if (outbox.isSending()) return;
    this.#changed();
    this.inbox.removeAttribute("data-sending");
  }

  #changed() {
    if (!this.inbox.isConnected) return;
    this.rows.select(this.row);
    this.undoForm.hidden = !this.canUndo && this.undoAtLoad.hidden;
    this.undoForm.querySelector("[role=status]").textContent = this.#lastDecision;
    if (this.row) history.replaceState(history.state, "", this.withUndo(linkOf(this.row).href));
    this.#lookAhead();
    if (outbox.isSending() || outbox.isHolding()) return;
    // The open card may have been fetched before decisions that bear on it.
    if (this.row) this.cards.fetch(this.row);
    else if (this.stage.isBlank && !this.#refusals.size) this.stage.card.querySelector("[data-reload]").click();
  }

  async #lookAhead() {
    const ahead = this.rows.after(this.row, ROWS_AHEAD);
    const near = [this.row, ...ahead.slice(0, CARDS_AHEAD), ...this.rows.before(this.row, 2)];
    this.cards.want(near.filter(Boolean));
    if (ahead.length === ROWS_AHEAD || !(await this.rows.extend()) || !this.inbox.isConnected) return;
    this.row ??= this.rows.find(this.stage.card.dataset.item ?? "");
    const [first] = this.rows.after(null, 1);
    if (!this.row && this.stage.isBlank && first) return this.open(first, true);
    this.rows.select(this.row);
    this.#lookAhead();
  }

  #arrived(row) {
    if (row !== this.row || !this.inbox.isConnected) return;
    const html = this.cards.get(row.dataset.item);
    if (this.stage.isBlank) this.stage.showLate(html);
    else if (!outbox.isHolding()) this.stage.update(html);
  }

  // The item was decided elsewhere, or deleted. An open card stays, so that no key meant for it falls on the next.
  #gone(row) {
    if (!this.inbox.isConnected || this.cards.get(row.dataset.item)) return;
    this.#setWaiting(row, false);
    this.#refusals.get(row)?.querySelector("[data-open]")?.remove();
    if (row === this.row) this.open(this.rows.successor(row), true);
    else this.rows.select(this.row);
  }

  // The item returns to the list, and the reader stays on the card that they are reading.
  #refused(row, label, reason) {
    outbox.cancelHeld();
    this.#dismiss(row);
    const notice = this.inbox.querySelector("#refusal").content.firstElementChild.cloneNode(true);
    notice.querySelector("[data-decision]").textContent = label;
    notice.querySelector("[data-reason]").textContent = reason;
    notice.onclick = ({ target }) => {
      if (!target.matches("button")) return;
      this.#dismiss(row);
      if (target.matches("[data-open]") && !row.hidden) this.open(row);
      else this.#changed();
    };
    this.inbox.querySelector(".refusals").append(notice);
    this.#refusals.set(row, notice);
    row.classList.add("refused");
    this.#setWaiting(row, true);
    this.cards.forget(row.dataset.item);
    this.cards.fetch(row);
    if (row === this.row || !this.row) this.open(row);
    else this.rows.select(this.row);
  }

  #dismiss(row) {
    this.#refusals.get(row)?.remove();
    this.#refusals.delete(row);
    row.classList.remove("refused");
  }

  #setWaiting(row, isWaiting) {
    if (row.hidden !== isWaiting) return;
    this.rows.setWaiting(row, isWaiting);
    for (const count of document.querySelectorAll(`#waiting, [data-count="${row.dataset.queue}"]`)) {
      count.textContent = Math.max(0, Number(count.textContent) + (isWaiting ? 1 : -1));
    }
  }
}
