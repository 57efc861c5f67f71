// Writing on the plan, so that no label covers another.

import { svg } from "./dom.js";

const ruler = document.createElement("canvas").getContext("2d");
const widths = new Map();
const LONGEST = 28;
const SQUEEZE = 0.84; // the narrowest that a name is drawn, to fit its tile
export const SMALLEST = 11; // pixels, for any name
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

// Last words that name a piece well enough alone, as "machine" and "wave" do not.
const TELLING = /^(cabinet|counter|table|shelf|drawer|switch|rack)$/;

export const shortName = (kind) => kind.match(LAST_WORD)?.[2].match(TELLING)?.[0] ?? kind;

/** A piece's name inside its tile, in the fullest form that can be read there, or nothing. */
export function nameWithin({ x, y, width, height }, kind, name) {
  const words = kind.match(LAST_WORD)?.slice(1) ?? [kind];
  const number = name.match(/ (\d+)$/)?.slice(1) ?? [];
  const short = shortName(kind);
  const forms = [[...words, ...number], [name], words, [kind], [short, ...number], [short]];
  const sizeOf = (lines) => {
    const widest = Math.max(...lines.map((line) => widthOf(line, 1)));
    return Math.min(13, (width - 2) / (SQUEEZE * widest), height / lines.length / 1.05);
  };
  const lines = forms.find((form) => sizeOf(form) >= SMALLEST) ?? [];
  const size = Math.max(sizeOf(lines) * 0.85, SMALLEST);
  return lines.map((line, n) => {
    const middle = y + height / 2 + (n - (lines.length - 1) / 2) * size * 1.05;
    const squeezed = widthOf(line, size) > width - 2 && {
      textLength: width - 2,
      lengthAdjust: "spacingAndGlyphs",
    };
    return svg("text", { x: x + width / 2, y: middle, "font-size": size, ...squeezed }, line);
  });
}

export function overlap(a, b) {
  const across = Math.min(a.x + a.width, b.x + b.width) - Math.max(a.x, b.x);
  const down = Math.min(a.y + a.height, b.y + b.height) - Math.max(a.y, b.y);
  return Math.max(across, 0) * Math.max(down, 0);
}

export class Labels {
  /** Labels stay within `bounds`, off all that is `taken`, and off `furniture` if they can. */
  constructor(bounds, furniture, taken = []) {
    Object.assign(this, { bounds, furniture, taken: [...taken] });
  }

  /** A name that touches its tile and covers no other, or nothing if there is no room. */
  against(tile, words) {
    const [width, height] = [widthOf(words, SMALLEST) + 4, SMALLEST + 2];
    const [left, right] = [tile.x - width - 3, tile.x + tile.width + 3];
    const [above, below] = [tile.y - height - 2, tile.y + tile.height + 2];
    const [x, y] = [tile.x + (tile.width - width) / 2, tile.y + (tile.height - height) / 2];
    const ends = [x, tile.x, tile.x + tile.width - width];
    const corners = [
      [right, y],
      [left, y],
      ...ends.flatMap((end) => [
        [end, below],
        [end, above],
      ]),
    ];
    const box = corners
      .map(([x, y]) => ({ x, y, width, height }))
      .find(
        (box) =>
          overlap(box, this.bounds) > width * height - 1 &&
          !this.taken.some((other) => overlap(box, other)) &&
          !this.furniture.some((other) => overlap(box, other)),
      );
    if (!box) return undefined;
    this.taken.push(box);
    // A short stroke ties the name to its own tile.
    const [x1, y1] = [tile.x + tile.width / 2, tile.y + tile.height / 2];
    const x2 = Math.min(Math.max(x1, box.x + 1), box.x + width - 1);
    const y2 = Math.min(Math.max(y1, box.y + 1), box.y + height - 1);
    const place = { x: box.x + width / 2, y: box.y + height / 2, "font-size": SMALLEST };
    const parts = [svg("line", { x1, y1, x2, y2 }), svg("text", place, words)];
    return { box, tile, element: svg("g", { class: "name" }, parts) };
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
