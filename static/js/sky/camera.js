// Turns places in the sky into places on the canvas.

const HOME = { yaw: 0.12, pitch: -0.2 };

export class Camera {
  yaw = HOME.yaw;
  pitch = HOME.pitch;
  target = [0, 0, 0];
  // Half the height of what is in view, in the sky's units.
  reach = 3;
  width = 1;
  height = 1;

  get scale() {
    return this.height / 2 / this.reach;
  }

  // The directions that are right, down and away for the viewer.
  axes() {
    const [sy, cy, sp, cp] = [Math.sin(this.yaw), Math.cos(this.yaw), Math.sin(this.pitch), Math.cos(this.pitch)];
    return [[cy, 0, sy], [sy * sp, cp, -cy * sp], [-sy * cp, sp, cy * cp]];
  }

  // Sets `x`, `y` and `zoom` (pixels a unit; 0 behind the viewer) on each body.
  project(bodies) {
    const [[rx, ry, rz], [dx, dy, dz], [ax, ay, az]] = this.axes();
    const [tx, ty, tz] = this.target;
    const { scale, width, height } = this;
    const distance = this.reach * 4 + 2;
    for (const body of bodies) {
      const x = body.at[0] - tx, y = body.at[1] - ty, z = body.at[2] - tz;
      const depth = distance + x * ax + y * ay + z * az;
      body.zoom = depth > distance / 4 ? (scale * distance) / depth : 0;
      body.x = width / 2 + (x * rx + y * ry + z * rz) * body.zoom;
      body.y = height / 2 + (x * dx + y * dy + z * dz) * body.zoom;
    }
  }

  sees({ x, y, zoom }, margin = 20) {
    return zoom > 0 && x > -margin && y > -margin && x < this.width + margin && y < this.height + margin;
  }

  turn(right, down) {
    this.yaw -= right * 0.006;
    this.pitch = Math.max(-1.4, Math.min(1.4, this.pitch + down * 0.006));
  }

  pan(right, down) {
    const [across, along] = this.axes();
    this.target = this.target.map((value, axis) => value - (across[axis] * right + along[axis] * down) / this.scale);
  }

  // The point at (x, y) stays where it is.
  zoom(factor, x = this.width / 2, y = this.height / 2) {
    this.pan(this.width / 2 - x, this.height / 2 - y);
    this.reach = Math.max(0.3, Math.min(200, this.reach / factor));
    this.pan(x - this.width / 2, y - this.height / 2);
  }

  // The view that shows these bodies whole, clear of the bars at the top and bottom.
  framing(bodies) {
    const bounds = [0, 1, 2].map((axis) =>
      bodies.reduce(([low, high], { at }) => [Math.min(low, at[axis]), Math.max(high, at[axis])], [Infinity, -Infinity]),
    );
    const [across, along] = bounds.map(([low, high]) => (high - low) / 2);
    const reach = Math.max(along * 1.32, ((across * 1.2 + 0.5) * this.height) / this.width, 1.3);
    return { ...HOME, target: bounds.map(([low, high]) => (low + high) / 2), reach };
  }

  moveToward(view, share) {
    for (const name of ["yaw", "pitch", "reach"]) this[name] += (view[name] - this[name]) * share;
    this.target = this.target.map((value, axis) => value + (view.target[axis] - value) * share);
  }
}
