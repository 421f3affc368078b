// Open topics beside a conversation, and the browser's notification of a check-in.

const NOTIFIED = "notified-check-in";
const canNotify = "Notification" in window;

function find(root, selector) {
  return root.matches?.(selector) ? root : root.querySelector(selector);
}

// It holds none of the person's words, since a locked screen may show it.
function notify({ latest, notice, url }) {
  if (!canNotify || Notification.permission !== "granted" || localStorage.getItem(NOTIFIED) === latest) return;
  localStorage.setItem(NOTIFIED, latest);
  new Notification(notice, { tag: latest }).onclick = () => {
    window.focus();
    location.assign(url);
  };
}

document.addEventListener("htmx:load", ({ target }) => {
  const panel = find(target, ".topics");
  // Above the conversation, and not beside it, the list would take its room.
  if (panel) panel.open = panel.offsetWidth < panel.parentElement.offsetWidth / 2;
  const list = find(target, "#topic-list");
  if (list) document.querySelector("[data-topic-count]").textContent = list.dataset.count;
  const unread = find(target, "#unread[data-latest]");
  if (unread) notify(unread.dataset);
  const zones = find(target, "[data-own-time-zone] [name=time_zone]");
  const zone = zones && [...zones.options].find(({ value }) => value === Intl.DateTimeFormat().resolvedOptions().timeZone);
  if (zone) zone.selected = true;
  const allow = find(target, "[data-allow-notifications]");
  if (allow && canNotify) {
    allow.hidden = Notification.permission !== "default";
    allow.onclick = async () => (allow.hidden = (await Notification.requestPermission()) !== "default");
  }
});

function saveDay({ target }) {
  const isNew = target.form?.matches("[data-topic-day]") && target.validity.valid && target.value !== target.defaultValue;
  if (isNew) target.form.requestSubmit();
  return isNew;
}

// A day that is typed passes through other days, so it waits for Enter or for leaving. One from the picker does not.
let isTyping = false;
document.addEventListener("keydown", (event) => {
  isTyping = true;
  if (event.key === "Enter" && saveDay(event)) event.preventDefault();
});
for (const name of ["keyup", "pointerdown"]) document.addEventListener(name, () => (isTyping = false));
document.addEventListener("change", (event) => isTyping || saveDay(event));
document.addEventListener("focusout", saveDay);

document.addEventListener("htmx:beforeRequest", (event) => {
  if (event.target.matches("[data-topic-day]")) event.target.day.defaultValue = event.target.day.value;
  // News must not replace a field that is being typed in.
  if (event.target.matches("#topic-list:has(input:focus)")) event.preventDefault();
});

// The next topic moves under the pointer, and a double click would close that too.
document.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.matches("#topic-list button")) event.preventDefault();
});
