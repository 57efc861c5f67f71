// The floor plan in pixels: what stays the same through an episode.

import { svg } from "./dom.js";
import { Labels, nameWithin, SMALLEST, shortName } from "./labels.js";

const RIM = 16;
const LARGEST_CELL = 90;

export const centreOf = ({ x, y, width, height }) => ({ x: x + width / 2, y: y + height / 2 });

export class Plan {
  constructor({ layout, names }, width, height, zoom) {
    this.layout = layout;
    const fit = Math.min((width - 2 * RIM) / layout.width, (height - 2 * RIM) / layout.height);
    this.size = Math.max(Math.min(fit, LARGEST_CELL), 1) * zoom;
    this.left = (width * zoom - layout.width * this.size) / 2;
    this.top = (height * zoom - layout.height * this.size) / 2;
    this.bounds = { x: 0, y: 0, width: width * zoom, height: height * zoom };
    this.tiles = this.tiled();
    this.pieces = layout.furniture.map(({ kind }, piece) => {
      const tile = this.tiles[piece];
      return svg(
        "g",
        { "data-piece": piece },
        svg("rect", { ...tile, rx: 2 }),
        nameWithin(tile, kind, names.furniture[piece]),
      );
    });
    this.floors = this.floored();
    const borders = [...layout.walls, ...layout.doors].map(([x, y, x2, y2]) => ({
      x: this.left + x * this.size - 4,
      y: this.top + y * this.size - 4,
      width: (x2 - x) * this.size + 8,
      height: (y2 - y) * this.size + 8,
    }));
    const labels = new Labels(this.bounds, [...this.tiles, ...borders]);
    const size = Math.min(Math.max(this.size * 0.38, SMALLEST + 1), 15);
    this.names = layout.room.map((cell, n) =>
      labels.beside(this.at(cell), names.room[n], "room", size),
    );
    this.taken = labels.taken;
    const walls = borders.slice(0, layout.walls.length).map((box) => ({
      x: box.x + 3,
      y: box.y + 3,
      width: box.width - 6,
      height: box.height - 6,
    }));
    const aboveCaption = { ...this.bounds, height: this.bounds.height - RIM };
    this.tags = this.tagged(new Labels(aboveCaption, [...this.tiles, ...walls], this.taken));
  }

  /** Names beside the cells whose pieces are too small to hold their own. Containers go first. */
  tagged(labels) {
    const { furniture } = this.layout;
    const nameless = furniture.filter((_, piece) => this.pieces[piece].childElementCount < 2);
    nameless.sort((a, b) => b.closable - a.closable);
    return [...Map.groupBy(nameless, ({ cell }) => cell)].map(([cell, pieces]) => {
      const first = furniture.indexOf(pieces[0]);
      const tile = pieces.length > 1 ? this.box(cell) : this.tiles[first];
      const kinds = [...new Set(pieces.map(({ kind }) => shortName(kind)))];
      const forms =
        pieces.length > 1
          ? [kinds.join(", "), `${kinds[0]} +${pieces.length - 1}`]
          : [pieces[0].kind, kinds[0]];
      const tag = forms.reduce((tag, words) => tag ?? labels.against(tile, words), undefined);
      return tag && { ...tag, pieces: pieces.map((piece) => furniture.indexOf(piece)) };
    });
  }

  box(cell) {
    const { size, layout } = this;
    const [column, line] = [cell % layout.width, Math.floor(cell / layout.width)];
    return { x: this.left + column * size, y: this.top + line * size, width: size, height: size };
  }

  at(cell) {
    return centreOf(this.box(cell));
  }

  /** The cell under a point, or -1. */
  cellAt(x, y) {
    const [column, line] = [x - this.left, y - this.top].map((n) => Math.floor(n / this.size));
    const { width, height } = this.layout;
    return column >= 0 && column < width && line >= 0 && line < height ? line * width + column : -1;
  }

  /** The box of a place or of a goal's target. */
  boxOf({ piece, cell }) {
    return this.tiles[piece] ?? this.box(cell);
  }

  /** Pieces that share a cell divide it among them. */
  tiled() {
    const sharing = new Map();
    for (const [piece, { cell }] of this.layout.furniture.entries()) {
      sharing.set(cell, [...(sharing.get(cell) ?? []), piece]);
    }
    return this.layout.furniture.map(({ cell }, piece) => {
      const [count, n] = [sharing.get(cell).length, sharing.get(cell).indexOf(piece)];
      const across = Math.ceil(Math.sqrt(count / 4));
      const rim = Math.min(this.size * 0.04, 2);
      const width = (this.size - 2 * rim) / across;
      const height = (this.size - 2 * rim) / Math.ceil(count / across);
      const { x, y } = this.box(cell);
      return {
        x: x + rim + ((n % across) + 0.01) * width,
        y: y + rim + (Math.floor(n / across) + 0.03) * height,
        width: width * 0.98,
        height: height * 0.94,
      };
    });
  }

  floored() {
    const outlines = this.layout.room.map(() => "");
    for (const [cell, room] of this.layout.grid.entries()) {
      const { x, y, width } = this.box(cell);
      if (room >= 0) outlines[room] += `M${x} ${y}h${width}v${width}h${-width}z`;
    }
    return outlines.map((d, room) => svg("path", { d, "data-room": room }));
  }

  borders(name) {
    const point = (x, y) => `${this.left + x * this.size} ${this.top + y * this.size}`;
    const lines = this.layout[name].map(([a, b, c, d]) => `M${point(a, b)}L${point(c, d)}`);
    return svg("path", { class: name, d: lines.join("") });
  }
}
