// The house from above.

import { fill, html, percent, svg } from "./dom.js";
import { Labels, overlap, SMALLEST } from "./labels.js";
import { centreOf, Plan } from "./plan.js";
import {
  beliefAbout,
  bodiesIn,
  describeCell,
  hasPiece,
  holdersWith,
  isLifted,
  isPlaced,
  objectsIn,
  raised,
  routeFrom,
  statedIn,
  wholeRoom,
} from "./scene.js";
import { around, objectSign, speechSign, truthSign } from "./signs.js";

const MOST_CHANCES = 6; // that get a label
const LIKELY = 0.25; // the chance from which a guess at the goal is marked in the house
const MARGIN = 90; // pixels around a zoomed house, for the names outside its walls
export const MOST_ZOOM = 12;
// A belief is mostly spread thin, so small chances get most of the range.
const depthOf = (chance) => 0.8 * chance ** 0.3;
const moved = ({ x, y }) => `translate(${x} ${y})`;

/** Setting a class costs a new styling, even if it is the same. */
function classify(element, names) {
  if (element.getAttribute("class") !== names) element.setAttribute("class", names);
}

export class House {
  constructor(replay, change) {
    Object.assign(this, { replay, change, pan: { x: 0, y: 0 } });
    this.canvas = svg("svg", { role: "img", "aria-label": "The house from above" });
    this.tip = html("div", { class: "tip", hidden: "" });
    this.caption = html("div", { class: "caption faint" });
    this.element = html("div", { class: "house" }, this.canvas, this.caption, this.tip);

    this.element.addEventListener("wheel", (event) => this.zoomBy(event), { passive: false });
    this.element.addEventListener("pointermove", (event) => this.point(event));
    this.element.addEventListener("pointerleave", () => this.point(undefined));
    new ResizeObserver(() => this.lay()).observe(this.element);
  }

  lay() {
    const { clientWidth, clientHeight } = this.element;
    if (!clientWidth || !this.shown) return;
    const plan = new Plan(this.replay, clientWidth, clientHeight, this.shown[1].zoom);
    this.plan = plan;
    this.zoom = this.shown[1].zoom;
    this.layers = {
      rooms: svg("g"),
      routes: svg("g"),
      things: svg("g"),
      labels: svg("g"),
      loads: svg("g"),
    };
    this.bodies = this.replay.team.map((agent) =>
      svg("g", { "data-agent": agent, pointerdown: () => this.change({ agent }) }),
    );
    const { rooms, routes, things, labels, loads } = this.layers;
    const fixed = [plan.floors, rooms, plan.borders("doors"), plan.borders("walls")];
    const tags = plan.tags.map((tag) => tag?.element);
    this.sheet = svg(
      "g",
      { class: "sheet" },
      fixed,
      tags,
      plan.pieces,
      routes,
      plan.names,
      labels,
      things,
      loads,
      this.bodies,
    );
    fill(this.canvas, this.sheet);
    this.show(...this.shown);
  }

  show(frame, view) {
    this.shown = [frame, view];
    if (view.zoom !== this.zoom) return this.lay();
    const { agent, eyes, object } = view;
    const { state, minds } = frame;
    const knows = eyes ? minds[agent].knows : undefined;
    const { about, chances } = beliefAbout(this.replay, minds[agent], object);
    this.drawFurniture(state, knows, chances);
    this.drawThings(frame, knows, view, chances);
    this.drawBodies(frame, knows, view, chances);
    const whose = eyes ? `What agent ${agent} knows` : "The truth";
    const unseen = typeof about === "string" ? ` about ${about}` : "";
    const shading = chances ? `, shaded by agent ${agent}'s belief${unseen}` : "";
    const last = eyes && !frame.record ? ", at its last turn" : "";
    const empty = knows?.unseen?.length && !chances ? " · grey rooms are unexplored" : "";
    const heard = this.canvas.querySelector(".heard") ? " · dashed pieces are hearsay" : "";
    const nameless = this.plan.tags.includes(undefined) ? " · + zooms in for more names" : "";
    const zoomed = view.zoom > 1 ? " · W A S D move, F fits" : "";
    this.caption.textContent = whose + shading + last + empty + heard + nameless + zoomed;
    this.aim(view.centre ?? this.inCells(this.plan.at(state.cell[agent])));
    this.describe();
  }

