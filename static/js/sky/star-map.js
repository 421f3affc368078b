// The star map page: joins the sky to its filter and its panel, and keeps both in the address.
import { HOME } from "./camera.js";
import { Filter } from "./filter.js";
import { listenToPointers } from "./gestures.js";
import { listenToKeys } from "./keys.js";
import { Panel } from "./panel.js";
import { fetchJson } from "./requests.js";
import { Sky } from "./sky.js";

class StarMap extends HTMLElement {
  async connectedCallback() {
    const query = new URLSearchParams(location.search);
    const { signal } = (this.lifetime = new AbortController());
    this.filter = new Filter(this, query, () => this.isReady && this.showMatches());
    this.sky = new Sky(this, [...this.filter.buttons.keys(), "note"], signal);
    this.scene = this.sky.scene;
    this.panel = new Panel(this, {
      onClose: () => this.select(null),
      onNeighbourhood: () => this.filter.setNear(this.scene.selected.id),
      onLinking: (isLinking) => (isLinking ? this.sky.pullBack() : this.sky.reveal(this.scene.selected)),
      onSaved: () => this.reload(),
    });
    if (matchMedia("(max-width: 600px)").matches) this.querySelector(".sky-steps")?.removeAttribute("open");

    await this.drawOutline();
    const [chart] = await Promise.all([this.fetchChart(), this.filter.search()]);
    if (signal.aborted) return;
    if (!chart) return this.filter.count.replaceChildren();
    this.load(chart);
    this.isReady = true;
    this.showMatches();
    this.sky.land();
    if (query.has("star")) this.select(this.scene.byId.get(query.get("star")));
    listenToPointers(this.sky.canvas, this.sky, (body) => this.choose(body));
    listenToKeys(this, signal);
    this.querySelector("[data-reset]").addEventListener("click", () => this.reset());
    this.filter.notes?.addEventListener("click", () => this.toggleNotes());
  }

  disconnectedCallback() {
    this.lifetime.abort();
  }

  // The chart of a large sky takes a second or more, so some of its stars are drawn first.
  async drawOutline() {
    const outline = await fetchJson(this.dataset.outlineUrl);
    if (!outline?.stars.length || this.lifetime.signal.aborted) return;
    this.load(outline);
    this.scene.filter({ kinds: this.filter.kinds });
    this.sky.frame(this.scene.shown);
    this.sky.land();
  }

  // Many new stars are placed in the background, so the chart is asked for until it is there.
  async fetchChart() {
    while (!this.lifetime.signal.aborted) {
      const chart = await fetchJson(this.dataset.chartUrl);
      if (!chart?.isPlacing) return chart;
      await new Promise((resolve) => setTimeout(resolve, 500));
    }
  }

  load(chart) {
    this.chart = chart;
    this.scene.load(chart, this.filter.withNotes);
  }

  toggleNotes() {
    this.filter.toggleNotes();
    this.load(this.chart);
    if (!this.scene.selected) this.panel.show(null);
    this.showMatches();
  }

  // A relation may have moved the open star to another constellation.
  async reload() {
    const chart = await this.fetchChart();
    if (!chart) return;
    this.load(chart);
    this.filter.applyTo(this.scene);
    if (this.scene.selected) this.sky.reveal(this.scene.selected);
    else this.panel.show(null);
    this.remember();
    this.sky.redraw();
  }

  showMatches() {
    const { scene, sky } = this;
    this.filter.applyTo(scene);
    sky.hover(null);
    sky.frame(scene.selected ? [scene.selected, ...scene.shown] : scene.shown);
    sky.redraw();
    this.remember();
  }

  remember() {
    if (!this.isConnected) return;
    const { query } = this.filter;
    const { shown } = this.scene;
    const isAllNotes = shown.length && shown.every((star) => star.isNote);
    this.querySelector("[data-list]").search = isAllNotes ? new URLSearchParams([...query, ["notes", "only"]]) : query;
    if (this.scene.selected) query.set("star", this.scene.selected.id);
    const address = query.size ? `${this.dataset.url}?${query}` : this.dataset.url;
    history.replaceState({ htmx: true }, "", address);
  }

  reset() {
    this.filter.clear();
    this.sky.frame(this.scene.stars, HOME);
  }

  // Escape undoes one thing at a time.
  backOut() {
    if (this.panel.isLinking) this.panel.setLinking(false);
    else if (this.scene.selected) this.select(null);
    else if (this.filter.near) this.filter.setNear(null);
  }

  // Lights the next or previous star, for the keyboard. Enter then chooses it.
  step(direction) {
    const stars = this.scene.constellations.flatMap((group) => group.members).filter((star) => star.shown);
    const index = stars.indexOf(this.scene.active);
    const star = stars.at(index < 0 ? Math.min(direction, 0) : (index + direction) % stars.length);
    if (!star) return;
    this.querySelector("[data-announce]").textContent = star.title;
    this.sky.canvas.focus();
    this.sky.hover(star);
    this.sky.reveal(star);
  }

  // What a click or Enter does to a constellation, a star or, given nothing, the empty sky.
  choose(body) {
    this.sky.hover(null);
    if (body?.members) this.sky.frame(body.members.filter((star) => star.shown));
    else if (!this.panel.isLinking) this.select(body);
    else if (body && !body.isNote && body !== this.scene.selected) this.panel.relateTo(body);
  }

  select(star) {
    if (!star && !this.scene.selected) return this.remember();
    this.scene.selected = star;
    this.panel.show(star);
    if (star) this.sky.reveal(star);
    else this.sky.pullBack();
    this.sky.redraw();
    this.remember();
  }
}

customElements.define("star-map", StarMap);
