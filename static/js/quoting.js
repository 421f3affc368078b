// Fills the new-memory form from the text selected in a source or a message.
import { passageOf } from "./passages.js";

const TITLE_LENGTH = 60;
// A list's number or bullet, a heading's hashes, or a quotation's bar.
const MARKERS = /^(?:\s*(?:(?:[-*+•>]|#{1,6}|\[[ xX]\]|[a-zA-Z]\))\s|\(?\d{1,3}[.)](?!\d)|（?[\d一二三四五六七八九十]{1,3}[、）．]))+\s*/u;
// A full stop ends no sentence after what may be an abbreviation (Dr., J., e.g.), or before a small letter or a digit.
const SENTENCE_END = /[\n。！？]|[!?](?:\s|$)|\.$|(?<!\b(?:\p{Lu}\p{Ll}{0,3}|\p{L}\.\p{L}|vs))\.(?!\s*[\p{Ll}\d])\s/u;

// A PDF or a mail wraps its sentences, and half of one can say the opposite of the whole.
function unwrap(text) {
  return text.replace(/(?<=\S) *\r?\n(?=(.*\S))/g, (end, next) => {
    if (MARKERS.test(next)) return end;
    return /^\p{Script=Han}/u.test(next) ? "" : " ";
  });
}

function titleOf(quote) {
  const sentence = [...unwrap(quote).replace(MARKERS, "").split(SENTENCE_END)[0]];
  if (sentence.length <= TITLE_LENGTH) return sentence.join("");
  return `${sentence.slice(0, TITLE_LENGTH).join("").replace(/\s+\S{0,15}$/, "")}…`;
}

// Fills a field, unless the person wrote what is in it. The last suggestion is a field too, so a draft keeps it.
function suggest(field, text) {
  const last = field.form.elements[`suggested_${field.name}`];
  if (!["", field.defaultValue, last.value].includes(field.value)) return;
  field.value = text;
  last.value = field.value;
}

document.addEventListener("selectionchange", () => {
  const selection = getSelection();
  const text = document.querySelector("[data-quotable]");
  const form = document.getElementById("remember");
  if (!text || !form || selection.isCollapsed) return;
  const range = selection.getRangeAt(0).cloneRange();
  if (!text.contains(range.startContainer)) return;
  if (!text.contains(range.endContainer)) range.setEnd(text, text.childNodes.length);
  const { quote, start } = passageOf(range, text);
  if (!quote) return;

  const fields = form.elements;
  const words = range.toString().trim();
  suggest(fields.body, words);
  suggest(fields.title, titleOf(words));
  // Only a hint, to tell repeats of the quote apart. The server finds the passage.
  fields.near.value = start;
  fields.quote.value = quote;
  fields.quote.dispatchEvent(new Event("input", { bubbles: true }));
  // It outlasts the selection, since a finger clears that before its click arrives.
  document.getElementById("to-remember").hidden = false;
});

document.addEventListener("click", ({ target }) => {
  if (target.id !== "to-remember") return;
  const form = document.getElementById("remember");
  target.hidden = true;
  // The form takes the focus, since a field would bring up the keyboard over it.
  form.focus({ preventScroll: true });
  form.scrollIntoView();
});
