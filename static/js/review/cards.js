// Fetches cards before they are needed, and keeps them for as long as the page is open.
import { toast, toastOffline } from "../toasts.js";
import { linkOf } from "./rows.js";

// A browser opens six connections to a server, and decisions need one.
const AT_ONCE = 4;

export class Cards {
  #html = new Map();
  #fetching = new Set();
  #outdated = new Set(); // Rows that were asked for again while their card was on its way.
  #wanted = [];

  // `onArrival` is told of each fetched card, and `onGone` of a row whose item no longer waits.
  constructor(url, rows, { onArrival, onGone }) {
    Object.assign(this, { url, rows, onArrival, onGone });
  }

  get(id) {
    return this.#html.get(id);
  }

  set(id, html) {
    this.#html.set(id, html);
  }

  forget(id) {
    this.#html.delete(id);
  }

  // Fetches these rows' cards, the first first, in place of any that were wanted before.
  want(rows) {
    this.#wanted = rows;
    this.#fetchMore();
  }

  #fetchMore() {
    while (this.#fetching.size < AT_ONCE && this.#wanted.length) {
      const row = this.#wanted.shift();
      if (!this.#html.has(row.dataset.item) && !this.#fetching.has(row)) this.fetch(row);
    }
  }

  async fetch(row) {
    if (this.#fetching.has(row)) return this.#outdated.add(row);
    this.#fetching.add(row);
    const query = new URLSearchParams(linkOf(row).search);
    query.set("after", this.rows.successor(row)?.dataset.item ?? "");
    query.set("under", row.dataset.source);
    const answer = await get(`${this.url}?${query}`);
    this.#fetching.delete(row);
    if (answer?.status === 200) {
      this.#html.set(row.dataset.item, answer.text);
      this.onArrival(row);
    } else if (answer?.status === 404) this.onGone(row);
    else if (answer) toast(answer.text, "error");
    else toastOffline();
    if (this.#outdated.delete(row)) this.fetch(row);
    this.#fetchMore();
  }
}

async function get(url) {
  try {
    const response = await fetch(url, { headers: { "HX-Request": "true" } });
    return { status: response.status, text: await response.text() };
  } catch {
    return null;
  }
}
