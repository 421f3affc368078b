// Hands the inbox's clicks, and so its keys, to the deck. Any control that the deck leaves works as on other pages.
import { hasDraft, isEdited } from "../drafts.js";
import { isLeaving } from "../shortcuts.js";
import { toast } from "../toasts.js";
import { Deck } from "./deck.js";
import * as outbox from "./outbox.js";

let deck = null;

// What the deck does for a control, if anything. Typed text goes the slow way, which has a page for a conflict.
function actionOf(control) {
  if (control.dataset.receipt && deck.row && !isEdited(control.form)) return () => deck.decide(control);
  if (control.form === deck.undoForm && deck.canUndo) return () => deck.undo();
  if (control.matches("#bulk .rows a")) return () => deck.open(control.closest("li"));
  return diversionOf(control);
}

// What would confirm or share an item without its draft shows the draft instead.
function diversionOf(control) {
  const { card } = deck.stage;
  if (control.matches("[form=sharing]") && card.querySelector("[data-if-draft]:not([hidden])")) {
    return () => card.querySelector("a[data-key=e]").click();
  }
  const row = control.matches(".bulk-bar button:not([name=reject])") && deck.rows.ticked.find((each) => hasDraft(each.dataset.item));
  if (!row) return null;
  return () => {
    deck.open(row);
    toast(control.closest(".bulk-bar").dataset.hasDraft, "warning");
  };
}

function onClick(event) {
  const control = event.target.closest("a[href], button");
  const opensTab = control?.matches("a") && (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey);
  if (!deck || !control || opensTab || control.type === "button" || control.form?.method === "dialog") return;
  const action = actionOf(control);
  // The second click of a double click would land on the next card.
  const isUnmeant = control.closest(".card") && (event.detail > 1 || control.matches("[aria-busy], .card[aria-busy]:not(.blank) *"));
  if (isUnmeant || action || (outbox.isHolding() && control.closest("main"))) {
    event.preventDefault();
    event.stopImmediatePropagation();
    if (!isUnmeant && !isLeaving() && !outbox.isHolding()) action();
  } else if (outbox.isSending()) outbox.hold(event, control);
}

document.addEventListener("click", onClick, { capture: true });

// A page arrives in parts, and the deck must wait for its own, whose ticks are restored just before this.
document.addEventListener("htmx:load", ({ target }) => {
  const inbox = document.querySelector(".inbox");
  if (inbox && !target.contains(inbox)) return;
  if (inbox !== (deck?.inbox ?? null)) deck = inbox && new Deck(inbox);
});

document.addEventListener("htmx:configRequest", ({ detail }) => {
  if (deck && detail.elt.matches("main :is(a, form)")) detail.path = deck.withUndo(detail.path);
});
