// Follows the choice of the passage that a change retires: one that is offered, or words that are selected or typed.
import { passageOf } from "./passages.js";

function field(choice, name) {
  return choice.querySelector(`[name=${name}]`);
}

function chosenText(choice) {
  const radio = choice.querySelector("[name=passage]:checked");
  if (radio.value === "words") return field(choice, "words").value.trim();
  return (radio.value ? radio.parentElement : choice.querySelector("[data-quotable]")).textContent.trim();
}

// Shows the passage as the old statement, and has its copies listed.
function announce(choice) {
  const text = chosenText(choice);
  if (!text) return;
  document.querySelector("#old-text")?.replaceChildren(text);
  choice.dispatchEvent(new Event("chosen"));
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
