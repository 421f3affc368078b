// The star map page: joins the sky to its filters and its panel. It draws only when something has changed.
import { toast, toastOffline } from "../toasts.js";
import { Camera } from "./camera.js";
import { listen } from "./gestures.js";
import { readPalette } from "./palette.js";
import { Renderer } from "./renderer.js";
import { Scene } from "./scene.js";

const FLIGHT_FRAMES = 18;

class StarMap extends HTMLElement {
  camera = new Camera();
  scene = new Scene();

  async connectedCallback() {
    [this.canvas, this.panel, this.words, this.hint] = ["canvas", ".star-panel", "[data-words]", "[data-linking]"].map(
      (selector) => this.querySelector(selector),
    );
    this.renderer = new Renderer(this.canvas, this.camera, this.scene);
    this.scheme = matchMedia("(prefers-color-scheme: light)");
    this.scheme.onchange = () => this.recolour();
    await this.load();
    if (!this.isConnected) return; // The reader has already moved on.
    this.recolour();
    this.renderer.resize();
    this.resizes = new ResizeObserver(() => {
      this.renderer.resize();
      this.renderer.draw(this.palette);
    });
    this.resizes.observe(this.canvas);
    listen(this.canvas, this.camera, this);
    this.listenToControls();
    if (this.scene.stars.length) this.camera.moveToward(this.camera.framing(this.scene.stars), 1);
    this.restore(new URLSearchParams(location.search));
  }

  disconnectedCallback() {
    this.resizes?.disconnect();
    this.scheme.onchange = null;
  }

  listenToControls() {
    this.words.oninput = (event) => event.isComposing || this.filterByWords();
    this.words.addEventListener("compositionend", () => this.filterByWords());
    this.onkeydown = ({ key }) => key === "Escape" && this.choose(null);
    this.onclick = ({ target }) => {
      const { kind, reset, close, neighbourhood, link } = target.closest("button")?.dataset ?? {};
      if (kind) {
        if (!this.scene.kinds.delete(kind)) this.scene.kinds.add(kind);
        this.filter();
      } else if (neighbourhood === "") {
        this.scene.focus = this.scene.selected;
        this.filter();
      } else if (link === "") {
        this.hint.hidden = false;
        this.canvas.focus();
      } else if (reset === "") this.reset();
      else if (close === "") this.choose(null);
    };
    this.addEventListener("htmx:beforeSwap", ({ detail }) => detail.requestConfig.verb === "post" && this.load());
  }

  async fetch(path) {
    const response = await fetch(this.dataset.url + path, { headers: { "HX-Request": "true" } }).catch(toastOffline);
    if (response?.ok) return response.json();
    if (response) toast(await response.text(), "error");
  }

  async load() {
    this.scene.load((await this.fetch("data/")) ?? { stars: [], edges: [], names: {} });
    this.redraw();
  }

  recolour() {
    this.palette = readPalette(this, [...this.querySelectorAll("[data-kind]")].map((button) => button.dataset.kind));
    this.redraw();
  }

  async restore(query) {
    this.scene.kinds = new Set(query.getAll("kind"));
    this.words.value = query.get("q") ?? "";
    await this.filterByWords();
    const star = this.scene.byId.get(query.get("star"));
    if (star && !star.group.isOpen) this.flyTo(star.group.members);
    this.choose(star);
  }

  remember() {
    const query = new URLSearchParams([...this.scene.kinds].map((kind) => ["kind", kind]));
    if (this.words.value) query.set("q", this.words.value);
    if (this.scene.selected) query.set("star", this.scene.selected.id);
    if (this.isConnected) history.replaceState({ htmx: true }, "", query.size ? `?${query}` : location.pathname);
  }

  async filterByWords() {
    const q = this.words.value.trim();
    const found = q ? await this.fetch(`matches/?${new URLSearchParams({ q })}`) : null;
    if (q !== this.words.value.trim()) return;
    this.scene.matches = found && new Set(found.ids);
    this.filter();
  }

  filter() {
    const { scene } = this;
    scene.filter();
    for (const button of this.querySelectorAll("[data-kind]")) button.ariaPressed = scene.kinds.has(button.dataset.kind);
    const count = this.querySelector("[data-count]");
    count.textContent = count.dataset.count.replace("{shown}", scene.shown.length).replace("{all}", scene.stars.length);
    if (scene.focus || !scene.shown.every((star) => this.camera.sees(star))) this.flyTo(scene.shown);
    this.remember();
    this.redraw();
  }

  reset() {
    Object.assign(this.scene, { focus: null, matches: null, kinds: new Set() });
    this.words.value = "";
    this.filter();
    this.flyTo(this.scene.stars);
  }

  hover(x, y) {
    const body = this.scene.pick(x, y);
    if (body === this.scene.hovered) return;
    this.scene.hovered = body;
    this.canvas.classList.toggle("pointing", Boolean(body));
    this.redraw();
  }

  pick(x, y) {
    this.choose(this.scene.pick(x, y));
  }

  // Lights the next or previous star, for the keyboard. Enter then chooses it.
  step(direction) {
    const stars = this.scene.constellations.flatMap((group) => group.members).filter((star) => star.shown);
    const star = stars.at((stars.indexOf(this.scene.active) + direction) % stars.length);
    if (!star) return;
    this.scene.hovered = star;
    this.querySelector("[data-count]").textContent = star.title;
    if (!star.group.isOpen || !this.camera.sees(star, -40)) this.flyTo(star.group.members);
    this.redraw();
  }

  choose(body) {
    if (body?.members) return this.flyTo(body.members);
    const wasLinking = !this.hint.hidden;
    this.hint.hidden = true;
    if (wasLinking) return body && this.relateTo(body);
    this.scene.selected = body;
    this.panel.hidden = !body;
    if (body) htmx.ajax("GET", `${this.dataset.url}stars/${body.id}/`, { source: this.panel, target: this.panel });
    this.remember();
    this.redraw();
  }

  relateTo(star) {
    const form = this.panel.querySelector("[data-relate]");
    form.elements.other.value = star.id;
    form.requestSubmit();
  }

  flyTo(bodies) {
    if (!bodies.length) return;
    const frames = matchMedia("(prefers-reduced-motion: reduce)").matches ? 1 : FLIGHT_FRAMES;
    this.flight = { view: this.camera.framing(bodies), frames };
    this.redraw();
  }

  moved() {
    this.flight = null;
    this.redraw();
  }

  redraw() {
    this.nextFrame ??= requestAnimationFrame(() => {
      this.nextFrame = null;
      if (this.flight?.frames) {
        this.camera.moveToward(this.flight.view, --this.flight.frames ? 0.25 : 1);
        this.redraw();
      }
      if (this.palette) this.renderer.draw(this.palette);
    });
  }
}

customElements.define("star-map", StarMap);
