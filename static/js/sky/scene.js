// The stars, what joins them, the constellations, and which of them the reader has picked out.

// The radius on screen, in pixels, from which a constellation opens into its stars.
export const OPENS_AT = 85;
// A sky of this many memories is drawn whole. A note is smaller and fainter, so it counts as a share of one.
const ALWAYS_OPEN = 120;
const NOTE_SHARE = 0.2;

export class Scene {
  stars = [];
  edges = [];
  constellations = [];
  shown = [];
  byId = new Map();
  lit = new Set();
  hovered = null;
  selected = null;

  load({ stars, edges, links, names }, withNotes) {
    const all = stars.map(([id, title, kind, state, weight, constellation, at]) => (
      { id, title, kind, state, weight, constellation, at, isNote: kind === "note", x: 0, y: 0, zoom: 0, shown: true, group: null, neighbours: [] }
    ));
    this.stars = withNotes ? all : all.filter((star) => !star.isNote);
    this.byId = new Map(this.stars.map((star) => [star.id, star]));
    const joining = (isLink) => ([from, to, suggested = false]) => ({ from: all[from], to: all[to], suggested, isLink });
    this.edges = [...(withNotes ? links.map(joining(true)) : []), ...edges.map(joining(false))];
    for (const { from, to } of this.edges) {
      from.neighbours.push(to);
      to.neighbours.push(from);
    }
    // The more links a star has on average, the fainter each is drawn.
    this.linkStrength = Math.min(1, (1.5 * all.length) / links.length) ** 0.6;
    const groups = Map.groupBy(this.stars, (star) => star.constellation);
    this.constellations = [...groups].map(([number, members]) => constellation(names[number] ?? "", members));
    [this.selected, this.hovered] = [this.byId.get(this.selected?.id), null];
  }

  filter({ kinds, matches, centre }) {
    const near = centre && new Set(withinTwoSteps(centre));
    for (const star of this.stars) {
      const isKind = !kinds.size || kinds.has(star.kind);
      star.shown = isKind && (!matches || matches.has(star.id)) && (!near || near.has(star));
    }
    this.shown = this.stars.filter((star) => star.shown);
    this.isSmall = this.shown.reduce((sum, star) => sum + (star.isNote ? NOTE_SHARE : 1), 0) <= ALWAYS_OPEN;
    for (const group of this.constellations) group.count = group.members.filter((star) => star.shown).length;
  }

  project(camera) {
    camera.project(this.stars);
    camera.project(this.constellations);
    for (const group of this.constellations) group.isOpen = this.isSmall || group.zoom >= OPENS_AT || group === this.selected?.group;
    this.lit = new Set(this.active ? [this.active, ...this.active.neighbours] : []);
  }

  get active() {
    return this.hovered?.neighbours ? this.hovered : this.selected;
  }

  // Whether a star is drawn in full, rather than as dust. The panel's star always is, whatever the filter.
  isWhole(star) {
    return star === this.selected || (star.shown && (star.group.isOpen || this.lit.has(star)));
  }

  starAt(x, y, reach) {
    return nearest(this.stars.filter((star) => this.isWhole(star)), x, y, () => reach);
  }

  closedConstellationAt(x, y) {
    return nearest(this.constellations.filter((group) => group.count && !group.isOpen), x, y, (group) => group.zoom * 1.2 + 6);
  }
}

function nearest(bodies, x, y, reach) {
  let [best, least] = [null, Infinity];
  for (const body of bodies) {
    const distance = Math.hypot(body.x - x, body.y - y);
    if (body.zoom && distance < Math.min(least, reach(body))) [best, least] = [body, distance];
  }
  return best;
}

function constellation(name, members) {
  const at = [0, 1, 2].map((axis) => members.reduce((sum, star) => sum + star.at[axis], 0) / members.length);
  const radius = Math.max(0.4, ...members.map((star) => Math.hypot(star.at[0] - at[0], star.at[1] - at[1])));
  // Its memories give it its colour, however many notes it has.
  const memories = members.filter((star) => !star.isNote);
  const [[kind]] = [...Map.groupBy(memories.length ? memories : members, (star) => star.kind)].sort((a, b) => b[1].length - a[1].length);
  const group = { name, members, at, radius, kind, x: 0, y: 0, zoom: 0, isOpen: false, count: 0 };
  for (const star of members) star.group = group;
  return group;
}

function withinTwoSteps(star) {
  return [star, ...star.neighbours.flatMap((neighbour) => [neighbour, ...neighbour.neighbours])];
}
