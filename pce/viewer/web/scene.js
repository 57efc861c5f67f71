// What one view shows of a frame: the truth, or what an agent knows.

const LONGEST_ROUTE = 80;
const MOST_LISTED = 24; // objects in a cell, so that its description fits a screen

/** Pairs of object and place. */
export function objectsIn({ layout }, place, knows, agent) {
  const all = [...place.entries()];
  if (knows) {
    const held = all.filter(([, at]) => at === agent);
    return [...new Map([...knows.located, ...held])];
  }
  const telling = (object) => layout.object[object].needed || layout.object[object].carrier;
  return all.filter(([object, at]) => telling(object) || layout.place[at].cell < 0);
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
export function describeCell({ layout, names }, cell, objects, open, on) {
  const lines = [names.room[layout.grid[cell]]];
  for (const [piece, { cell: at, closable }] of layout.furniture.entries()) {
    const door = closable && (open.includes(piece) ? "open" : "closed");
    const words = [names.furniture[piece], door, on[piece] && "switched on"];
    if (at === cell) lines.push(words.filter(Boolean).join(", "));
  }
  let room = MOST_LISTED;
  for (const [place, { cell: at }] of layout.place.entries()) {
    const there = at === cell ? objects.filter((pair) => pair[1] === place) : [];
    const listed = there.slice(0, Math.max(room, 3)).map(([object]) => names.object[object]);
    const more = there.length > listed.length ? ` and ${there.length - listed.length} more` : "";
    if (listed.length) lines.push(`${names.place[place]}: ${listed.join(", ")}${more}`);
    room -= listed.length;
  }
  return lines;
}

export const raised = (flags) => flags.flatMap((flag, index) => (flag ? [index] : []));
