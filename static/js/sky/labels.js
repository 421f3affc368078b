// Names, placed by importance wherever they overlap nothing that is already placed.

const MOST = 90;
const LONGEST = 30;

export class Labels {
  boxes = [];

  draw(pen, scene, camera, palette, lit) {
    Object.assign(this, { pen, camera, palette, boxes: [] });
    Object.assign(pen, { textBaseline: "middle", lineJoin: "round", lineWidth: 3, strokeStyle: palette.ground });
    const stars = lit.drawn.toSorted((a, b) => importance(b, scene, lit) - importance(a, scene, lit));
    this.obstacles = stars.slice(0, 150).map(({ x, y }) => ({ left: x - 5, top: y - 5, right: x + 5, bottom: y + 5 }));
    const isLit = (star) => lit.stars.has(star);
    this.drawStars(stars.filter(isLit).slice(0, 30), 1);
    this.drawConstellations(scene, lit.stars.size ? 0.5 : 1);
    this.drawStars(stars.filter((star) => !isLit(star)).slice(0, 200), lit.stars.size ? 0.35 : 0.88);
  }

  drawStars(stars, alpha) {
    Object.assign(this.pen, { font: `12px ${this.palette.sans}`, fillStyle: this.palette.text, globalAlpha: alpha });
    for (const star of stars) {
      const gap = 10 + star.weight * 1.5;
      this.place(star, star.title, 16, (width) => [
        [star.x + gap, star.y],
        [star.x - gap - width, star.y],
        [star.x - width / 2, star.y + gap + 6],
        [star.x - width / 2, star.y - gap - 6],
      ]);
    }
  }

  drawConstellations(scene, alpha) {
    Object.assign(this.pen, { font: `600 14px ${this.palette.sans}`, globalAlpha: alpha });
    const groups = scene.constellations.filter((group) => group.count && this.camera.sees(group, 200));
    for (const group of groups.toSorted((a, b) => (b === scene.hovered) - (a === scene.hovered) || b.count - a.count)) {
      const heights = group.members.map((star) => star.y);
      const places = group.isOpen ? [Math.min(...heights) - 34, Math.max(...heights) + 34] : [group.y];
      this.pen.fillStyle = group.isOpen ? this.palette.colours[group.kind] : this.palette.text;
      this.place(group, `✦ ${group.name}`, 22, (width) => places.map((y) => [group.x - width / 2, y]));
    }
  }

  place(body, text, height, placesFor) {
    if (this.boxes.length >= MOST) return;
    if (!body.label) {
      const short = [...text].length > LONGEST ? `${[...text].slice(0, LONGEST - 1).join("")}…` : text;
      body.label = { text: short, width: this.pen.measureText(short).width };
    }
    for (const [x, y] of placesFor(body.label.width)) {
      const box = { left: x - 3, right: x + body.label.width + 3, top: y - height / 2, bottom: y + height / 2 };
      const fits = box.left > 0 && box.right < this.camera.width && box.top > 54 && box.bottom < this.camera.height - 42;
      if (!fits || this.boxes.some(overlapping(box)) || this.obstacles.some(overlapping(box))) continue;
      this.boxes.push(box);
      this.pen.strokeText(body.label.text, x, y);
      this.pen.fillText(body.label.text, x, y);
      return;
    }
  }
}

function importance(star, scene, lit) {
  return star.weight + 100 * (star === scene.active) + 10 * lit.stars.has(star);
}

function overlapping(box) {
  return (other) => box.left < other.right && other.left < box.right && box.top < other.bottom && other.top < box.bottom;
}
