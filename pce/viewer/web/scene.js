// What one view shows of a frame: the truth, or what an agent knows.

const LONGEST_ROUTE = 80;
const MOST_LISTED = 24; // objects in a cell, so that its description fits a screen

export const objectName = (names, object) => names.object[object] ?? object;

/** Whether a view knows where a piece stands. */
export const hasPiece = (knows, piece) => piece < 0 || (knows?.furniture?.includes(piece) ?? true);

export const isPlaced = (layout, knows, place) => hasPiece(knows, layout.place[place].piece);

/** The room that a place stands for as a whole, which an unseen room's floor does; or else -1. */
export function wholeRoom(layout, knows, place) {
  const { cell, piece } = layout.place[place];
  return piece < 0 && knows.unseen?.includes(layout.grid[cell]) ? layout.grid[cell] : -1;
}

/** The predicates that a view knows to be in the goal, by their numbers. */
export const statedIn = (layout, knows) => knows?.told ?? [...layout.goal.keys()];

/** A mind's belief about an object. Of one that it has not seen, it knows only the class. */
export function beliefAbout({ layout }, { knows, beliefs }, object) {
  const names = [object, `an unseen ${layout.object[object]?.kind}`];
  const about = knows.follows ? names.find((name) => knows.follows.includes(name)) : object;
  return { about, chances: beliefs.get(about) };
}

/** The agents who have hold of the same heavy object as this one, itself included. */
export const holdersWith = ({ grip }, agent) =>
  grip?.[agent] >= 0 ? [...grip.keys()].filter((other) => grip[other] === grip[agent]) : [];

export const isLifted = ({ layout }, { place }, load) => layout.place[place[load]].cell < 0;

/** Pairs of object and place. */
export function objectsIn({ layout }, place, knows, agent) {
  const all = [...place.entries()];
  if (knows) {
    const held = all.filter(([, at]) => at === agent);
    return [...new Map([...knows.located, ...held])].filter(([, at]) =>
      isPlaced(layout, knows, at),
    );
  }
  const telling = ({ needed, carrier, heavy }) => needed || carrier || heavy;
  return all.filter(([object, at]) => telling(layout.object[object]) || layout.place[at].cell < 0);
}

/** By agent: its cell and whether that is only remembered, or nothing if it was never seen. */
export function bodiesIn({ state }, knows) {
  const remembered = new Map(knows?.partners);
  return state.cell.map((cell, agent) => {
    if (!knows || knows.with.includes(agent)) return { cell, remembered: false };
    return remembered.has(agent) ? { cell: remembered.get(agent), remembered: true } : undefined;
  });
}

/** The cells that an agent goes on to walk through, until its subgoal changes. */
export function routeFrom({ frames }, step, agent) {
  const { subgoal } = frames[step].minds[agent];
  const cells = [];
  for (const frame of frames.slice(step, step + LONGEST_ROUTE)) {
    cells.push(frame.state.cell[agent]);
    if (frame.minds[agent].subgoal !== subgoal) break;
  }
  return cells;
}

/** A line for each piece in a cell, and for each place with all that lies there. */
export function describeCell({ layout, names }, cell, objects, open, on, knows) {
  const lines = [names.room[layout.grid[cell]]];
  for (const [piece, { cell: at, closable }] of layout.furniture.entries()) {
    const door = closable && (open.includes(piece) ? "open" : "closed");
    const words = [names.furniture[piece], door, on[piece] && "switched on"];
    if (at === cell && hasPiece(knows, piece)) lines.push(words.filter(Boolean).join(", "));
  }
  let room = MOST_LISTED;
  for (const [place, { cell: at }] of layout.place.entries()) {
    const there =
      at === cell && isPlaced(layout, knows, place)
        ? objects.filter((pair) => pair[1] === place)
        : [];
    const listed = there.slice(0, Math.max(room, 3)).map(([object]) => names.object[object]);
    const more = there.length > listed.length ? ` and ${there.length - listed.length} more` : "";
    if (listed.length) lines.push(`${names.place[place]}: ${listed.join(", ")}${more}`);
    room -= listed.length;
  }
  return lines;
}

export const raised = (flags) => flags.flatMap((flag, index) => (flag ? [index] : []));
