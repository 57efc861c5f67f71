// A replay, unpacked into one frame for each step. Frames share all that did not change.

const DECISIVE = "tree search choice entries plans proposal review fallback effort".split(" ");
const BLANK = { sees: [], visited: [], with: [], partners: [], located: [], open: [], met: [] };

export async function unpack(block) {
  const bytes = Uint8Array.from(atob(block.textContent), (letter) => letter.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  const replay = { ...(await new Response(stream).json()), ...block.dataset };
  replay.team = replay.row.team.map((_, agent) => agent);
  replay.asked = new Map();
  for (const exchange of replay.exchanges) {
    const key = `${exchange.step} ${exchange.agent}`;
    replay.asked.set(key, [...(replay.asked.get(key) ?? []), exchange]);
  }
  // With rounds, an agent may send several messages in a step. Their worths are in the same order.
  const worths = new Map();
  for (const worth of replay.worths) {
    const key = `${worth.step} ${worth.sender}`;
    worths.set(key, [...(worths.get(key) ?? []), worth]);
  }
  replay.messages = replay.steps.flatMap(({ messages }, step) =>
    messages.map((sent, order) => {
      const worth = sent.claims.length ? worths.get(`${step} ${sent.sender}`)?.shift() : undefined;
      return { ...sent, step, order, worth };
    }),
  );
  const readings = Map.groupBy(
    replay.steps.flatMap(({ turns }) =>
      turns.flatMap(({ read = [] }, agent) => read.map((reading) => ({ ...reading, agent }))),
    ),
    ({ step, sender, text }) => `${step} ${sender} ${text}`,
  );
  for (const sent of replay.messages) {
    const text = sent.claims.map((claim) => claim.text).join("; ");
    sent.read = readings.get(`${sent.step} ${sent.sender} ${text}`) ?? [];
  }
  replay.frames = framesOf(replay);
  return replay;
}

export const exchangesAt = (replay, step, agent) => replay.asked.get(`${step} ${agent}`) ?? [];

/** Frame n is the house after n steps, and each mind as it chooses its next turn. */
function framesOf(replay) {
  const frames = [];
  let state = replay.start;
  let minds = replay.team.map(() => ({ knows: BLANK, beliefs: new Map(), decided: -1, noted: -1 }));
  let said = 0;
  for (const [step, record] of [...replay.steps, undefined].entries()) {
    minds = minds.map((mind, agent) => {
      const asked = exchangesAt(replay, step, agent).length > 0;
      return mindAfter(mind, record?.turns[agent] ?? { notes: [] }, step, asked);
    });
    said += record?.messages.length ?? 0;
    frames.push({ step, state, minds, said, record });
    state = { ...state };
    for (const [name, changes] of Object.entries(record?.changes ?? {})) {
      state[name] = [...state[name]];
      for (const [index, value] of changes) state[name][index] = value;
    }
  }
  return frames;
}

function mindAfter(mind, turn, step, asked) {
  const decided = asked || turn.subgoal || turn.notes.some(({ name }) => DECISIVE.includes(name));
  return {
    knows: turn.knows ? { ...mind.knows, ...turn.knows } : mind.knows,
    beliefs: turn.beliefs ? new Map([...mind.beliefs, ...turn.beliefs]) : mind.beliefs,
    subgoal: "subgoal" in turn ? turn.subgoal : mind.subgoal,
    decided: decided ? step : mind.decided,
    noted: turn.notes.length ? step : mind.noted,
  };
}

export function decisionsOf(replay, agent) {
  return replay.frames.filter((f) => f.minds[agent]?.decided === f.step).map((f) => f.step);
}
