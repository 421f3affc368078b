// Names, placed by importance wherever they overlap nothing that is already placed.

const MOST = 90;
const LONGEST = 30;
const PADDING = 3;
// Among more stars than this, only so many notes are named: the best linked, unless their constellation bears the name.
const ROOMY = 50;

export class Labels {
  boxes = [];

  draw(pen, scene, camera, palette, stars) {
    // The hovered name stays where it was, or it would slip from under the pointer that is about to click it.
    const held = this.boxes.find(({ body }) => body === scene.hovered)?.position;
    Object.assign(this, { pen, palette, area: camera.clearArea(), boxes: [] });
    Object.assign(pen, { textBaseline: "middle", lineJoin: "round", lineWidth: 3, strokeStyle: palette.ground });
    const ranked = stars.toSorted((a, b) => scene.lit.has(b) - scene.lit.has(a) || a.isNote - b.isNote || b.weight - a.weight);
    const groups = scene.constellations.filter((group) => group.name && group.count && camera.sees(group, 200)).sort((a, b) => b.count - a.count);
    this.obstacles = ranked.slice(0, 150).map(({ x, y }) => ({ left: x - 5, top: y - 5, right: x + 5, bottom: y + 5 }));

    const pointed = new Set([scene.hovered, scene.selected].filter((body) => stars.includes(body) || groups.includes(body)));
    for (const body of pointed) this.insist(body, body === scene.hovered ? held : undefined);
    const [lit, unlit] = [true, false].map((isLit) => ranked.filter((star) => scene.lit.has(star) === isLit));
    const layers = [[lit.slice(0, 30), 1], [groups, scene.lit.size ? 0.5 : 1], [(stars.length > ROOMY ? notable(unlit) : unlit).slice(0, 200), scene.lit.size ? 0.35 : 0.88]];
    for (const [bodies, alpha] of layers) {
      for (const body of bodies) if (!pointed.has(body) && this.boxes.length < MOST) this.offer(body, alpha);
    }
  }

  bodyAt(x, y) {
    return this.boxes.find((box) => covers(box, { x, y }))?.body;
  }

  // Names a body if there is room.
  offer(body, alpha) {
    const box = this.boxesFor(body).find((each) => this.isFree(each));
    if (box) this.write(box, alpha);
  }

  // Names a body whatever is in the way, on a plate that keeps it readable.
  insist(body, position) {
    const boxes = this.boxesFor(body);
    const inside = boxes.map((box) => movedInside(box, this.area));
    const beside = inside.filter((box) => !covers(box, body) && !this.boxes.some(overlapping(box)));
    const box = beside.find((each) => each.position === position) ?? boxes.find((each) => this.isFree(each)) ?? beside[0] ?? inside[0];
    Object.assign(this.pen, { fillStyle: this.palette.ground, globalAlpha: 0.85 });
    this.pen.beginPath();
    this.pen.roundRect(box.left, box.top, box.right - box.left, box.bottom - box.top, 4);
    this.pen.fill();
    this.write(box, 1);
  }

  // Where a body's name may go, best first.
  boxesFor(body) {
    const { width, height } = (body.label ??= this.measure(body));
    const places = body.members ? constellationPlaces(body, width) : starPlaces(body, width);
    return places.map(([x, y], position) => ({ body, position, left: x - PADDING, right: x + width + PADDING, top: y - height / 2, bottom: y + height / 2 }));
  }

  measure(body) {
    const [name, style, height] = body.members ? [`✦ ${body.name}`, "600 14px", 22] : [body.title, body.isNote ? "11px" : "12px", 16];
    const text = [...name].length > LONGEST ? `${[...name].slice(0, LONGEST - 1).join("")}…` : name;
    const font = (this.pen.font = `${style} ${this.palette.sans}`);
    return { text, font, height, width: this.pen.measureText(text).width };
  }

  isFree(box) {
    const { left, right, top, bottom } = this.area;
    const fits = box.left > left && box.right < right && box.top > top && box.bottom < bottom;
    return fits && !this.boxes.some(overlapping(box)) && !this.obstacles.some(overlapping(box));
  }

  write(box, alpha) {
    const { label, isOpen, isNote, kind, state } = box.body;
    const place = [box.left + PADDING, (box.top + box.bottom) / 2];
    Object.assign(this.pen, { font: label.font, fillStyle: isOpen || isNote ? this.palette.colours[kind] : this.palette.text, globalAlpha: alpha });
    this.pen.strokeText(label.text, ...place);
    this.pen.fillText(label.text, ...place);
    // A name that no longer stands is struck through, or it would read as current.
    if (state === "changed") this.pen.fillRect(place[0], place[1] - 0.5, label.width, 1);
    this.boxes.push(box);
  }
}

function notable(stars) {
  const notes = stars.filter((star) => star.isNote && star.weight > 1 && star.title !== star.group.name);
  return [...stars.filter((star) => !star.isNote), ...notes.slice(0, ROOMY)];
}

function starPlaces({ x, y, weight }, width) {
  const gap = 12 + weight * 1.5;
  return [[x + gap, y], [x - gap - width, y], [x - width / 2, y + gap + 6], [x - width / 2, y - gap - 6]];
}

function constellationPlaces({ x, y, members, isOpen }, width) {
  if (!isOpen) return [[x - width / 2, y]];
  const heights = members.filter((star) => star.shown).map((star) => star.y);
  return [[x - width / 2, Math.min(...heights) - 34], [x - width / 2, Math.max(...heights) + 34]];
}

function movedInside(box, area) {
  const across = Math.max(area.left - box.left, Math.min(0, area.right - box.right));
  const along = Math.max(area.top - box.top, Math.min(0, area.bottom - box.bottom));
  return { ...box, left: box.left + across, right: box.right + across, top: box.top + along, bottom: box.bottom + along };
}

function covers(box, { x, y }) {
  return box.left < x && x < box.right && box.top < y && y < box.bottom;
}

function overlapping(box) {
  return (other) => box.left < other.right && other.left < box.right && box.top < other.bottom && other.top < box.bottom;
}
