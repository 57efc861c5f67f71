// Writing on the plan, so that no label covers another.

import { svg } from "./dom.js";

const ruler = document.createElement("canvas").getContext("2d");
const widths = new Map();
const LONGEST = 28;
// Class names run their words together, as in "kitchencabinet".
const LAST_WORD =
  /^(.+?)[ _]?(cabinet|counter|table|shelf|stand|washer|machine|maker|drawer|wave|can|switch|rack|mat)$/;

export function widthOf(words, size) {
  if (!widths.has(words)) {
    ruler.font = `100px ${getComputedStyle(document.body).fontFamily}`;
    widths.set(words, ruler.measureText(words).width / 100);
  }
  return widths.get(words) * size;
}

/** A class name inside a tile, or nothing where it could not be read. */
export function nameWithin({ x, y, width, height }, kind) {
  const words = kind.match(LAST_WORD)?.slice(1) ?? [kind];
  const cuts = [7, 5, 3].map((length) => [`${words.at(-1).slice(0, length)}.`]);
  const forms = [words, [kind], words.slice(-1), ...cuts];
  const sizeOf = (lines) => {
    const widest = Math.max(...lines.map((line) => widthOf(line, 1)));
    return Math.min(12, width * 0.42, (width - 2) / widest, height / lines.length / 1.05);
  };
  const lines = forms.find((form) => sizeOf(form) >= 8) ?? [];
  const size = sizeOf(lines);
  return lines.map((line, n) => {
    const middle = y + height / 2 + (n - (lines.length - 1) / 2) * size * 1.05;
    return svg("text", { x: x + width / 2, y: middle, "font-size": size }, line);
  });
}

function overlap(a, b) {
  const across = Math.min(a.x + a.width, b.x + b.width) - Math.max(a.x, b.x);
  const down = Math.min(a.y + a.height, b.y + b.height) - Math.max(a.y, b.y);
  return Math.max(across, 0) * Math.max(down, 0);
}

export class Labels {
  /** Labels stay within `bounds`, off all that is `taken`, and off `furniture` if they can. */
  constructor(bounds, furniture, taken = []) {
    Object.assign(this, { bounds, furniture, taken: [...taken] });
  }

  /** A label near a point, with a line to it. There is none if there is no room. */
  beside(point, text, name, size = 11.5) {
    const words = text.length > LONGEST ? `${text.slice(0, LONGEST - 1)}…` : text;
    const [width, height] = [widthOf(words, size) + 8, size + 4];
    const near = ({ x, y }) => Math.abs(x - point.x) < width + 150 && Math.abs(y - point.y) < 150;
    const furniture = this.furniture.filter(near);
    let best;
    for (const reach of name === "room" ? [0, 2, 12, 24] : [10, 22, 38, 56]) {
      for (const turn of [2, 6, 0, 4, 1, 3, 5, 7]) {
        const [dx, dy] = [Math.cos((turn * Math.PI) / 4), Math.sin((turn * Math.PI) / 4)];
        const x = point.x + dx * (reach && reach + width / 2) - width / 2;
        const y = point.y + dy * (reach && reach + height / 2) - height / 2;
        const box = { x, y, width, height };
        if (overlap(box, this.bounds) < width * height - 1) continue;
        if (this.taken.some((other) => overlap(box, other))) continue;
        const cost = furniture.reduce(
          (sum, tile) => sum + overlap(box, tile) / 4,
          reach + (turn % 2) * 8,
        );
        if (!best || cost < best.cost) best = { ...box, cost };
      }
    }
    if (!best) return undefined;
    this.taken.push(best);
    const { x, y } = best;
    const x2 = Math.min(Math.max(point.x, x), x + width);
    const y2 = Math.min(Math.max(point.y, y), y + height);
    // The line stops short of the point, where a tile has its name.
    const clear = 7 / Math.max(Math.hypot(x2 - point.x, y2 - point.y), 7);
    const [x1, y1] = [point.x + (x2 - point.x) * clear, point.y + (y2 - point.y) * clear];
    return svg(
      "g",
      { class: `label ${name}` },
      svg("line", { x1, y1, x2, y2 }),
      svg("rect", { x, y, width, height, rx: 3 }),
      svg("text", { x: x + width / 2, y: y + height / 2, "font-size": size }, words),
    );
  }
}
