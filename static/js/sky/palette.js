// The theme's colours, and a soft glow drawn once for each kind.

const GLOW_SIZE = 96;

export function readPalette(element, kinds) {
  const style = getComputedStyle(element);
  const read = (name) => style.getPropertyValue(`--${name}`).trim();
  const colours = Object.fromEntries(kinds.map((kind) => [kind, read(`kind-${kind}`)]));
  const glows = Object.fromEntries(kinds.map((kind) => [kind, glow(colours[kind])]));
  const named = Object.fromEntries(["text", "muted", "accent", "danger", "ground", "sans"].map((n) => [n, read(n)]));
  return { ...named, colours, glows, isDark: !matchMedia("(prefers-color-scheme: light)").matches };
}

function glow(colour) {
  const canvas = Object.assign(document.createElement("canvas"), { width: GLOW_SIZE, height: GLOW_SIZE });
  const [pen, middle] = [canvas.getContext("2d"), GLOW_SIZE / 2];
  const gradient = pen.createRadialGradient(middle, middle, 0, middle, middle, middle);
  for (const [stop, alpha] of [[0, "cc"], [0.18, "70"], [0.45, "22"], [0.75, "07"], [1, "00"]]) {
    gradient.addColorStop(stop, colour + alpha);
  }
  pen.fillStyle = gradient;
  pen.fillRect(0, 0, GLOW_SIZE, GLOW_SIZE);
  return canvas;
}
