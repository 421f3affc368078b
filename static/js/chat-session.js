// An open conversation, kept current by its socket. After a lost connection it asks for what it missed.

const ABOVE_FOUND = 100; // pixels, for the end of the message that it answers

class ChatSession extends HTMLElement {
  connectedCallback() {
    this.log = this.querySelector(".chat-log");
    const centre = this.querySelector("[data-centre]");
    if (centre) centre.scrollIntoView({ block: "center" });
    else this.scrollToEnd();
    if (!this.dataset.socket) return;
    this.connect();
    this.addEventListener("htmx:afterRequest", ({ target }) => {
      if (target.matches("[data-switch], [data-make-topic]")) return;
      this.scrollToEnd();
      this.nudge();
    });
    for (const name of ["focus", "blur"]) window.addEventListener(name, this.nudge);
  }

  // A check-in that arrives while the page has the focus is read.
  nudge = () => {
    if (this.socket.readyState === WebSocket.OPEN) this.socket.send(document.hasFocus() ? "look" : "away");
  };

  disconnectedCallback() {
    for (const name of ["focus", "blur"]) window.removeEventListener(name, this.nudge);
    if (this.socket?.readyState === WebSocket.OPEN) this.socket.close();
  }

  connect() {
    if (!this.isConnected) return;
    const query = new URLSearchParams({ after: this.dataset.after, language: document.documentElement.lang });
    this.socket = new WebSocket(`${location.origin.replace(/^http/, "ws")}${this.dataset.socket}?${query}`);
    const notice = this.querySelector("[data-offline]");
    this.socket.onopen = () => {
      notice.hidden = true;
      if (this.isConnected) this.nudge();
      else this.socket.close();
    };
    this.socket.onmessage = ({ data }) => this.show(JSON.parse(data));
    // An error is a connection that could not be made. One that merely closed is first tried again.
    this.socket.onerror = () => notice.toggleAttribute("hidden", false);
    this.socket.onclose = () => setTimeout(() => this.connect(), 1500);
  }

  show({ gone, messages, after, read, live, busy, title }) {
    if (gone) return location.assign(this.dataset.home);
    const wasAtEnd = this.end - this.log.scrollTop < 80;
    const list = this.querySelector("[data-messages]");
    list.insertAdjacentHTML("beforeend", messages);
    if (messages) htmx.process(list);
    if (messages || read) htmx.trigger(document.body, "chat-news");
    this.dataset.after = after;
    this.querySelector("[data-title]").textContent = title;
    this.showLive(live, busy);
    if (wasAtEnd) this.scrollToEnd();
  }

  showLive(html, busy) {
    const live = this.querySelector("[data-live-reply]");
    const draft = live.querySelector(".writing");
    const fresh = Object.assign(document.createElement("template"), { innerHTML: html }).content;
    // While text streams in, the Stop button must stay the same element, or a click on it is lost.
    if (busy && draft) draft.replaceWith(fresh.querySelector(".writing"));
    else live.replaceChildren(fresh);
    if (!busy) htmx.process(live);
  }

  // Where the log rests: at its end, unless a long list of what recall found would lose its best items off the top.
  get end() {
    const last = this.log.scrollHeight - this.log.clientHeight;
    const found = this.querySelector("[data-found]");
    if (!found) return last;
    const top = found.getBoundingClientRect().top - this.log.getBoundingClientRect().top + this.log.scrollTop;
    return Math.min(last, top - ABOVE_FOUND);
  }

  scrollToEnd() {
    this.log.scrollTop = this.end;
  }
}

customElements.define("chat-session", ChatSession);
