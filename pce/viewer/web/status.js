// The goal, the team and one belief, in words.

import { badge, bar, faint, html, percent, row, table } from "./dom.js";
import { fateWords, spoken } from "./messages.js";
import {
  beliefAbout,
  hasPiece,
  holdersWith,
  isLifted,
  isPlaced,
  objectName,
  statedIn,
  wholeRoom,
} from "./scene.js";

const MOST_GUESSES = 4; // that stand above the house

/** The goal as it is, or else as an agent `knows` it: what it was told, and then its guesses. */
export function goalList({ layout, names }, met, knows) {
  const stated = statedIn(layout, knows).map((n) => {
    const { count, piece } = layout.goal[n];
    const done = met[n] >= count;
    const figure = html("b", {}, `${done ? "✓ " : ""}${met[n] ?? 0}/${count}`);
    const lost = !hasPiece(knows, piece) && faint(", place not known");
    return html("li", { class: done ? "done" : "" }, figure, ` ${names.goal[n]}`, lost);
  });
  const misled = knows?.misled?.map((words) => html("li", {}, words, faint(", by hearsay")));
  if (knows?.complete !== false) return [stated, misled];
  const guesses = (knows.guess ?? [])
    .slice(0, MOST_GUESSES)
    .map((guess) =>
      html("li", { class: "guess" }, `${percent(guess[2])} ${guessWords(names, guess)}`),
    );
  const lead = stated.length ? "There may be more." : "Not told the goal.";
  const words = guesses.length ? `${lead} It guesses:` : lead;
  return [stated, misled, html("li", { class: "lead" }, words), guesses];
}

const guessWords = (names, [kind, place]) => `${kind} ${names.place[place] ?? "in an unseen room"}`;

/** What an agent does with a heavy object, if it has hold of one. */
export function loadWords(replay, state, agent) {
  const holders = holdersWith(state, agent);
  if (!holders.length) return "";
  const name = replay.names.object[state.grip[agent]];
  return isLifted(replay, state, state.grip[agent])
    ? `carries ${name} with agent ${holders.filter((other) => other !== agent)}`
    : `holds on to ${name}, which takes two`;
}

function speech(message) {
  if (message.fate === "held") return "its message is held back";
  const mishap = message.fate === "delivered" ? "" : ` (${fateWords(message)})`;
  return `says${mishap} “${spoken(message)}”`;
}

/** What an agent is after, what it does in this step, and what it holds. */
export function agentLines(replay, { state, minds, record }, agent) {
  const {
    names,
    roles,
    row: { team, comm },
  } = replay;
  const turn = record?.turns[agent];
  const message = record?.messages.findLast(({ sender }) => sender === agent);
  const held = names.object.filter((_, object) => state.place[object] === agent).join(", ");
  const action = turn?.action.type === "Move" ? "walk" : turn?.action.text;
  const doing = [
    !(message && turn.action.type === "Wait") && action,
    turn?.failure && `⚠ failed: ${turn.failure}`,
    loadWords(replay, state, agent) || (held && `holds ${held}`),
    state.seat[agent] >= 0 && `sits on ${names.furniture[state.seat[agent]]}`,
    message && speech(message),
  ];
  const line = (name, words) => html("span", { class: name }, words);
  return [
    badge(agent),
    line("aim", (turn && minds[agent].subgoal?.text) || (turn ? "no subgoal" : "finished")),
    line("who faint", `${team[agent]}, ${comm[agent]}`),
    roles[agent] && line("role faint", roles[agent]),
    line("doing", doing.filter(Boolean).join(" · ")),
  ];
}

export function beliefPanel(replay, agent, object, knows, beliefs, truly) {
  return [
    objectBelief(replay, agent, object, { knows, beliefs }, truly),
    goalBelief(replay, agent, knows),
  ];
}

function objectBelief(replay, agent, object, mind, truly) {
  const { layout, names } = replay;
  const { about, chances } = beliefAbout(replay, mind, object);
  if (!chances) {
    const words =
      object === -1 || !mind.knows.follows
        ? "Choose a goal object, above or in the house."
        : `Agent ${agent} is not looking for ${objectName(names, object)} at this step.`;
    return html("p", { class: "faint" }, words);
  }
  const rows = chances.map(([place, chance]) => {
    const room = wholeRoom(layout, mind.knows, place);
    const right = room < 0 ? place === truly : room === layout.grid[layout.place[truly]?.cell];
    const words = room < 0 ? names.place[place] : `somewhere in ${names.room[room]}`;
    const lost = !isPlaced(layout, mind.knows, place) && faint(", place not known");
    return row(right ? "chosen" : "", [words, lost, bar(chance)], percent(chance));
  });
  const rest = 1 - chances.reduce((sum, [, chance]) => sum + chance, 0);
  const subject =
    about === object ? ", which" : `. It does not know of ${names.object[object]}, which`;
  return [
    html(
      "h3",
      {},
      badge(agent),
      ` on ${objectName(names, about)}`,
      truly !== undefined && faint(`${subject} really is ${names.place[truly]}`),
    ),
    table("belief", [], [rows, rest >= 0.01 && row("faint", "all other places", percent(rest))]),
  ];
}

function goalBelief({ names }, agent, { guess = [] }) {
  const rows = guess.map((one) => row("", [guessWords(names, one), bar(one[2])], percent(one[2])));
  return (
    rows.length > 0 && [
      html(
        "h3",
        {},
        badge(agent),
        " on the goal",
        faint(": the chance that the goal wants at least one"),
      ),
      table("belief guesses", [], rows),
    ]
  );
}