  drawFurniture(state, knows, chances) {
    const { plan } = this;
    const { layout } = this.replay;
    const open = knows?.open ?? raised(state.open);
    const unseen = (room) => knows && !knows.sees.includes(room);
    for (const [room, floor] of plan.floors.entries()) {
      const name = unseen(room) && (knows.visited.includes(room) ? "visited" : "unseen");
      classify(floor, `floor ${name || "seen"}`);
    }
    for (const [piece, { closable, cell }] of layout.furniture.entries()) {
      const door = closable ? (open.includes(piece) ? "open" : "closed") : "";
      const wanted = statedIn(layout, knows).some((n) => layout.goal[n].piece === piece);
      const room = layout.grid[cell];
      const heard = knows?.furniture && unseen(room) && !knows.visited.includes(room);
      const source = hasPiece(knows, piece) ? (heard ? "heard" : "") : "unknown";
      const lit = wanted && state.on[piece] && !unseen(room) ? "lit" : "";
      classify(plan.pieces[piece], `piece ${door} ${lit} ${source} ${chances ? "pale" : ""}`);
    }
  }

  drawThings(frame, knows, { agent, object: chosen }, chances) {
    const { plan } = this;
    const { layout, names } = this.replay;
    const { place } = frame.state;
    const open = knows?.open ?? raised(frame.state.open);
    const believer = frame.minds[agent].knows;
    const targets = this.targetsIn(knows);
    const likely = (chances ?? []).filter(
      ([at]) => layout.place[at].cell >= 0 && isPlaced(layout, knows, at),
    );
    const marks = targets.map(({ box, doubt }) =>
      svg("g", { class: doubt ? "target guessed" : "target" }, svg("rect", { ...box, rx: 3 })),
    );
    const rooms = [];
    for (const [at, chance] of likely) {
      const floor = plan.floors[wholeRoom(layout, believer, at)];
      const shade = floor
        ? svg("path", { "fill-opacity": depthOf(chance) / 2, d: floor.getAttribute("d") })
        : svg("rect", { "fill-opacity": depthOf(chance), ...plan.boxOf(layout.place[at]) });
      (floor ? rooms : marks).push(svg("g", { class: "shade", "data-place": at }, shade));
    }

    const r = Math.min(Math.max(plan.size * 0.17, 5), 9);
    const lying = this.spread(objectsIn(this.replay, place, knows, agent), r);
    const bodies = bodiesIn(frame, knows).flatMap((body) => (body ? [plan.box(body.cell)] : []));
    const labels = new Labels(plan.bounds, plan.tiles, [...plan.taken, ...bodies]);
    for (const { object, at, point } of lying) {
      const { door } = layout.place[at];
      const sign = objectSign(r, layout.object[object], door >= 0 && !open.includes(door), {
        transform: moved(point),
        "data-object": object,
        "data-place": at,
        pointerdown: () =>
          (knows?.follows?.includes(object) ?? layout.object[object].needed) &&
          this.change({ object }),
      });
      marks.push(sign);
      labels.taken.push(around(point, r));
    }
    const written = [];
    const firstLabel = labels.taken.length;
    const truly = layout.place[place[chosen]];
    if (truly?.cell >= 0) {
      const drawn = lying.find(({ object, at }) => object === chosen && at === place[chosen]);
      const point = drawn?.point ?? centreOf(plan.boxOf(truly));
      marks.push(
        svg(
          "g",
          { class: "truly", transform: moved(point), "data-place": place[chosen] },
          truthSign(r + 4),
        ),
      );
      labels.taken.push(around(point, r + 9));
      written.push(labels.beside(point, `${names.object[chosen]} is here`, "really"));
    }
    for (const { box, doubt } of targets.filter((target) => target.doubt)) {
      labels.taken.push(box);
      written.push(labels.beside(centreOf(box), doubt, "wanted"));
    }
    for (const [at, chance] of likely.slice(0, MOST_CHANCES)) {
      written.push(
        labels.beside(centreOf(plan.boxOf(layout.place[at])), percent(chance), "chance"),
      );
    }
    // The goal and the subgoal name pieces by number, so the picture does too.
    const aims = layout.furniture.flatMap(({ cell }, piece) => {
      const aim = frame.minds[agent].subgoal;
      return aim?.cell === cell && `${aim.text} `.includes(`${names.furniture[piece]} `)
        ? [piece]
        : [];
    });
    const doubted = targets.filter(({ doubt }) => doubt).map(({ piece }) => piece);
    for (const piece of new Set([...targets.map((target) => target.piece), ...aims])) {
      if (doubted.includes(piece) || !hasPiece(knows, piece)) continue;
      if (piece < 0 || /\d$/.test(plan.pieces[piece].textContent)) continue;
      labels.taken.push(plan.tiles[piece]);
      written.push(labels.beside(centreOf(plan.tiles[piece]), names.furniture[piece], "wanted"));
    }
    if (!chances) written.push(this.nameHeaps(lying, labels));
    // A piece's name gives way to an agent, to a label, and to its own name with the number.
    const covering = [...bodies, ...labels.taken.slice(firstLabel)];
    for (const { box, tile, element, pieces } of plan.tags.filter(Boolean)) {
      const covered =
        !pieces.every((piece) => hasPiece(knows, piece)) ||
        covering.some((other) => other === tile || overlap(box, other) > 20);
      classify(element, covered ? "name covered" : "name");
    }
    this.lying = lying;
    fill(this.layers.rooms, rooms);
    fill(this.layers.things, marks);
    fill(this.layers.labels, written);
  }

