// The goal, the team and one belief, in words.

import { badge, bar, faint, html, percent, row, table } from "./dom.js";
import { fateWords, spoken } from "./messages.js";

export function goalList({ layout, names }, met) {
  return layout.goal.map(({ count }, n) => {
    const done = met[n] >= count;
    const figure = html("b", {}, `${done ? "✓ " : ""}${met[n] ?? 0}/${count}`);
    return html("li", { class: done ? "done" : "" }, figure, ` ${names.goal[n]}`);
  });
}

function speech(message) {
  if (message.fate === "held") return "its message is held back";
  const mishap = message.fate === "delivered" ? "" : ` (${fateWords(message)})`;
  return `says${mishap} “${spoken(message)}”`;
}

/** What an agent is after, what it does in this step, and what it holds. */
export function agentLines({ names, row: { team, comm } }, { state, minds, record }, agent) {
  const turn = record?.turns[agent];
  const message = record?.messages.find(({ sender }) => sender === agent);
  const held = names.object.filter((_, object) => state.place[object] === agent).join(", ");
  const action = turn?.action.type === "Move" ? "walk" : turn?.action.text;
  const doing = [
    !(message && turn.action.type === "Wait") && action,
    turn?.failure && `⚠ failed: ${turn.failure}`,
    held && `holds ${held}`,
    state.seat[agent] >= 0 && `sits on ${names.furniture[state.seat[agent]]}`,
    message && speech(message),
  ];
  const line = (name, words) => html("span", { class: name }, words);
  return [
    badge(agent),
    line("aim", (turn && minds[agent].subgoal?.text) || (turn ? "no subgoal" : "finished")),
    line("who faint", `${team[agent]}, ${comm[agent]}`),
    line("doing", doing.filter(Boolean).join(" · ")),
  ];
}

export function beliefPanel({ names }, agent, object, chances, truly) {
  if (!chances)
    return html("p", { class: "faint" }, "Choose a goal object, above or in the house.");
  const rows = chances.map(([place, chance]) =>
    row(place === truly ? "chosen" : "", [names.place[place], bar(chance)], percent(chance)),
  );
  const rest = 1 - chances.reduce((sum, [, chance]) => sum + chance, 0);
  return [
    html(
      "h3",
      {},
      badge(agent),
      ` on ${names.object[object]}`,
      faint(`, which really is ${names.place[truly]}`),
    ),
    table("belief", [], [rows, rest >= 0.01 && row("faint", "all other places", percent(rest))]),
  ];
}
