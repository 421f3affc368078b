// Fills the new-memory form from the text selected in a source.

document.addEventListener("selectionchange", () => {
  const selection = getSelection();
  const text = document.querySelector("[data-quotable]");
  if (!text || selection.isCollapsed) return;
  const range = selection.getRangeAt(0).cloneRange();
  if (!text.contains(range.startContainer)) return;
  if (!text.contains(range.endContainer)) range.setEnd(text, text.childNodes.length);
  const quote = range.toString().trim();
  if (!quote) return;

  const before = new Range();
  before.setStart(text, 0);
  before.setEnd(range.startContainer, range.startOffset);
  const fields = document.getElementById("remember").elements;
  // Only a hint, in code points, to tell repeats of the quote apart. The server finds the passage.
  fields.near.value = Number(text.dataset.quotable) + [...before.toString()].length;
  fields.quote.value = quote;
  suggest(fields.body, quote);
  suggest(fields.title, [...quote.split(/[\n。！？]|[.!?](?:\s|$)/)[0]].slice(0, 60).join(""));
});

function suggest(field, value) {
  if (!field.value || field.value === field.dataset.suggested) field.value = field.dataset.suggested = value;
}
