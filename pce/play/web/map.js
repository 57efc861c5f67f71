// The house as the person knows it. The floor plan, the labels and the signs are the viewer's.

import { fill, html, svg } from "../../viewer/web/dom.js";
import { Labels, overlap } from "../../viewer/web/labels.js";
import { centreOf, Plan } from "../../viewer/web/plan.js";
import { around, objectSign } from "../../viewer/web/signs.js";
import { once } from "./parts.js";

const STRIDE = 60; // milliseconds for a step of a walk
const LONGEST_WALK = 700;
const moved = ({ x, y }) => `translate(${x} ${y})`;

/** Things that are drawn: all of them for one who cannot tell which matter. */
export const isTelling = (scene, thing) =>
  thing.wanted || thing.delivered || thing.carrier || !scene.wholeGoal;

/** A spot is `{piece}`, `{room}` or `{object}`, as the choices have them. */
export class HouseMap {
  constructor(element, describe, choose) {
    Object.assign(this, { element, describe, choose });
    this.canvas = svg("svg", { role: "img", "aria-label": "The house from above" });
    this.tip = html("div", { class: "tip", hidden: "" });
    fill(element, this.canvas, this.tip).classList.add("house");
    element.addEventListener("pointermove", (event) => this.point(event));
    element.addEventListener("pointerleave", () => this.point(undefined));
    element.addEventListener(
      "click",
      once((event) => this.pick(event, false)),
    );
    element.addEventListener("contextmenu", (event) => this.pick(event, true));
    new ResizeObserver(() => this.scene && this.draw()).observe(element);
  }

  show(scene) {
    const walked = this.scene ? scene.step - this.scene.step : 0;
    this.scene = scene;
    this.draw();
    if (walked > 0 && !matchMedia("(prefers-reduced-motion)").matches) this.walk(walked);
  }

  /** Laying a plan out takes long, and it changes only with the furniture or the window. */
  lay() {
    const { floor, rooms, pieces } = this.scene;
    const { clientWidth, clientHeight } = this.element;
    const furniture = pieces.map(({ kind, cell, door }) => ({ kind, cell, closable: !!door }));
    const layout = { ...floor, furniture, room: rooms.map(({ cell }) => cell) };
    const names = { room: rooms.map((r) => r.name), furniture: pieces.map((p) => p.name) };
    const basis = JSON.stringify([layout, names, clientWidth, clientHeight]);
    if (basis !== this.basis) this.plan = new Plan({ layout, names }, clientWidth, clientHeight, 1);
    this.basis = basis;
    this.drawn = new Map(pieces.map(({ index }, n) => [index, n]));
  }

  draw() {
    this.lay();
    const { plan, scene } = this;
    for (const [room, { sight }] of scene.rooms.entries()) {
      plan.floors[room].setAttribute("class", `floor ${sight}`);
    }
    for (const [n, { index, door, lit }] of scene.pieces.entries()) {
      plan.pieces[n].setAttribute("class", `piece ${door ?? ""} ${lit ? "lit" : ""}`);
      plan.pieces[n].dataset.piece = index;
    }
    const labels = new Labels(plan.bounds, plan.tiles, plan.taken);
    const first = labels.taken.length;
    const bodies = this.bodies(labels);
    const marks = [this.things(labels), this.targets(labels)].reverse();
    const covering = labels.taken.slice(first);
    const tags = plan.tags.filter((tag) => tag && !covering.some((c) => overlap(tag.box, c) > 20));
    for (const { element, pieces } of tags) element.dataset.piece = scene.pieces[pieces[0]].index;
    this.glow = svg("g", { class: "glow" });
    fill(
      this.canvas,
      [plan.floors, plan.borders("doors"), plan.borders("walls")],
      [tags.map((tag) => tag.element), plan.pieces, plan.names, marks, this.glow, bodies],
    );
    this.point(undefined);
  }

  boxOf({ piece, room }) {
    if (this.drawn.has(piece)) return this.plan.tiles[this.drawn.get(piece)];
    return this.scene.rooms[room] && this.plan.box(this.scene.rooms[room].cell);
  }

  targets(labels) {
    return this.scene.pieces.map(({ index, name, target }, n) => {
      if (!target) return undefined;
      const tile = this.plan.tiles[n];
      const frame = svg("g", { class: "target" }, svg("rect", { ...tile, rx: 3 }));
      const label = labels.beside(centreOf(tile), `Goal: ${name}`, "wanted", 13);
      return svg("g", { "data-piece": index }, frame, label);
    });
  }

