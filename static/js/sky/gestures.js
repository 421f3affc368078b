// Mouse, touch and keys, as movements of the camera and as picks.

const CLICK_SLACK = 5;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export function listen(canvas, camera, map) {
  const pointers = new Map();
  let travelled = 0;

  canvas.oncontextmenu = (event) => event.preventDefault();
  canvas.onpointerdown = (event) => {
    canvas.setPointerCapture(event.pointerId);
    travelled = pointers.size ? Infinity : 0;
    pointers.set(event.pointerId, [event.offsetX, event.offsetY]);
  };
  canvas.onpointermove = (event) => {
    const [x, y] = [event.offsetX, event.offsetY];
    const last = pointers.get(event.pointerId);
    if (!last) return map.hover(x, y);
    const [right, down] = [x - last[0], y - last[1]];
    const other = [...pointers.values()].find((point) => point !== last);
    pointers.set(event.pointerId, [x, y]);
    travelled += Math.hypot(right, down);
    if (other) {
      const apart = ([px, py]) => Math.hypot(px - other[0], py - other[1]) || 1;
      camera.pan(right / 2, down / 2);
      camera.zoom(apart([x, y]) / apart(last), (x + other[0]) / 2, (y + other[1]) / 2);
    } else if (event.shiftKey || event.buttons > 1) camera.pan(right, down);
    else camera.turn(right, down);
    map.moved();
  };
  canvas.onpointerup = (event) => {
    if (pointers.delete(event.pointerId) && travelled < CLICK_SLACK) map.pick(event.offsetX, event.offsetY);
  };
  canvas.onpointercancel = (event) => pointers.delete(event.pointerId);
  canvas.onpointerleave = () => map.hover(-Infinity, -Infinity);
  canvas.onwheel = (event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
    camera.zoom(Math.exp(-pixels * (event.ctrlKey ? 0.01 : 0.0015)), event.offsetX, event.offsetY);
    map.moved();
  };
  canvas.onkeydown = (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const move = (change) => () => {
      change();
      map.moved();
    };
    const arrow = ARROWS[event.key]?.map((step) => step * 30);
    const actions = {
      "+": move(() => camera.zoom(1.25)),
      "=": move(() => camera.zoom(1.25)),
      "-": move(() => camera.zoom(0.8)),
      0: () => map.reset(),
      n: () => map.step(1),
      p: () => map.step(-1),
      Enter: () => map.choose(map.scene.hovered),
    };
    const action = arrow ? move(() => (event.shiftKey ? camera.pan(...arrow) : camera.turn(...arrow))) : actions[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  };
}