  /** Where a view takes the goal to want something. `doubt` has the words for a mere guess. */
  targetsIn(knows) {
    const { layout, names } = this.replay;
    const guessedRooms = new Map(knows?.unplaced);
    const likely = (knows?.guess ?? []).filter(([, at, chance]) => at >= 0 && chance >= LIKELY);
    const sites = [
      ...statedIn(layout, knows).map((n) => layout.goal[n]),
      ...likely.map(([, at]) => ({ ...layout.place[at], guessed: names.place[at] })),
    ];
    const targets = new Map();
    for (const { cell, piece, guessed } of sites) {
      const key = `${piece} ${cell}`;
      if (cell < 0 || targets.has(key)) continue;
      if (hasPiece(knows, piece)) {
        const doubt = guessed && `goal ${guessed}?`;
        targets.set(key, { piece, doubt, box: this.plan.boxOf({ cell, piece }) });
      } else if (guessedRooms.has(piece)) {
        const box = this.plan.box(layout.room[guessedRooms.get(piece)]);
        targets.set(key, { piece, box, doubt: `${names.furniture[piece]} here?` });
      }
    }
    return [...targets.values()];
  }

  /** A point for each object that lies somewhere: along its tile's top, clear of the name. */
  spread(objects, r) {
    const places = this.replay.layout.place;
    const tileOf = (at) => `${places[at].piece} ${places[at].cell}`;
    const lying = objects.filter(([, at]) => places[at].cell >= 0);
    return lying.map(([object, at]) => {
      const heap = lying.filter((other) => tileOf(other[1]) === tileOf(at)).map(([o]) => o);
      const { x, y, width } = this.plan.boxOf(places[at]);
      const apart = Math.min(1.6 * r, width / Math.max(heap.length - 1, 1));
      return {
        object,
        at,
        point: { x: x + width - r * 0.7 - heap.indexOf(object) * apart, y: y + r / 2 },
      };
    });
  }

  nameHeaps(lying, labels) {
    const heaps = new Map();
    for (const { object, at, point } of lying) {
      if (!heaps.has(at)) heaps.set(at, { point, kinds: new Set() });
      heaps.get(at).kinds.add(this.replay.layout.object[object].kind);
    }
    const size = this.plan.size < 28 ? SMALLEST : 11.5;
    return [...heaps.values()].map(({ point, kinds }) => {
      const words = kinds.size > 2 ? `${[...kinds][0]} and more` : [...kinds].join(", ");
      return labels.beside(point, words, "heap", size);
    });
  }