  things(labels) {
    const { scene, plan } = this;
    const shown = scene.things.filter((thing) => isTelling(scene, thing) && this.boxOf(thing));
    const heaps = [...Map.groupBy(shown, ({ piece, room }) => `${piece} ${room}`).values()];
    const r = Math.min(Math.max(plan.size * 0.2, 7), 11);
    const named = [];
    const signs = heaps.map((heap) => {
      const { x, y, width } = this.boxOf(heap[0]);
      const plain = heap.filter((thing) => !(thing.wanted || thing.delivered || thing.carrier));
      const own = heap.filter((thing) => !plain.includes(thing));
      const apart = Math.min(1.6 * r, width / Math.max(own.length - 1, 1));
      const dot = svg("circle", { class: "clutter", cx: x + 4, cy: y + 4, r: 3.5 });
      const marks = own.map((thing, n) => {
        const point = { x: x + width - r * 0.5 - n * apart, y: y + r / 3 };
        const sign = objectSign(r, thing, thing.hidden, { transform: moved(point) });
        const name = thing.delivered ? "delivered" : "";
        // A click that was meant for the goal must not take back what lies on it.
        const onGoal = thing.delivered && thing.piece !== null;
        const spot = onGoal ? { "data-piece": thing.piece } : { "data-object": thing.index };
        const group = svg("g", { class: name, ...spot }, sign);
        labels.taken.push(around(point, r));
        if (!thing.delivered) named.push([group, point, thing.name]);
        return group;
      });
      return [plain.length > 0 && dot, marks];
    });
    for (const [group, point, name] of named) {
      group.prepend(labels.beside(point, name, "heap", 13) ?? "");
    }
    return signs;
  }

  bodies(labels) {
    const { plan, scene } = this;
    const r = Math.min(Math.max(plan.size * 0.4, 14), 20);
    const placed = scene.bodies.filter(({ cell }) => cell !== null).reverse();
    this.figures = new Map();
    return placed.map(({ agent, name, cell, held, remembered }) => {
      const crowd = placed.filter((other) => other.cell === cell).map((other) => other.agent);
      const { x, y } = plan.at(cell);
      const at = { x: x + (crowd.indexOf(agent) - (crowd.length - 1) / 2) * r * 1.5, y };
      const own = agent === scene.me;
      const figure = svg(
        "g",
        { class: `body ${colourOf(scene, agent)} ${remembered ? "remembered" : ""}` },
        svg("circle", { r }),
        svg("text", { "font-size": r * (own ? 0.85 : 1.1) }, own ? name : initialOf(scene, agent)),
        Array.from({ length: held }, (_, n) => {
          const transform = moved({ x: (n - (held - 1) / 2) * r, y: r });
          return objectSign(r * 0.42, {}, false, { transform });
        }),
      );
      figure.style.transform = `translate(${at.x}px, ${at.y}px)`;
      labels.taken.push(around(at, r));
      this.figures.set(agent, figure);
      return figure;
    });
  }

  /** Moves each figure along the cells at which it was seen during the last steps. */
  walk(steps) {
    const trail = this.scene.trail.slice(-steps - 1);
    for (const [agent, figure] of this.figures) {
      const cells = trail.flatMap((seen) => seen.filter(([who]) => who === agent));
      const frames = cells.map(([, cell]) => {
        const { x, y } = this.plan.at(cell);
        return { transform: `translate(${x}px, ${y}px)` };
      });
      if (frames.length > 1) figure.animate(frames, Math.min(STRIDE * frames.length, LONGEST_WALK));
    }
  }

  /** Shows where a choice would lead. */
  highlight(spot) {
    const box = spot?.piece !== undefined && this.boxOf(spot);
    const floor = this.plan.floors[spot?.room];
    fill(
      this.glow,
      box && svg("rect", { ...box, rx: 3 }),
      !box && floor && svg("path", { d: floor.getAttribute("d") }),
    );
  }

  spotAt({ target }) {
    const { dataset } = target.closest("[data-object], [data-piece], [data-room]") ?? {};
    const [name, index] = Object.entries(dataset ?? {})[0] ?? [];
    return name && { [name]: Number(index) };
  }

  pick(event, all) {
    const spot = this.spotAt(event);
    if (!spot) return;
    event.preventDefault();
    this.point(undefined);
    this.choose(spot, event, all);
  }

  point(event) {
    if (!this.plan) return;
    const spot = event && this.spotAt(event);
    this.tip.hidden = !spot;
    this.highlight(spot);
    if (!spot) return;
    fill(this.tip, this.describe(spot));
    const { offsetWidth, offsetHeight } = this.tip;
    this.tip.style.left = `${Math.min(event.clientX + 14, innerWidth - offsetWidth)}px`;
    this.tip.style.top = `${Math.min(event.clientY + 16, innerHeight - offsetHeight)}px`;
  }
}

/** The person is always blue. */
export const colourOf = ({ me }, agent) =>
  `agent${agent === me ? 0 : agent < me ? agent + 1 : agent}`;
export const initialOf = ({ bodies }, agent) => (bodies.length > 2 ? `${agent}` : "P");

export function mapKey() {
  const tile = (name) => svg("g", { class: name }, svg("rect", around({ x: 0, y: 0 }, 8)));
  const ghost = svg("g", { class: "body remembered agent1" }, svg("circle", { r: 8 }));
  return [
    [objectSign(8, {}), "needed"],
    [svg("g", { class: "delivered" }, objectSign(8, {})), "delivered"],
    [tile("target"), "goal"],
    [tile("piece closed"), "closed"],
    [tile("piece open"), "opened"],
    [tile("floor unseen"), "not visited"],
    [ghost, "partner, as last seen"],
  ].map(([sign, meaning]) =>
    html("span", {}, svg("svg", { viewBox: "-10 -10 20 20", width: 18 }, sign), meaning),
  );
}
