// Follows the choice of the passage that a change retires: one that is offered, or words that are selected or typed.
import { passageOf } from "./passages.js";

function field(choice, name) {
  return choice.querySelector(`[name=${name}]`);
}

// Has the copies listed again, once there is a passage to look for.
function announce(choice) {
  const isEmpty = choice.querySelector("[value=words]").checked && !field(choice, "words").value.trim();
  if (!isEmpty) choice.dispatchEvent(new Event("chosen"));
}

document.addEventListener("selectionchange", () => {
  const selection = getSelection();
  const text = document.querySelector("#old-passage [data-quotable]");
  if (!text || selection.isCollapsed) return;
  const range = selection.getRangeAt(0).cloneRange();
  if (!text.contains(range.startContainer)) return;
  if (!text.contains(range.endContainer)) range.setEnd(text, text.childNodes.length);
  const { quote, start } = passageOf(range, text);
  if (!quote) return;

  const choice = text.closest("#old-passage");
  field(choice, "near").value = start;
  field(choice, "words").value = quote;
  field(choice, "words").dispatchEvent(new Event("input", { bubbles: true }));
  announce(choice);
});

document.addEventListener("input", ({ target }) => {
  if (target.matches("#old-passage [name=words]")) target.closest("#old-passage").querySelector("[value=words]").checked = true;
}, { capture: true });

document.addEventListener("change", ({ target }) => {
  const choice = target.closest("#old-passage");
  if (choice) announce(choice);
});
