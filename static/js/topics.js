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