  drawBodies(frame, knows, view, chances) {
    const { plan, replay } = this;
    const r = Math.min(Math.max(plan.size * 0.34, 8.5), 18);
    const bodies = bodiesIn(frame, knows);
    const objects = objectsIn(replay, frame.state.place, knows, view.agent);
    const routes = [];
    const stances = [];
    for (const [agent, body] of bodies.entries()) {
      const element = fill(this.bodies[agent]);
      element.setAttribute("data-cell", body?.cell ?? -1);
      if (!body) continue;
      const crowd = replay.team.filter((other) => bodies[other]?.cell === body.cell);
      const { x, y } = plan.at(body.cell);
      const shift = (crowd.indexOf(agent) - (crowd.length - 1) / 2) * r * 1.5;
      const own = !knows || agent === view.agent;
      const held = objects
        .filter(
          ([object, at]) =>
            at === agent && (body.remembered || !replay.layout.object[object].heavy),
        )
        .map(([object]) => object);
      if (!body.remembered) stances[agent] = { x: x + shift, y };
      const inHand = chances?.find(([at]) => at === agent)?.[1];
      element.style.transform = `translate(${x + shift}px, ${y}px)`;
      element.setAttribute("class", `body agent${agent} ${body.remembered ? "remembered" : ""}`);
      fill(
        element,
        inHand &&
          svg("circle", {
            class: "shade",
            r: r * 1.5,
            "fill-opacity": depthOf(inHand),
          }),
        svg("circle", { r }),
        svg("text", { "font-size": r * 1.3 }, `${agent}`),
        held.map((object, n) => {
          const at = moved({ x: (n - (held.length - 1) / 2) * r * 0.8, y: r * 1.1 });
          return objectSign(r * 0.5, replay.layout.object[object], false, {
            transform: at,
          });
        }),
        own &&
          frame.record?.messages.some((m) => m.sender === agent) &&
          speechSign(r * 0.7, -r * 0.7),
      );
      if (own && frame.record) routes.push(this.route(frame, agent, r));
    }
    const holder = frame.state.place[view.object];
    if (holder in replay.team) {
      const transform = moved(plan.at(frame.state.cell[holder]));
      routes.push(
        svg("g", { class: "truly", transform, "data-place": holder }, truthSign(r * 1.7)),
      );
    }
    fill(this.layers.routes, routes);
    fill(this.layers.loads, this.loads(frame.state, stances, r));
  }

  /** Arms from the agents in sight to their heavy objects. A lifted one hangs between them. */
  loads(state, stances, r) {
    const { replay } = this;
    return replay.team.map((agent) => {
      const holders = holdersWith(state, agent).filter((holder) => stances[holder]);
      if (holders[0] !== agent) return undefined;
      const load = state.grip[agent];
      const lifted = isLifted(replay, state, load);
      const mean = (axis) => holders.reduce((sum, a) => sum + stances[a][axis], 0) / holders.length;
      const drawn = this.lying.find(({ object }) => object === load)?.point;
      const point = lifted
        ? { x: mean("x"), y: mean("y") + 2.1 * r }
        : (drawn ?? centreOf(this.plan.boxOf(replay.layout.place[state.place[load]])));
      const d = holders.map((a) => `M${stances[a].x} ${stances[a].y}L${point.x} ${point.y}`);
      const name = replay.layout.object[load].kind;
      return svg(
        "g",
        { class: lifted ? "load lifted" : "load", "data-load": load },
        svg("path", { class: "arms", d: d.join("") }),

        objectSign(r * 0.75, { heavy: true }, false, { transform: moved(point) }),
        lifted && svg("text", { x: point.x, y: point.y + r * 0.75 + 8 }, name),
      );
    });
  }

