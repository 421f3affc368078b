// Shows the server's notices and refusals. A refused request leaves the page as it was.

export function toast(text, level = "info") {
  const notice = Object.assign(document.createElement("p"), { className: `toast ${level}`, textContent: text });
  document.getElementById("toasts").replaceChildren(notice);
  expire(notice);
}

function expire(notice) {
  notice.onclick = () => notice.remove();
  setTimeout(() => notice.remove(), notice.matches(".error, .warning") ? 15000 : 3500);
}

export function toastOffline() {
  toast(document.getElementById("toasts").dataset.offline, "error");
}

document.addEventListener("htmx:responseError", ({ detail: { xhr } }) => toast(xhr.responseText || xhr.statusText, "error"));
document.addEventListener("htmx:sendError", toastOffline);
document.addEventListener("htmx:load", ({ target }) => target.querySelectorAll(".toast").forEach(expire));
