// Keeps what is typed in a form marked `data-draft="KEY"`, until it is sent or discarded.
// A field with that mark keeps a draft apart from its form's, which it shares with its like on other pages.
// Drafts are in sessionStorage, so that they go with the tab instead of staying on the disk.

const FORMS = "form[data-draft]";
const KEEPERS = "[data-draft]";

function keyOf({ dataset }) {
  return `draft ${location.pathname.split("/")[2]} ${dataset.draft ?? dataset.ifDraft}`.trim();
}

function fieldsOf(form) {
  if (!form.elements) return [form];
  const skipped = ["", "csrfmiddlewaretoken", ...(form.dataset.draftExcept?.split(" ") ?? [])];
  return [...form.elements].filter((field) => field.matches(`:is(input, select, textarea):not(${KEEPERS})`) && !skipped.includes(field.name));
}

function isTick(field) {
  return field.matches("[type=checkbox], [type=radio]");
}

function isChanged(field) {
  if (field.options) return field.selectedIndex !== Math.max(0, [...field.options].findIndex((each) => each.defaultSelected));
  return isTick(field) ? field.checked !== field.defaultChecked : field.value !== field.defaultValue;
}

// A field's name, or for one tick among several its name and value.
function nameOf(field) {
  return isTick(field) ? `${field.name}=${field.value}` : field.name;
}

function save(form) {
  const fields = fieldsOf(form);
  // `data-unsaved` marks a form that the server has filled with text that it refused.
  if (!fields.some(isChanged) && !("unsaved" in form.dataset)) return sessionStorage.removeItem(keyOf(form));
  const draft = Object.fromEntries(fields.map((field) => [nameOf(field), isTick(field) ? field.checked : field.value]));
  try {
    sessionStorage.setItem(keyOf(form), JSON.stringify(draft));
  } catch {
    // The text is more than the storage holds, and an older draft must not come back in its place.
    sessionStorage.removeItem(keyOf(form));
  }
}

function restore(form) {
  const draft = JSON.parse(sessionStorage.getItem(keyOf(form)));
  if (!draft) return;
  const fields = fieldsOf(form).filter((field) => nameOf(field) in draft);
  for (const field of fields) field[isTick(field) ? "checked" : "value"] = draft[nameOf(field)];
  for (const field of fields.filter(isChanged)) field.closest("details")?.setAttribute("open", "");
  form.querySelector("[data-restored]")?.toggleAttribute("hidden", !fields.some(isChanged));
}

// Whether a form holds more than ticks: what was typed or chosen in it, now or in a draft that came back.
export function isEdited(form) {
  return fieldsOf(form).some((field) => !isTick(field) && isChanged(field)) || Boolean(form.querySelector("[data-restored]:not([hidden])"));
}

export function discard(form) {
  sessionStorage.removeItem(keyOf(form));
}

function keysAbout(id) {
  return Object.keys(sessionStorage).filter((key) => key.includes(id));
}

export function hasDraft(id) {
  return keysAbout(id).length > 0;
}

function discardAll(id) {
  for (const key of keysAbout(id)) sessionStorage.removeItem(key);
}

document.addEventListener("input", ({ target }) => {
  const keeper = [target, target.form].find((each) => each?.matches(KEEPERS));
  if (keeper) save(keeper);
});

document.addEventListener("htmx:load", ({ target }) => {
  for (const keeper of target.querySelectorAll(KEEPERS)) ("unsaved" in keeper.dataset ? save : restore)(keeper);
  for (const notice of target.querySelectorAll("[data-if-draft]")) notice.hidden = !sessionStorage.getItem(keyOf(notice));
});

// Before the answer is swapped in, or the draft would be restored over it. A 409 brings the typed text back itself.
document.addEventListener("htmx:beforeOnLoad", ({ target, detail: { xhr } }) => {
  if (xhr.status >= 400 && xhr.status !== 409) return;
  if (target.matches(FORMS)) discard(target);
  if (target.dataset.deletes) discardAll(target.dataset.deletes);
});

// The message box stays on the page, and may hold the next message by now.
document.addEventListener("htmx:afterRequest", ({ target }) => {
  if (target.isConnected && target.matches(FORMS)) save(target);
});

document.addEventListener("click", ({ target }) => {
  const form = target.closest("[data-discard]")?.closest(FORMS);
  if (form) discard(form);
});