  route({ step, minds }, agent, r) {
    const { plan } = this;
    const aim = minds[agent].subgoal?.cell ?? -1;
    // Routes that share a corridor run side by side.
    const aside = (agent - (this.replay.team.length - 1) / 2) * 2.5;
    const points = routeFrom(this.replay, step, agent).map((cell) => plan.at(cell));
    const d = points.map(({ x, y }, n) => `${n ? "L" : "M"}${x + aside} ${y + aside}`).join("");
    const ring =
      aim >= 0 &&
      svg("circle", {
        transform: moved(plan.at(aim)),
        r: Math.max(plan.size * 0.62, r) + 1.2 * agent,
      });
    return svg("g", { class: `route agent${agent}` }, svg("path", { d }), ring);
  }

  inCells({ x, y }) {
    const { left, top, size } = this.plan;
    return { x: (x - left) / size, y: (y - top) / size };
  }

  /** Puts a point, given in cells, as near the middle as the house's edges allow. */
  aim(centre) {
    const { left, top, size, bounds } = this.plan;
    const held = (start, cells, at, whole) => {
      const side = whole / this.zoom;
      const slack = Math.max(cells * size + 2 * MARGIN - side, 0) / 2;
      const middle = Math.min(Math.max(start + at * size, whole / 2 - slack), whole / 2 + slack);
      return this.zoom > 1 ? side / 2 - middle : 0;
    };
    const { width, height } = this.replay.layout;
    this.pan = {
      x: held(left, width, centre.x, bounds.width),
      y: held(top, height, centre.y, bounds.height),
    };
    this.sheet.style.transform = `translate(${this.pan.x}px, ${this.pan.y}px)`;
  }

  /** The point of the house, in cells, that lies this many pixels from the picture's middle. */
  fromMiddle(dx, dy) {
    const { clientWidth, clientHeight } = this.element;
    return this.inCells({
      x: clientWidth / 2 + dx - this.pan.x,
      y: clientHeight / 2 + dy - this.pan.y,
    });
  }

  nudge(across, down) {
    const { clientWidth, clientHeight } = this.element;
    this.change({ centre: this.fromMiddle((across * clientWidth) / 4, (down * clientHeight) / 4) });
  }

  zoomBy(event) {
    const zoom = Math.min(Math.max(this.zoom * Math.exp(-event.deltaY / 400), 1), MOST_ZOOM);
    if (zoom === this.zoom) return;
    event.preventDefault();
    const { x, y, width, height } = this.element.getBoundingClientRect();
    const share = 1 - this.zoom / zoom; // of the way to the pointer, which then stays on its cell
    const [dx, dy] = [event.clientX - x - width / 2, event.clientY - y - height / 2];
    this.change({ zoom, centre: this.fromMiddle(dx * share, dy * share) });
  }

  point(event) {
    this.pointer = event;
    if (!this.plan) return;
    if (event?.buttons && this.zoom > 1) {
      this.change({ centre: this.fromMiddle(-event.movementX, -event.movementY) });
    }
    this.describe();
  }

  /** The tip says what is under the pointer at this step, and stays within the window. */
  describe() {
    this.tip.hidden = !this.pointer;
    if (!this.pointer) return;
    const { clientX: x, clientY: y } = this.pointer;
    const { left, top } = this.element.getBoundingClientRect();
    const cell = this.plan.cellAt(x - left - this.pan.x, y - top - this.pan.y);
    const [{ state, minds }, { agent, eyes }] = this.shown;
    const { knows } = minds[agent];
    const known = eyes
      ? [knows.located, knows.open, [], knows]
      : [[...state.place.entries()], raised(state.open), state.on];
    const [room, ...lines] = describeCell(this.replay, cell, ...known);
    this.tip.hidden = !lines.length;
    fill(
      this.tip,
      html("b", {}, room),
      lines.map((line) => html("div", {}, line)),
    );
    const { offsetWidth, offsetHeight } = this.tip;
    const fits = x + 14 + offsetWidth < innerWidth;
    this.tip.style.left = `${Math.max(fits ? x + 14 : x - offsetWidth - 14, 0)}px`;
    this.tip.style.top = `${Math.max(Math.min(y + 14, innerHeight - offsetHeight), 0)}px`;
  }
}
